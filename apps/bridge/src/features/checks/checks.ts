import { stripVTControlCharacters } from "node:util";
import type { CheckReport, CheckResult } from "@trestle/protocol/checks";
import { Refusal } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import { Changes } from "@trestle/system/changes";
import type { Config } from "../../platform/config.ts";
import type { CheckStore } from "../../records/checks.ts";
import type { EventStream } from "../../records/events.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { UserPrograms } from "../../runtime/user-programs.ts";
import type { ThreadVariables } from "../../runtime/variables.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { ProjectScripts } from "../setup/scripts.ts";
import type { Standings } from "../threads/standings.ts";
import { touchedBy } from "./touched.ts";

const LIVE_CHARACTERS = 16_000;
const UNSTEADY =
  "Files changed while the check ran, so its result is stale already. If it writes them, add them to .gitignore.";

interface Run {
  stopping: AbortController;
  /** Set once its wait for the other checks is over. */
  tree?: string;
  output: string;
  ended: Promise<CheckResult | null>;
}

/** Runs the project's check in threads' folders, a few at a time, and knows whether a result still holds. */
export class Checks {
  /** Carries the id of a thread whose check has begun, printed something or ended. */
  readonly changes = new Changes<string>();
  /** In the order of asking. The first few run, and the others wait. */
  private readonly runs = new Map<string, Run>();
  private isClosed = false;

  constructor(
    private readonly checkouts: Checkouts,
    private readonly config: Config,
    private readonly programs: UserPrograms,
    private readonly projects: Projects,
    private readonly scripts: ProjectScripts,
    private readonly store: CheckStore,
    private readonly threads: Threads,
    private readonly variables: ThreadVariables,
    events: EventStream,
    standings: Standings,
  ) {
    standings.counted.listen(({ threadId, trees }) => this.show(threadId, trees));
    events.listen((event) => {
      if (event.type !== "thread") return;
      const { thread, previous } = event;
      const isClosed = thread.status === "archived" || thread.status === "destroyed";
      if (isClosed || (thread.turn && !previous?.turn)) this.stop(thread.id);
    });
  }

  /** Joins a run on the same files, and replaces one on others. Resolves with null if it was stopped. */
  async run(threadId: string, consent?: string): Promise<CheckResult | null> {
    if (this.threads.requireOpen(threadId).setup === "running")
      throw new Refusal("CONFLICT", "This thread is still being set up. Check it once that has ended.");
    await this.scripts.requireAllowed(threadId, "check", consent);
    const tree = await this.checkouts.readTrees(threadId);
    const earlier = this.runs.get(threadId);
    if (this.isClosed) return null;
    if (!earlier) return this.begin(threadId);
    if ((earlier.tree ?? tree) === tree && !earlier.stopping.signal.aborted) return earlier.ended;
    earlier.stopping.abort();
    await earlier.ended.catch(() => {});
    return this.run(threadId);
  }

  stop(threadId: string): void {
    this.runs.get(threadId)?.stopping.abort();
  }

  /** The result for exactly these files, by the command that the project has now. */
  resultFor(threadId: string, tree: string): CheckResult | null {
    const result = this.store.nearest(threadId, tree);
    return result?.tree === tree && result.command === this.commandOf(threadId) ? result : null;
  }

  /** 0 if it has never been checked. */
  lastEndedAt(threadId: string): number {
    return this.store.nearest(threadId, null)?.endedAt ?? 0;
  }

  async report(threadId: string): Promise<CheckReport> {
    const thread = this.threads.require(threadId);
    const script = await this.scripts.find(threadId, "check");
    const tree = script && (await this.checkouts.readTrees(threadId));
    const touched = script ? await touchedBy(this.checkouts, thread, script.command) : [];
    const current = tree ? this.resultFor(threadId, tree) : null;
    if (tree) this.show(threadId, tree);
    const result = script && this.store.nearest(threadId, tree);
    return { script, touched, result, isCurrent: current !== null, running: this.progressOf(threadId) };
  }

  progressOf(threadId: string): CheckReport["running"] {
    const run = this.runs.get(threadId);
    return run ? { output: stripVTControlCharacters(run.output), isWaiting: !run.tree } : null;
  }

  /** Brings a thread's mark in line with its files. With no tree, they are unknown. */
  show(threadId: string, tree: string | null): void {
    const thread = this.threads.find(threadId);
    if (!thread || (thread.check === null && !this.runs.has(threadId))) return;
    const check = this.markOf(threadId, tree);
    if (check !== thread.check) this.threads.update(threadId, { check });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const threadId of this.runs.keys()) this.stop(threadId);
    await Promise.allSettled([...this.runs.values()].map(({ ended }) => ended));
  }

  private markOf(threadId: string, tree: string | null): Thread["check"] {
    if (this.runs.has(threadId)) return "running";
    const current = tree && this.resultFor(threadId, tree);
    if (current) return current.passed ? "passed" : "failed";
    return this.commandOf(threadId) === undefined ? null : this.store.nearest(threadId, null) && "stale";
  }

  private commandOf(threadId: string): string | undefined {
    try {
      return this.scripts.recipe(this.threads.require(threadId).projectId).check;
    } catch {
      // The file is being edited. Running the check says what is wrong with it.
      return "";
    }
  }

  private begin(threadId: string): Promise<CheckResult | null> {
    const finish = async (): Promise<void> => {
      const tree = await this.checkouts.readTrees(threadId).catch(() => null);
      this.runs.delete(threadId);
      this.changes.notify(threadId);
      this.show(threadId, tree);
    };
    const ended = Promise.resolve()
      .then(() => this.perform(threadId, run))
      .finally(finish);
    const run: Run = { stopping: new AbortController(), output: "", ended };
    this.runs.set(threadId, run);
    return ended;
  }

  private async perform(threadId: string, run: Run): Promise<CheckResult | null> {
    const { config, changes } = this;
    const { signal } = run.stopping;
    this.show(threadId, null);
    changes.notify(threadId);
    for await (const _ of changes.follow(signal))
      if ([...this.runs.keys()].indexOf(threadId) < config.current.parallel_checks) break;
    if (signal.aborted) return null;
    const { cwd, projectId } = this.threads.require(threadId);
    const tree = await this.checkouts.readTrees(threadId);
    // Again, since the files that it names may have changed during the wait.
    const { command } = await this.scripts.requireAllowed(threadId, "check");
    const own = { CI: "true", TRESTLE_PROJECT_PATH: this.projects.require(projectId).path };
    const startedAt = Date.now();
    run.tree = tree;
    changes.notify(threadId);
    // As one stream, its lines keep their order, and only their end is held in memory.
    const { code, output, started } = await this.programs.run("/bin/sh", ["-c", `exec 1>&2; ${command}`], {
      cwd,
      signal,
      threadId,
      env: { ...(await this.variables.forOwner(threadId)), ...own },
      deadlineMs: config.current.deadlines.check,
      onOutput(text) {
        run.output = (run.output + text).slice(-LIVE_CHARACTERS);
        changes.notify(threadId);
      },
    });
    if (signal.aborted) return null;
    if (!started) throw new Refusal("PRECONDITION_FAILED", `The check could not be started in ${cwd}.`);
    const endedAt = Date.now();
    const note = (await this.checkouts.readTrees(threadId)) === tree ? "" : `\n\n${UNSTEADY}`;
    const result = { tree, command, output: (output + note).trim(), startedAt, endedAt, passed: code === 0 };
    this.store.save(threadId, result);
    return result;
  }
}
