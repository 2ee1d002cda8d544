import type { LandOutcome } from "@trestle/protocol/review";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { PullLinks } from "../../records/pull-links.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { UserPrograms } from "../../runtime/user-programs.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { readBranchState } from "../../workspace/git/branch-state.ts";
import { Landing } from "./landing.ts";

/** Runs one step of landing at a time in each project, since two threads must not move one base at once. */
export class Landings {
  private readonly perProject = new KeyedQueue();

  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
    private readonly programs: UserPrograms,
    private readonly pullLinks: PullLinks,
    private readonly threads: Threads,
  ) {}

  run(threadId: string, step: (landing: Landing) => Promise<LandOutcome>): Promise<LandOutcome> {
    const { checkouts, checkpoints, programs, pullLinks, threads } = this;
    const thread = threads.require(threadId);
    return this.perProject.run(thread.projectId, async () => {
      const checkout = await checkouts.require(threadId);
      try {
        const state = await readBranchState(checkout, thread.baseBranch);
        return await step(new Landing(checkouts, checkpoints, programs, pullLinks, thread, checkout, state));
      } finally {
        for (const { id, projectId } of threads.list())
          if (projectId === thread.projectId) checkouts.changes.notify(id);
      }
    });
  }
}
