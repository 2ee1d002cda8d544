import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import type { CheckFollower } from "../../features/checks/check-follower.ts";
import type { Checks } from "../../features/checks/checks.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const PROGRESS_EVERY_MS = 250;

// A check's output can hold anything that its programs can read, so none of this is for guests.
const owner = procedure("owner", "thread").input(ByThread);
const Consent = z.object({ consent: z.string().optional() });

export const checksRouter = (checks: Checks, follower: CheckFollower) =>
  router({
    report: owner.query(({ input }) => checks.report(input.threadId)),
    progress: owner.subscription(async function* ({ input: { threadId }, signal }) {
      for await (const _ of checks.changes.follow(signal, threadId)) {
        yield checks.progressOf(threadId);
        await delay(PROGRESS_EVERY_MS);
      }
    }),
    /** Resolves once it has ended, and with null if it was stopped. */
    run: owner.input(Consent).mutation(({ input }) => checks.run(input.threadId, input.consent)),
    fix: owner
      .input(Consent.extend({ rounds: z.int().min(1).max(20).optional() }))
      .mutation(({ input }) => follower.fix(input.threadId, input.rounds, input.consent)),
    stop: owner.mutation(({ input }) => follower.stop(input.threadId)),
  });
