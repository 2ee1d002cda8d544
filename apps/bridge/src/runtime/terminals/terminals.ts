import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { Remains, TerminalReport } from "@trestle/keeper/protocol";
import { TERMINAL_LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { Terminal, TerminalLook, TerminalPlace, TerminalPurpose } from "@trestle/protocol/terminal";
import { Changes } from "@trestle/system/changes";
import type { HomePaths } from "@trestle/system/home";
import { stopKeeper } from "@trestle/system/keeper";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Logger } from "../../platform/log.ts";
import { loginVariables } from "../../platform/login-environment.ts";
import type { Access } from "../../records/sessions/access.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { KeeperClient } from "../keeper-client.ts";
import { signInFolderOf } from "../sandbox/agent-needs.ts";
import type { Sandboxes } from "../sandbox/sandboxes.ts";
import type { ThreadVariables } from "../variables.ts";
import { Screens, type TerminalKeeper } from "./screens.ts";
import { terminalEnvironment, userShell } from "./shell.ts";
import type { StoredTerminal, TerminalStore } from "./store.ts";
import { endPrograms, endStragglers } from "./stragglers.ts";

export interface NewTerminal {
  threadId: string;
  purpose: TerminalPurpose;
  /** Run as it is, with no shell. The user's shell if left out. */
  argv?: string[];
  label?: string | null;
  place?: TerminalPlace | null;
  look?: TerminalLook;
  /** Laid over the thread's variables. It is not stored, so a restart goes without it. */
  env?: NodeJS.ProcessEnv;
  /** The terminal to replace, keeping its id and its tab. */
  replaces?: string;
  /** A session to revoke when the program ends. */
  sessionId?: string;
}

/** Its `state` says how it ended. */
export interface TerminalEnd extends Terminal {
  /** Someone closed it, and it has left the list. */
  closed: boolean;
  /** Someone told it to end, so its exit code is no sign of a fault. */
  stopped: boolean;
}

/** The others are the user's own. */
const IN_SANDBOX: TerminalPurpose[] = ["agent", "setup", "run"];

const shown = ({ argv: _, sessionId: __, ...terminal }: StoredTerminal): Terminal => terminal;

/** Starts and ends terminals, and keeps their records true to what the keeper holds. */
export class Terminals {
  /** Carries the id of a thread whose terminals have changed. */
  readonly changes = new Changes<string>();
  /** Tells once of each program's end, after a restart if the bridge was away when it came. */
  readonly ended = new Changes<TerminalEnd>();
  readonly screens: Screens;
  private readonly keeper: TerminalKeeper;
  // One step at a time, so that an exit is never handled between a start and its record.
  private readonly steps = new KeyedQueue();
  private readonly toldToEnd = new Set<string>();
  private stopped = false;

  constructor(
    private readonly access: Access,
    private readonly log: Logger,
    private readonly paths: HomePaths,
    private readonly sandboxes: Sandboxes,
    private readonly store: TerminalStore,
    private readonly threads: Threads,
    private readonly variables: ThreadVariables,
  ) {
    this.keeper = new KeeperClient(paths, "keeper", {
      report: (report) => this.receive(report),
      lost: () => void this.recover(),
    });
    this.screens = new Screens(this.keeper, store, this.changes, () => this.reach());
  }

  list(threadId?: string): Terminal[] {
    return this.store.list(threadId).map(shown);
  }

  find(threadId: string, purpose: TerminalPurpose): Terminal | undefined {
    return this.list(threadId).find((terminal) => terminal.purpose === purpose);
  }

  /** With `threadId`, a terminal of another thread counts as unknown. */
  require(id: string, threadId?: string): Terminal {
    return shown(this.requireStored(id, threadId));
  }

  async open(request: NewTerminal): Promise<Terminal> {
    const { threadId, purpose, argv = userShell(), replaces, sessionId = null } = request;
    this.refuseUnfit(request);
    const sandbox = IN_SANDBOX.includes(purpose) ? threadId : "";
    const wasSandboxed = this.sandboxes.has(sandbox);
    const command = await this.sandboxes.enclose(sandbox, {
      argv,
      inherited: terminalEnvironment("", await loginVariables()),
      env: { ...(await this.variables.forOwner(threadId)), ...request.env },
      isAgent: purpose === "agent",
      hasTerminal: true,
    });
    return this.step(async () => {
      const cwd = this.refuseUnfit(request);
      if (this.sandboxes.has(sandbox) !== wasSandboxed)
        throw new Refusal("CONFLICT", "The thread's mode has just changed. Try again.");
      const previous = replaces === undefined ? undefined : this.store.find(replaces);
      const id = previous?.id ?? randomUUID();
      await this.synchronize();
      await this.keeper.connectOrStart();
      if (previous) await this.discard(id);
      const env = terminalEnvironment(id, command.env);
      const look = request.look ?? this.screens.lookFor(purpose);
      const { pid } = await this.keeper.call("spawn", { id, argv: command.argv, cwd, env, look });
      const terminal: StoredTerminal = {
        id,
        threadId,
        purpose,
        label: previous?.label ?? request.label ?? null,
        program: basename(argv[0] ?? ""),
        place: purpose === "agent" ? null : (previous?.place ?? request.place ?? "drawer"),
        pid,
        state: "running",
        exitCode: null,
        argv,
        sessionId,
      };
      this.revokeSession(previous);
      this.store.saveRemains(id, null);
      this.save(terminal);
      return shown(terminal);
    });
  }

  restart(id: string): Promise<Terminal> {
    const { threadId, purpose, argv } = this.requireStored(id);
    // Its command was the plugin's answer to one handoff, and it would come back with the owner's rights.
    if (purpose === "handoff")
      throw new Refusal(
        "BAD_REQUEST",
        "A handoff's terminal cannot be restarted. Close it, and hand off again.",
      );
    return this.open({ threadId, purpose, argv, replaces: id });
  }

  update(id: string, change: Partial<Pick<Terminal, "label" | "place">>): void {
    const terminal = this.requireStored(id);
    if (terminal.purpose === "agent") throw new Refusal("BAD_REQUEST", "The agent's terminal has no tab.");
    this.save({ ...terminal, ...change });
  }

  /** Ends the program, and keeps its tab and its screen. */
  async stop(id: string): Promise<void> {
    await this.reach();
    if (this.requireStored(id).state !== "running") return;
    this.toldToEnd.add(id);
    await this.keeper.call("end", { id });
    await this.steps.drained();
  }

  async close(id: string): Promise<void> {
    await this.step(async () => {
      // A keeper that cannot be reached must not keep a thread from being archived.
      await this.synchronize().catch(() => {});
      await this.discard(id);
      this.forget(id);
    });
  }

  /** Ends every process that the thread started, even one that has left its terminal or its agent. */
  async endThread(threadId: string): Promise<void> {
    await this.steps.drained();
    const terminals = this.list(threadId);
    // Only a live keeper vouches that these ids have not passed to other processes.
    const live = terminals.filter(({ state }) => state === "running" && this.keeper.pid !== null);
    await Promise.all(terminals.map(({ id }) => this.close(id)));
    await endStragglers(threadId, live);
  }

  /** Ends the keeper too. An agent's terminal stays listed, so that its thread offers to resume it. */
  endAll(): Promise<void> {
    return this.step(async () => {
      this.keeper.disconnect();
      await stopKeeper(this.paths, "keeper");
      for (const { id, purpose } of this.store.running()) {
        if (purpose === "agent") this.finish(id, { state: "exited", exitCode: null }, null);
        else this.forget(id);
      }
    });
  }

  /** Learns what became of the terminals while this bridge was not connected. It starts nothing. */
  async recover(): Promise<void> {
    if (this.store.running().length === 0) return;
    await this.reach().catch((error: unknown) => this.log.warn({ err: error }, "keeper unreachable"));
  }

  /** Leaves the terminals running. */
  async leave(): Promise<void> {
    await this.steps.drained();
    this.stopped = true;
    this.keeper.disconnect();
  }

  private reach(): Promise<void> {
    return this.step(() => this.synchronize());
  }

  private step<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.steps.run("", async () => {
      if (this.stopped) throw new Refusal("CONFLICT", "Trestle is stopping.");
      try {
        return await work();
      } finally {
        if (this.store.running().length === 0) this.keeper.disconnect();
      }
    });
  }

  private async synchronize(): Promise<void> {
    if (this.keeper.pid !== null) return;
    const held = (await this.keeper.connect()) ? await this.keeper.call("list", {}) : [];
    const lost = this.store.running().filter(({ id }) => !held.some((kept) => kept.id === id));
    if (lost.length > 0) await endPrograms(lost);
    for (const { id } of lost) this.finish(id, { state: "lost", exitCode: null }, null);
    for (const { id, program, exitCode } of held) {
      if (this.store.find(id)?.state !== "running") await this.discard(id);
      else if (exitCode !== null) await this.collect(id, exitCode);
      else if (program !== "") this.receive({ type: "program", id, program });
    }
  }

  private receive(report: TerminalReport): void {
    if (report.type === "view") this.screens.viewers.get(report.viewer)?.(report.event);
    else if (report.type === "sign") this.screens.signs.notify(report);
    else if (report.type === "exit") this.recordExit(report);
    else {
      const terminal = this.store.find(report.id);
      if (terminal) this.save({ ...terminal, program: report.program });
    }
  }

  private recordExit(report: { id: string; exitCode: number }): void {
    this.step(async () => {
      // By now it may have been closed, or replaced under the same id.
      const held = this.keeper.pid === null ? [] : await this.keeper.call("list", {});
      if (held.some(({ id, exitCode }) => id === report.id && exitCode !== null))
        await this.collect(report.id, report.exitCode);
    }).catch((error: unknown) => this.log.warn({ err: error }, "could not record a terminal's exit"));
  }

  private async collect(id: string, exitCode: number): Promise<void> {
    this.finish(id, { state: "exited", exitCode }, await this.keeper.call("remains", { id }));
    await this.keeper.call("release", { id });
  }

  private async discard(id: string): Promise<void> {
    if (this.keeper.pid === null) return;
    await this.keeper.call("end", { id });
    await this.keeper.call("release", { id });
  }

  private finish(id: string, end: Pick<Terminal, "state" | "exitCode">, remains: Remains | null): void {
    const terminal = this.store.find(id);
    if (!terminal) return;
    this.revokeSession(terminal);
    this.store.saveRemains(id, remains);
    this.save({ ...terminal, ...end, sessionId: null });
    this.ended.notify({ ...shown(terminal), ...end, closed: false, stopped: this.toldToEnd.delete(id) });
  }

  private forget(id: string): void {
    const terminal = this.store.find(id);
    if (!terminal) return;
    this.revokeSession(terminal);
    this.store.remove(id);
    this.changes.notify(terminal.threadId);
    if (terminal.state === "running")
      this.ended.notify({ ...shown(terminal), state: "exited", closed: true, stopped: true });
  }

  private revokeSession(terminal: StoredTerminal | undefined): void {
    const { access } = this;
    const session = terminal?.sessionId && access.list().find(({ id }) => id === terminal.sessionId);
    if (session) access.revoke(session.id);
  }

  private save(terminal: StoredTerminal): void {
    this.store.save(terminal);
    this.changes.notify(terminal.threadId);
  }

  /** Returns the folder to start in. */
  private refuseUnfit({ threadId, purpose, replaces }: NewTerminal): string {
    const thread = this.threads.requireOpen(threadId);
    const cwd = purpose === "sign-in" ? signInFolderOf(thread) : thread.cwd;
    if (!existsSync(cwd)) throw new Refusal("NOT_FOUND", `The folder ${cwd} no longer exists.`);
    const { perThread } = TERMINAL_LIMITS;
    if (!replaces && purpose !== "agent" && this.list(threadId).length >= perThread)
      throw new Refusal("CONFLICT", `This thread has ${perThread} terminals already. Close one first.`);
    return cwd;
  }

  private requireStored(id: string, threadId?: string): StoredTerminal {
    const terminal = this.store.find(id);
    if (terminal && terminal.threadId === (threadId ?? terminal.threadId)) return terminal;
    throw new Refusal("NOT_FOUND", `No terminal has the id ${id}. "trestle terminal list" shows them.`);
  }
}
