import { LIMITS } from "@trestle/protocol/limits";
import { CommitId, LandMethod } from "@trestle/protocol/review";
import { NewThread, Title } from "@trestle/protocol/thread";
import { z } from "zod";
import type { Landings } from "../../features/landing/landings.ts";
import { openPullRequest, readTemplate } from "../../features/pulls/opening.ts";
import type { PullRequests } from "../../features/pulls/pulls.ts";
import type { ThreadPulls } from "../../features/pulls/thread-pulls.ts";
import type { PullLinks } from "../../records/pull-links.ts";
import type { UserPrograms } from "../../runtime/user-programs.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

// All of it uses the owner's GitHub login, so none of it is for guests.
const ofProject = procedure("owner", "environment");
const ofThread = procedure("owner", "thread").input(ByThread);
const ByProject = z.object({ projectId: z.string() });
const ByNumber = z.object({ number: z.int().positive() });

export const pullsRouter = (
  checkouts: Checkouts,
  landings: Landings,
  programs: UserPrograms,
  pullLinks: PullLinks,
  pulls: PullRequests,
  threadPulls: ThreadPulls,
) =>
  router({
    list: ofProject.input(ByProject).query(({ input }) => pulls.list(input.projectId)),
    checks: ofProject
      .input(ByProject.extend(ByNumber.shape))
      .query(({ input }) => pulls.checksOf(input.projectId, input.number)),
    startThread: ofProject
      .input(NewThread.extend(ByNumber.shape))
      .mutation(({ input: { number, ...request } }) => pulls.startThread(request, number)),
    sendFailedChecks: ofThread
      .input(ByNumber)
      .mutation(({ input }) => pulls.sendFailedChecks(input.threadId, input.number)),

    template: ofThread.query(async ({ input }) => readTemplate(await checkouts.require(input.threadId))),
    create: ofThread
      .input(
        z.object({ title: Title, body: z.string().max(LIMITS.commitMessageCharacters), draft: z.boolean() }),
      )
      .mutation(({ input }) =>
        landings.run(input.threadId, (step) => openPullRequest(step, programs, pullLinks, input)),
      ),
    ofThread: ofThread.query(({ input }) => threadPulls.read(input.threadId)),
    sendComments: ofThread
      .input(z.object({ ids: z.array(z.string()).min(1) }))
      .mutation(({ input }) => threadPulls.sendComments(input.threadId, input.ids)),
    markReady: ofThread.mutation(({ input }) => threadPulls.markReady(input.threadId)),
    merge: ofThread
      .input(z.object({ method: LandMethod.optional(), commit: CommitId }))
      .mutation(({ input }) => threadPulls.mergeOncePassed(input.threadId, input.method, input.commit)),
    cancelMerge: ofThread.mutation(({ input }) => threadPulls.cancelMerge(input.threadId)),
  });
