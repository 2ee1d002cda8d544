import type { LandOutcome } from "@trestle/protocol/review";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { readBranchState } from "../../workspace/git/branch-state.ts";
import { ownCheckout } from "../../workspace/git/repository.ts";
import type { UserGit } from "../../workspace/git/user-git.ts";
import type { Standings } from "../threads/standings.ts";
import { withWarnings } from "./outcomes.ts";
import { Step } from "./step.ts";

type Work = (step: Step) => Promise<LandOutcome>;

/** Runs the steps that take a thread's work to its base or to a remote, one at a time for each thread. */
export class Landings {
  private readonly perProject = new KeyedQueue();

  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
    private readonly projects: Projects,
    private readonly standings: Standings,
    private readonly threads: Threads,
    private readonly userGit: UserGit,
  ) {}

  /** For a step that changes no file. */
  run(threadId: string, work: Work): Promise<LandOutcome> {
    return this.checkouts.exclusively(threadId, () => this.take(threadId, work));
  }

  /** For one that does. A turn that begins meanwhile waits for it. */
  runAtRest(threadId: string, work: Work): Promise<LandOutcome> {
    return this.checkouts.exclusively(threadId, () => this.takeAtRest(threadId, work));
  }

  /** For one that changes files within a checkpoint, which holds back a turn by itself. */
  runWithCheckpoint(threadId: string, work: Work): Promise<LandOutcome> {
    return this.run(threadId, async (step) => {
      await this.checkouts.requireAtRest(threadId);
      return work(step);
    });
  }

  /** For one that moves a base too, which two threads must not do at once. */
  runOnBase(threadId: string, work: Work): Promise<LandOutcome> {
    const { projectId } = this.threads.require(threadId);
    return this.checkouts.exclusively(threadId, () =>
      this.perProject.run(projectId, () => this.takeAtRest(threadId, work)),
    );
  }

  private takeAtRest(threadId: string, work: Work): Promise<LandOutcome> {
    return this.checkpoints.betweenTurns(threadId, async () => {
      await this.checkouts.requireAtRest(threadId);
      return this.take(threadId, work);
    });
  }

  private async take(threadId: string, work: Work): Promise<LandOutcome> {
    const { checkouts, standings, threads } = this;
    const checkout = await checkouts.require(threadId);
    await standings.refresh(threadId);
    const thread = threads.require(threadId);
    const state = await readBranchState(checkout, { ...thread, ...threads.internals(threadId) });
    const source = await ownCheckout(this.projects.require(thread.projectId).path);
    const step = new Step(this.userGit, threads, thread, checkout, state, source);
    try {
      return withWarnings(await work(step), [...step.warnings]);
    } finally {
      await standings.count(threadId);
      for (const { id, projectId } of threads.list())
        if (projectId === thread.projectId) checkouts.changes.notify(id);
    }
  }
}
