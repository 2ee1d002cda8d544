import { LIMITS } from "@trestle/protocol/limits";
import { CommitId, LandMethod } from "@trestle/protocol/review";
import { NewThread, Title } from "@trestle/protocol/thread";
import { z } from "zod";
import { hasOwnWork, type Landings, type Target } from "../../features/landing/landings.ts";
import { findObstacle, openPullRequest, readTemplate } from "../../features/pulls/opening.ts";
import type { PullRequests } from "../../features/pulls/pulls.ts";
import type { ThreadPulls } from "../../features/pulls/thread-pulls.ts";
import type { PullLinks } from "../../records/pull-links.ts";
import type { CheckoutKey } from "../../records/threads/checkouts.ts";
import type { UserPrograms } from "../../runtime/user-programs.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import { ByRepository, ByThread, procedure, router } from "../trpc/trpc.ts";

// All of it uses the owner's GitHub login, so none of it is for guests.
const ofProject = procedure("owner", "environment");
const ofThread = procedure("owner", "thread").input(ByThread).input(ByRepository);
const ByProject = z.object({ projectId: z.string() });
const ByNumber = z.object({ number: z.int().positive() });

export const pullsRouter = (
  checkouts: Checkouts,
  landings: Landings,
  programs: UserPrograms,
  pullLinks: PullLinks,
  pulls: PullRequests,
  threadPulls: ThreadPulls,
) => {
  const keyOf = ({ threadId, repository }: Target): CheckoutKey => checkouts.requireKey(threadId, repository);
  return router({
    list: ofProject.input(ByProject).query(({ input }) => pulls.list(input.projectId)),
    checks: ofProject
      .input(ByProject.extend(ByNumber.shape))
      .query(({ input }) => pulls.checksOf(input.projectId, input.number)),
    startThread: ofProject
      .input(NewThread.extend(ByNumber.shape))
      .mutation(({ input: { number, ...request } }) => pulls.startThread(request, number)),
    sendFailedChecks: ofThread
      .input(ByNumber)
      .mutation(({ input }) => pulls.sendFailedChecks(keyOf(input), input.number)),

    obstacle: ofThread.query(async ({ input }) => {
      const all = await checkouts.requireAll(input.threadId, input.repository);
      return findObstacle(
        programs,
        all.map((checkout) => checkouts.sourceOf(checkout)),
      );
    }),
    template: ofThread.query(async ({ input }) =>
      readTemplate((await checkouts.requireAll(input.threadId, input.repository))[0]),
    ),
    create: ofThread
      .input(
        z.object({ title: Title, body: z.string().max(LIMITS.commitMessageCharacters), draft: z.boolean() }),
      )
      .mutation(({ input }) =>
        landings.run(
          {
            ...input,
            concerns: (step) => hasOwnWork(step) && (step.thread.pull?.state ?? "closed") === "closed",
          },
          (step) => openPullRequest(step, programs, pullLinks, input),
        ),
      ),
    ofThread: ofThread.query(({ input }) => threadPulls.read(keyOf(input))),
    sendComments: ofThread
      .input(z.object({ ids: z.array(z.string()).min(1) }))
      .mutation(({ input }) => threadPulls.sendComments(keyOf(input), input.ids)),
    markReady: ofThread.mutation(({ input }) => threadPulls.markReady(keyOf(input))),
    merge: ofThread
      .input(z.object({ method: LandMethod.optional(), commit: CommitId }))
      .mutation(({ input }) => threadPulls.mergeOncePassed(keyOf(input), input.method, input.commit)),
    cancelMerge: ofThread.mutation(({ input }) => threadPulls.cancelMerge(keyOf(input))),
  });
};
