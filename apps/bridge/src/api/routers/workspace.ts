import { Recipe, ScriptName, TerminalScript } from "@trestle/protocol/workspace";
import { z } from "zod";
import type { Editor } from "../../features/editor/editor.ts";
import type { ProjectScripts } from "../../features/setup/scripts.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const ofProject = procedure("owner", "environment").input(z.object({ projectId: z.string() }));
const ofThread = procedure("owner", "thread").input(ByThread);

export const workspaceRouter = (editor: Editor, scripts: ProjectScripts) =>
  router({
    recipe: ofProject.query(({ input }) => scripts.recipe(input.projectId)),
    saveRecipe: ofProject
      .input(z.object({ recipe: Recipe }))
      .mutation(({ input }) => scripts.save(input.projectId, input.recipe)),
    script: ofThread
      .input(z.object({ name: ScriptName }))
      .query(({ input }) => scripts.find(input.threadId, input.name)),
    allow: ofThread
      .input(z.object({ name: ScriptName, consent: z.string() }))
      .mutation(({ input }) => scripts.requireAllowed(input.threadId, input.name, input.consent)),
    start: ofThread
      .input(z.object({ name: TerminalScript, consent: z.string().optional() }))
      .mutation(({ input }) => scripts.start(input.threadId, input.name, { consent: input.consent })),
    retrySetup: ofThread.mutation(({ input }) => scripts.retry(input.threadId)),
    dismissSetup: ofThread.mutation(({ input }) => scripts.dismiss(input.threadId)),
    openInEditor: ofThread.mutation(({ input }) => editor.open(input.threadId)),
  });
