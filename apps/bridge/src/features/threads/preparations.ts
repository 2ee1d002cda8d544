import { Refusal } from "@trestle/protocol/refusal";
import type { PlannedThread } from "@trestle/protocol/thread";
import type { SpareAgents } from "../../agents/turns/spare-agents.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Vaults } from "../../workspace/checkpoints/vaults.ts";
import type { WorktreeMaker } from "../../workspace/worktrees/maker.ts";
import type { SpareWorktree, SpareWorktrees } from "../../workspace/worktrees/spares.ts";
import type { ThreadRequest } from "../../workspace/worktrees/start-point.ts";
import type { ProjectScripts } from "../setup/scripts.ts";

const MOST_AT_ONCE = 3;
/** A first message that a plugin blocks starts no agent, and so takes up none. */
const SPARE_AGENT_WAITS_MS = 30_000;

/** Does the slow parts of a thread's start while its first message is typed. Calls for one thread must not overlap. */
export class Preparations {
  private readonly held = new Map<string, { plan: PlannedThread; worktree?: SpareWorktree }>();

  constructor(
    private readonly checkouts: Checkouts,
    private readonly maker: WorktreeMaker,
    private readonly projects: Projects,
    private readonly scripts: ProjectScripts,
    private readonly spareAgents: SpareAgents,
    private readonly spares: SpareWorktrees,
    private readonly threads: Threads,
    private readonly vaults: Vaults,
  ) {}

  async make(plan: PlannedThread): Promise<void> {
    const { id, projectId, provider } = plan;
    if (this.threads.find(id) || this.held.has(id)) throw new Refusal("CONFLICT", "This id is in use.");
    if (this.held.size >= MOST_AT_ONCE) return;
    this.held.set(id, { plan });
    const worktree = await this.spares.make(this.projects.require(projectId), plan);
    if (!worktree) return;
    this.held.set(id, { plan, worktree });
    if (this.mayStartAgent(plan, worktree)) await this.spareAgents.add({ id, provider, cwd: worktree.cwd });
    await this.checkouts.readAhead(id, worktree.root);
  }

  /** The worktree for a thread that is being started, if one is ready. What does not suit the thread is taken back. */
  async claim(request: ThreadRequest): Promise<SpareWorktree | undefined> {
    const { id } = request;
    const held = this.held.get(id);
    if (!held) return undefined;
    const { plan, worktree } = held;
    if (plan.provider !== request.provider) await this.spareAgents.discard(id);
    const isPlain = request.worktree && !(request.fromBranch ?? request.branch ?? request.startAt);
    if (worktree && isPlain && plan.projectId === request.projectId && this.spares.isIntact(worktree))
      return worktree;
    await this.takeBack(plan.projectId, id);
    return undefined;
  }

  /** An agent reads its project's settings as it starts, so one that started among other files must not be used. */
  async settle(threadId: string, isAsPrepared: boolean): Promise<void> {
    if (!isAsPrepared) await this.spareAgents.discard(threadId);
    if (this.held.delete(threadId))
      setTimeout(() => void this.spareAgents.discard(threadId), SPARE_AGENT_WAITS_MS).unref();
  }

  /** Removes whatever was made for a thread, unless the thread was stored. */
  async takeBack(projectId: string, threadId: string): Promise<void> {
    this.held.delete(threadId);
    if (this.threads.find(threadId)) return;
    await this.spareAgents.discard(threadId);
    for (const root of this.maker.intents.rootsOf(threadId)) await this.checkouts.forget(root);
    await this.vaults.remove(threadId);
    await this.maker.takeBack(projectId, threadId);
  }

  /**
   * An agent may run what a repository's settings name as soon as it starts. So it starts unasked only on a commit on which
   * the user has run it before with no sandbox, and only if nothing is still to be put into its folder.
   */
  private mayStartAgent({ projectId, provider, mode }: PlannedThread, worktree: SpareWorktree): boolean {
    const { setup, copy } = this.scripts.recipe(projectId);
    if (mode === "sandboxed" || !worktree.isComplete || setup || copy.length > 0) return false;
    return this.threads
      .list()
      .some(
        (thread) =>
          thread.projectId === projectId &&
          thread.provider === provider &&
          thread.mode !== "sandboxed" &&
          this.threads.internals(thread.id).forkCommit === worktree.commit,
      );
  }
}
