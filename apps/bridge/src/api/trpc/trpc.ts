import type { Session } from "@trestle/protocol/access";
import { Refusal } from "@trestle/protocol/refusal";
import { ThreadId } from "@trestle/protocol/thread";
import { initTRPC, TRPCError } from "@trpc/server";
import { ZodError, z } from "zod";
import { explainFullDisk } from "../../platform/full-disk.ts";
import { describeIssues } from "../../platform/zod-issues.ts";
import { authorize, type Requirement } from "../access/policy.ts";
import type { Peer } from "./peer.ts";

export interface Context {
  session: Session;
  peer: Peer;
  requireWriteAccess(access: "write" | "delegate"): void;
}

const trpc = initTRPC
  .context<Context>()
  .meta<Requirement>()
  .create({
    isDev: false,
    errorFormatter: ({ shape, error }) =>
      error.cause instanceof ZodError ? { ...shape, message: describeIssues(error.cause) } : shape,
  });

const withRefusalCodes = trpc.procedure.use(async ({ next }) => {
  const result = await next();
  const cause = result.ok ? undefined : explainFullDisk(result.error.cause);
  if (cause instanceof Refusal) throw new TRPCError({ code: cause.code, message: cause.message, cause });
  return result;
});

const paced = withRefusalCodes.use(async ({ ctx, type, next }) => {
  await ctx.peer.catchUp();
  const result = await next();
  if (type !== "subscription" || !result.ok) return result;
  return { ...result, data: ctx.peer.pace(result.data as AsyncIterable<unknown>) };
});

const guarded = paced.use(async ({ ctx, meta, getRawInput, next }) => {
  const input = await getRawInput();
  authorize(ctx.session, meta, input instanceof Object && "threadId" in input ? input.threadId : null);
  if (meta?.access === "write" || meta?.access === "delegate") ctx.requireWriteAccess(meta.access);
  return next();
});

/** The only way to make a procedure, so that none can skip the access check. */
export function procedure(access: Requirement["access"], concerns: Requirement["concerns"]): typeof guarded {
  return guarded.meta({ access, concerns });
}

export const router = trpc.router;

export const ByThread = z.object({ threadId: ThreadId });

/** One of a thread's several repositories, by its folder. */
export const ByRepository = z.object({ repository: z.string().max(4096).optional() });
