import { Refusal } from "@trestle/protocol/refusal";
import type { LandOutcome } from "@trestle/protocol/review";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { readBranchState } from "../../workspace/git/branch-state.ts";
import { ownCheckout } from "../../workspace/git/repository.ts";
import type { UserGit } from "../../workspace/git/user-git.ts";
import type { Standings } from "../threads/standings.ts";
import { inRepository, together, withWarnings } from "./outcomes.ts";
import { Step } from "./step.ts";

type Work = (step: Step) => Promise<LandOutcome>;

/** The repository that a step is for. Of a thread's several, if none is named, it is for each that it `concerns`. */
export interface Target {
  threadId: string;
  repository?: string;
  concerns?(step: Step): boolean;
}

/** It has commits of its own that have not landed. */
export const hasOwnWork = ({ state, thread }: Step): boolean =>
  state.base === null ? state.unpushed > 0 : state.ahead > 0 && !thread.landed;

/** Runs the steps that take a thread's work to its base or to a remote, one at a time for each thread. */
export class Landings {
  private readonly perProject = new KeyedQueue();

  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
    private readonly standings: Standings,
    private readonly threads: Threads,
    private readonly userGit: UserGit,
  ) {}

  /** For a step that changes no file. */
  run(target: Target, work: Work): Promise<LandOutcome> {
    return this.checkouts.exclusively(target.threadId, () => this.take(target, work));
  }

  /** For one that does. A turn that begins meanwhile waits for it. */
  runAtRest(target: Target, work: Work): Promise<LandOutcome> {
    return this.checkouts.exclusively(target.threadId, () => this.takeAtRest(target, work));
  }

  /** For one that changes files within a checkpoint, which holds back a turn by itself. */
  runWithCheckpoint(target: Target, work: Work): Promise<LandOutcome> {
    return this.run(target, async (step) => {
      this.checkouts.refuseAtWork(target.threadId);
      return work(step);
    });
  }

  /** For one that moves a base too, which two threads must not do at once. */
  runOnBase(target: Target, work: Work): Promise<LandOutcome> {
    const { projectId } = this.threads.require(target.threadId);
    return this.checkouts.exclusively(target.threadId, () =>
      this.perProject.run(projectId, () => this.takeAtRest(target, work)),
    );
  }

  private takeAtRest(target: Target, work: Work): Promise<LandOutcome> {
    return this.checkpoints.betweenTurns(target.threadId, async () => {
      this.checkouts.refuseAtWork(target.threadId);
      return this.take(target, work);
    });
  }

  private async take({ threadId, repository, concerns }: Target, work: Work): Promise<LandOutcome> {
    const { checkouts, standings, threads } = this;
    const all = concerns
      ? await checkouts.requireAll(threadId, repository)
      : [await checkouts.require(threadId, repository)];
    await standings.refresh(threadId);
    const outcomes: LandOutcome[] = [];
    try {
      for (const checkout of all) {
        const thread = threads.checkout(checkout);
        const state = await readBranchState(checkout, thread);
        const step = new Step(
          this.userGit,
          threads,
          thread,
          checkout,
          state,
          await ownCheckout(checkouts.sourceOf(checkout)),
        );
        if (checkout.repository && !repository && !concerns?.(step)) continue;
        const outcome = await work(step).catch((error: unknown) => {
          if (!(error instanceof Refusal) || !checkout.repository) throw error;
          const earlier = outcomes.map(({ summary }) => `${summary}. `).join("");
          throw new Refusal(error.code, `${earlier}${checkout.repository}: ${error.message}`);
        });
        outcomes.push(inRepository(withWarnings(outcome, [...step.warnings]), checkout.repository));
        if (!outcome.ok) break;
      }
      return together(outcomes);
    } finally {
      await standings.count(threadId);
      const { projectId } = threads.require(threadId);
      for (const other of threads.list())
        if (other.projectId === projectId) checkouts.changes.notify(other.id);
    }
  }
}
