import { Grants } from "@trestle/protocol/sandbox";
import { z } from "zod";
import type { ProjectGranting } from "../../features/setup/grants.ts";
import type { Sandboxes } from "../../runtime/sandbox/sandboxes.ts";
import { procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "environment");
const ofProject = owner.input(z.object({ projectId: z.string() }));

export const sandboxRouter = (granting: ProjectGranting, sandboxes: Sandboxes) =>
  router({
    /** Why this machine can make no sandbox, with the fix. */
    problem: owner.query(() => sandboxes.problem()),
    grants: ofProject.query(({ input }) => granting.read(input.projectId)),
    saveGrants: ofProject
      .input(z.object({ grants: Grants, replacing: Grants.optional() }))
      .mutation(({ input }) => granting.save(input.projectId, input.grants, input.replacing)),
  });
