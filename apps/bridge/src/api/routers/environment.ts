import type { EnvironmentStatus } from "@trestle/protocol/environment";
import type { HomePaths } from "@trestle/system/home";
import type { Address } from "../../platform/address.ts";
import { VERSION } from "../../platform/installation.ts";
import type { Environment } from "../../records/environment.ts";
import { procedure, router } from "../trpc/trpc.ts";

export const environmentRouter = (address: Address, environment: Environment, paths: HomePaths) =>
  router({
    status: procedure("session", "filtered").query(
      ({ ctx }): EnvironmentStatus => ({
        version: VERSION,
        pid: process.pid,
        url: address.url,
        environmentId: environment.id,
        name: environment.name,
        demo: environment.demo,
        session: ctx.session,
      }),
    ),
    doctor: procedure("owner", "environment").query(async () =>
      (await import("../../features/doctor/doctor.ts")).examine(paths),
    ),
    stop: procedure("owner", "environment").mutation(() => {
      // After the answer has gone out.
      setImmediate(environment.requestStop);
    }),
  });
