import { join } from "node:path";
import { quoteWord } from "@trestle/protocol/command-line";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { FilePolicy, FileRules, Openings } from "@trestle/sandbox/protocol";
import { isInside, resolveLinks } from "@trestle/system/files";
import type { HomePaths } from "@trestle/system/home";
import type { GrantStore } from "../../records/projects/grants.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { SandboxedBranches } from "../../workspace/sandboxed-branches.ts";
import type { SearchPath } from "../search-path.ts";
import { type Command, emptyFolderIn, underWarden } from "./command.ts";
import { HOOK_VARIABLE, writePrePush } from "./pre-push.ts";
import type { ThreadPolicies, ThreadProgram } from "./thread-policy.ts";
import { findTools } from "./tools.ts";
import type { Warden, Wardens } from "./wardens.ts";

/** Puts the programs of sandboxed threads in their sandboxes. Each program has one, and all of a thread's are alike. */
export class Sandboxes {
  /** Of each thread's latest program. */
  readonly fileRules = new Map<string, FileRules>();
  private found: Promise<FilePolicy["tools"]> | undefined;

  constructor(
    private readonly branches: SandboxedBranches,
    private readonly checkouts: Checkouts,
    private readonly grants: GrantStore,
    private readonly paths: HomePaths,
    private readonly policies: ThreadPolicies,
    private readonly searchPath: SearchPath,
    private readonly threads: Threads,
    private readonly wardens: Wardens,
  ) {
    wardens.changes.listen((subject) => this.reopen(subject));
    grants.changes.listen(() => {
      for (const { id } of threads.listSandboxed()) this.reopen(id);
    });
  }

  /** Rejects with the fix. A machine that lacks them is looked at again each time. */
  tools(): Promise<FilePolicy["tools"]> {
    this.found ??= this.searchPath
      .value()
      .then(findTools)
      .catch((error: unknown) => {
        this.found = undefined;
        throw new Refusal("PRECONDITION_FAILED", messageOf(error));
      });
    return this.found;
  }

  /** Why this machine can make no sandbox. */
  problem(): Promise<string | null> {
    return this.tools().then(() => null, messageOf);
  }

  has(threadId: string): boolean {
    return this.threads.find(threadId)?.mode === "sandboxed";
  }

  threadAt(folder: string): string | undefined {
    return this.threads.listSandboxed().find(({ id }) => this.isInWorktree(id, resolveLinks(folder)))?.id;
  }

  /** The path by which to read a file that an agent has named. Empty if its sandbox may be hiding that. */
  reveal(threadId: string, path: string): string {
    if (!this.has(threadId)) return path;
    const real = resolveLinks(path);
    return this.isInWorktree(threadId, real) || isInside(this.policies.folderOf(threadId), real) ? real : "";
  }

  /** The command that runs a program of a thread: in its sandbox if it has one, or else as it is. */
  async enclose(threadId: string, program: ThreadProgram): Promise<Command> {
    const command = { argv: program.argv, env: { ...program.inherited, ...program.env } };
    if (!this.has(threadId)) return command;
    const tools = await this.tools();
    const policy = await this.policies.policyFor(threadId, program);
    this.fileRules.set(threadId, policy.files);
    const bridge = { socket: await this.wardens.listen(), subject: threadId };
    const emptyFolder = await emptyFolderIn(this.paths);
    return underWarden(
      { ...policy, tools, bridge, emptyFolder, opening: this.openingsOf(threadId) },
      command,
    );
  }

  async relayPrePush(
    threadId: string,
    cwd: string,
    hook: string,
  ): Promise<{ folder: string; env: NodeJS.ProcessEnv }> {
    const inherited = await this.searchPath.environment();
    const { argv, env } = await this.enclose(threadId, { argv: [hook], inherited, env: { PWD: cwd } });
    const folder = join(this.policies.folderOf(threadId), "hooks");
    await writePrePush(folder);
    return { folder, env: { ...env, [HOOK_VARIABLE]: argv.map(quoteWord).join(" ") } };
  }

  /** Takes what the sandbox has committed to the thread's branch, which any look at its checkouts does. */
  async settle(threadId: string): Promise<void> {
    if (this.has(threadId)) await this.checkouts.all(threadId).catch(() => {});
  }

  /** The machine's port for one that a thread's server listens on. */
  portOf(threadId: string, port: number): number {
    return this.serversOf(threadId).find(({ inside }) => inside === port)?.outside ?? port;
  }

  serversOf(threadId: string, except?: Warden): Openings["ports"] {
    return this.wardens.of(threadId).flatMap((warden) => (warden === except ? [] : warden.listening));
  }

  /** For a thread that is about to be sandboxed, and in which nothing runs. */
  async enter(threadId: string): Promise<void> {
    await this.carryConversation(threadId, "in");
    if (process.platform !== "linux") return;
    for (const checkout of await this.checkouts.requireAll(threadId)) await this.branches.open(checkout);
  }

  /** For one that is about to be no longer. */
  async leave(threadId: string): Promise<void> {
    await this.carryConversation(threadId, "out");
    await this.clear(threadId);
  }

  /** For one in which nothing will run for a while. */
  async clear(threadId: string): Promise<void> {
    if (!this.has(threadId)) return;
    for (const checkout of await this.checkouts.all(threadId).catch(() => []))
      await this.branches.close(checkout);
    await (await this.policies.homeOf(threadId)).clearCaches();
    this.fileRules.delete(threadId);
  }

  private async carryConversation(threadId: string, way: "in" | "out"): Promise<void> {
    const { agentConversation } = this.threads.internals(threadId);
    if (agentConversation)
      await (await this.policies.homeOf(threadId)).carryConversation(agentConversation, way);
  }

  private isInWorktree(threadId: string, path: string): boolean {
    const { worktreeRoot } = this.threads.internals(threadId);
    return worktreeRoot !== null && isInside(worktreeRoot, path);
  }

  private openingsOf(threadId: string, warden?: Warden): Openings {
    const { hosts } = this.grants.of(this.threads.require(threadId).projectId);
    return { hosts, ports: this.serversOf(threadId, warden) };
  }

  private reopen(threadId: string): void {
    if (!this.threads.find(threadId)) return;
    for (const warden of this.wardens.of(threadId))
      warden.order({ type: "open", ...this.openingsOf(threadId, warden) });
  }
}
