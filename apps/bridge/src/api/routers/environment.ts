import type { EnvironmentStatus } from "@trestle/protocol/environment";
import { procedure, router } from "../trpc/trpc.ts";
import { VERSION } from "../../platform/installation.ts";

export const environmentRouter = router({
  status: procedure("session", "filtered").query(
    ({ ctx }): EnvironmentStatus => ({
      version: VERSION,
      pid: process.pid,
      url: ctx.address.url,
      environmentId: ctx.environment.id,
      name: ctx.environment.name,
      demo: ctx.environment.demo,
      session: ctx.session,
    }),
  ),
  doctor: procedure("owner", "environment").query(async ({ ctx }) =>
    (await import("../../features/doctor/doctor.ts")).examine(ctx.paths),
  ),
  stop: procedure("owner", "environment").mutation(({ ctx }) => {
    // After the answer has gone out.
    setImmediate(ctx.environment.requestStop);
  }),
});
