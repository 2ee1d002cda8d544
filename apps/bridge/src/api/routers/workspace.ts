import { Recipe, ScriptName } from "@trestle/protocol/workspace";
import { z } from "zod";
import { procedure, router } from "../trpc/trpc.ts";
import { ByThread } from "./threads.ts";
import { openInEditor } from "../../features/editor/editor.ts";

const ofProject = procedure("owner", "environment").input(z.object({ projectId: z.string() }));
const ofThread = procedure("owner", "thread").input(ByThread);
const ofScript = ofThread.input(z.object({ name: ScriptName }));

export const workspaceRouter = router({
  recipe: ofProject.query(({ ctx, input }) => ctx.scripts.recipe(input.projectId)),
  saveRecipe: ofProject
    .input(z.object({ recipe: Recipe }))
    .mutation(({ ctx, input }) => ctx.scripts.save(input.projectId, input.recipe)),
  script: ofScript.query(({ ctx, input }) => ctx.scripts.find(input.threadId, input.name)),
  start: ofScript
    .input(z.object({ consent: z.string().optional() }))
    .mutation(({ ctx, input }) => ctx.scripts.start(input.threadId, input.name, { consent: input.consent })),
  retrySetup: ofThread.mutation(({ ctx, input }) => ctx.scripts.retry(input.threadId)),
  dismissSetup: ofThread.mutation(({ ctx, input }) => ctx.scripts.dismiss(input.threadId)),
  openInEditor: ofThread.mutation(({ ctx, input }) => openInEditor(ctx, input.threadId)),
});
