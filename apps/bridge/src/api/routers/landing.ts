import { isQueued } from "@trestle/protocol/landing-queue";
import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import { CommitId, ConflictSide, FilePart, FilePath, LandMethod } from "@trestle/protocol/review";
import { BranchName } from "@trestle/protocol/thread";
import { z } from "zod";
import type { Drafting } from "../../features/drafting/drafting.ts";
import { commit, lastCommit, partFor } from "../../features/landing/commit.ts";
import { listConflicts, resolveConflict } from "../../features/landing/conflicts.ts";
import { hasOwnWork, type Landings } from "../../features/landing/landings.ts";
import { joinBase, land } from "../../features/landing/merge.ts";
import { pull, push, pushBase } from "../../features/landing/push.ts";
import type { Step } from "../../features/landing/step.ts";
import { abort, proceed } from "../../features/landing/unfinished.ts";
import { changeBase, update } from "../../features/landing/update.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { PullLinks } from "../../records/pull-links.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { ByRepository, ByThread, procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "thread").input(ByThread).input(ByRepository);
const Message = z.string().trim().min(1, "A commit needs a message").max(LIMITS.commitMessageCharacters);

export const landingRouter = (
  checkouts: Checkouts,
  checkpoints: Checkpoints,
  drafting: Drafting,
  landings: Landings,
  projects: Projects,
  pullLinks: PullLinks,
) =>
  router({
    commit: owner
      .input(
        z.object({
          message: Message,
          parts: z.array(FilePart).optional(),
          shown: z.string().optional(),
          amend: CommitId.optional(),
        }),
      )
      .mutation(({ input }) => {
        const concerns = (step: Step): boolean =>
          step.state.uncommitted > 0 && partFor(step, input).parts?.length !== 0;
        return landings.run({ ...input, concerns: input.amend ? undefined : concerns }, (step) =>
          commit(step, checkouts, partFor(step, input)),
        );
      }),
    draftMessage: owner
      .input(z.object({ paths: z.array(FilePath).optional(), amends: z.boolean().optional() }))
      .mutation(({ input, signal }) => drafting.commitMessage(input.threadId, input, signal)),
    draftPullRequest: owner.mutation(({ input, signal }) =>
      drafting.pullRequest(input.threadId, input.repository, signal),
    ),
    lastCommit: owner.query(async ({ input }) =>
      lastCommit(await checkouts.require(input.threadId, input.repository)),
    ),
    update: owner
      .input(z.object({ method: z.enum(["merge", "rebase"]).default("merge") }))
      .mutation(({ input }) =>
        landings.runAtRest({ ...input, concerns: () => true }, (step) => update(step, input.method)),
      ),
    /** Without a method, it is the one by which the project's threads last landed. */
    merge: owner
      .input(
        z.object({ base: BranchName.optional(), method: LandMethod.optional(), message: Message.optional() }),
      )
      .mutation(({ input: { threadId, repository, base, method, message } }) =>
        landings.runOnBase(
          { threadId, repository, concerns: (step) => hasOwnWork(step) || step.state.uncommitted > 0 },
          (step) => {
            if (isQueued(step.thread.landing))
              throw new Refusal(
                "CONFLICT",
                "This thread is in the landing queue. Take it out first, to merge it unchecked.",
              );
            if (base && base !== step.thread.baseBranch)
              throw new Refusal(
                "CONFLICT",
                `This thread's base is now ${step.thread.baseBranch}, so nothing was merged.`,
              );
            const { id, landBy } = projects.require(step.thread.projectId);
            if (message && (method ?? landBy) !== "squash")
              throw new Refusal("BAD_REQUEST", "Only a squash takes a message.");
            if (method && method !== landBy) projects.update(id, { landBy: method });
            return land(step, method ?? landBy, message);
          },
        ),
      ),
    changeBase: owner
      .input(z.object({ base: BranchName }))
      .mutation(({ input }) => landings.run(input, (step) => changeBase(step, input.base))),
    joinBase: owner.mutation(({ input }) => landings.runOnBase(input, joinBase)),

    push: owner
      .input(z.object({ lease: CommitId.optional() }))
      .mutation(({ input }) =>
        landings.run({ ...input, concerns: input.lease ? undefined : hasOwnWork }, (step) =>
          push(step, pullLinks, input.lease),
        ),
      ),
    pushBase: owner.mutation(({ input }) => landings.run(input, pushBase)),
    pull: owner.mutation(({ input }) => landings.runAtRest(input, (step) => pull(step, pullLinks))),

    conflicts: owner.query(async ({ input }) =>
      listConflicts(await checkouts.require(input.threadId, input.repository)),
    ),
    resolve: owner
      .input(
        z.object({
          path: FilePath,
          version: z.string().optional(),
          side: ConflictSide,
          hunk: z.int().nonnegative().optional(),
        }),
      )
      .mutation(({ input }) =>
        landings.runWithCheckpoint(input, (step) => resolveConflict(step, checkpoints, input)),
      ),
    proceed: owner.mutation(({ input }) => landings.runAtRest(input, proceed)),
    abort: owner.mutation(({ input }) =>
      landings.runWithCheckpoint(input, (step) => abort(step, checkpoints)),
    ),
  });
