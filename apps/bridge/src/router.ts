import { accessRouter } from "./access/router.ts";
import { router } from "./api/trpc.ts";
import { conversationRouter } from "./conversation/router.ts";
import { environmentRouter } from "./environment/router.ts";
import { filesRouter } from "./files/router.ts";
import { pullsRouter } from "./github/router.ts";
import { keybindingsRouter } from "./keybindings/router.ts";
import { pluginAgentsRouter } from "./plugin-agents/router.ts";
import { pluginsRouter } from "./plugins/router.ts";
import { sidecarsRouter } from "./plugins/sidecar-router.ts";
import { projectsRouter } from "./projects/router.ts";
import { providersRouter } from "./providers/router.ts";
import { reviewRouter } from "./review/router.ts";
import { searchRouter } from "./search/router.ts";
import { tasksRouter } from "./tasks/router.ts";
import { terminalsRouter } from "./terminals/router.ts";
import { threadsRouter } from "./threads/router.ts";
import { transcriptRouter } from "./transcript/router.ts";
import { usageRouter } from "./usage/router.ts";
import { workspaceRouter } from "./workspace/router.ts";

export const appRouter = router({
  access: accessRouter,
  conversation: conversationRouter,
  environment: environmentRouter,
  files: filesRouter,
  keybindings: keybindingsRouter,
  pluginAgents: pluginAgentsRouter,
  plugins: pluginsRouter,
  sidecars: sidecarsRouter,
  projects: projectsRouter,
  providers: providersRouter,
  pulls: pullsRouter,
  review: reviewRouter,
  search: searchRouter,
  tasks: tasksRouter,
  terminals: terminalsRouter,
  threads: threadsRouter,
  transcript: transcriptRouter,
  usage: usageRouter,
  workspace: workspaceRouter,
});

export type AppRouter = typeof appRouter;
