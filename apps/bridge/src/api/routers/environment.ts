import { availableParallelism, loadavg } from "node:os";
import type { EnvironmentStatus, MachineLoad } from "@trestle/protocol/environment";
import { Refusal } from "@trestle/protocol/refusal";
import { PROTOCOL } from "@trestle/protocol/versions";
import type { HomePaths } from "@trestle/system/home";
import { z } from "zod";
import type { Address } from "../../platform/address.ts";
import type { Config } from "../../platform/config.ts";
import { VERSION } from "../../platform/installation.ts";
import type { Environment } from "../../records/environment.ts";
import { procedure, router } from "../trpc/trpc.ts";

export const environmentRouter = (
  address: Address,
  config: Config,
  environment: Environment,
  paths: HomePaths,
) =>
  router({
    status: procedure("session", "filtered").query(
      ({ ctx }): EnvironmentStatus => ({
        version: VERSION,
        protocol: PROTOCOL,
        pid: process.pid,
        url: address.url,
        environmentId: environment.id,
        name: environment.name,
        demo: environment.demo,
        session: ctx.session,
      }),
    ),
    load: procedure("owner", "environment").query(
      (): MachineLoad => ({ average: loadavg()[0] ?? 0, cores: availableParallelism() }),
    ),
    doctor: procedure("owner", "environment").query(async () =>
      (await import("../../features/doctor/doctor.ts")).examine(paths),
    ),
    stop: procedure("owner", "environment").mutation(() => {
      // After the answer has gone out.
      setImmediate(environment.leave, "stop");
    }),
    restart: procedure("owner", "environment")
      .input(z.object({ successor: z.string().nullish() }).optional())
      .mutation(({ input }) => {
        if (environment.demo)
          throw new Refusal("BAD_REQUEST", "A demo cannot be restarted, since its home goes with it.");
        // A fault in it would keep the next bridge from starting.
        config.reload();
        setImmediate(environment.leave, "restart", input?.successor);
      }),
  });
