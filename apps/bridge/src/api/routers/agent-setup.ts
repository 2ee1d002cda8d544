import { InstallSource } from "@trestle/protocol/agent-setup";
import { z } from "zod";
import type { AgentInstalls } from "../../features/agent-setup/installs.ts";
import type { SignIns } from "../../features/agent-setup/sign-ins.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "environment");
const ofSource = owner.input(z.object({ source: InstallSource }));
const ofThread = procedure("owner", "thread").input(ByThread);

export const agentSetupRouter = (installs: AgentInstalls, signIns: SignIns) =>
  router({
    registry: owner.query(() => installs.registry()),
    plan: ofSource.query(({ input }) => installs.plan(input.source)),
    install: ofSource
      .input(z.object({ consent: z.string() }))
      .mutation(({ input }) => installs.install(input.source, input.consent)),
    watchInstalls: owner.subscription(async function* ({ signal }) {
      for await (const _ of installs.changes.follow(signal)) yield Object.fromEntries(installs.progress);
    }),
    signInMethods: ofThread.query(({ input }) => signIns.methods(input.threadId)),
    signIn: ofThread
      .input(z.object({ methodId: z.string(), key: z.string().trim().min(1).max(10_000).optional() }))
      .mutation(({ input }) => signIns.signIn(input.threadId, input.methodId, input.key)),
    cancelSignIn: ofThread.mutation(({ input }) => signIns.cancel(input.threadId)),
    watchSignIn: ofThread.subscription(async function* ({ input: { threadId }, signal }) {
      for await (const _ of signIns.changes.follow(signal, threadId)) yield signIns.pageFor(threadId);
    }),
  });
