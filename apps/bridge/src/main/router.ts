import { lazy } from "@trpc/server";
import { router } from "../api/trpc/trpc.ts";
import { threadsRouter } from "../api/routers/threads.ts";

/** Building a schema takes time, so a router loads with its first call. Every client begins with the threads. */
export const appRouter = router({
  access: lazy(() => import("../api/routers/access.ts")),
  conversation: lazy(() => import("../api/routers/conversation.ts")),
  environment: lazy(() => import("../api/routers/environment.ts")),
  files: lazy(() => import("../api/routers/files.ts")),
  keybindings: lazy(() => import("../api/routers/keybindings.ts")),
  pluginAgents: lazy(() => import("../api/routers/plugin-agents.ts")),
  plugins: lazy(() => import("../api/routers/plugins.ts")),
  sidecars: lazy(() => import("../api/routers/sidecars.ts")),
  projects: lazy(() => import("../api/routers/projects.ts")),
  providers: lazy(() => import("../api/routers/providers.ts")),
  pulls: lazy(() => import("../api/routers/pulls.ts")),
  review: lazy(() => import("../api/routers/review.ts")),
  search: lazy(() => import("../api/routers/search.ts")),
  tasks: lazy(() => import("../api/routers/tasks.ts")),
  terminals: lazy(() => import("../api/routers/terminals.ts")),
  threads: threadsRouter,
  transcript: lazy(() => import("../api/routers/transcript.ts")),
  usage: lazy(() => import("../api/routers/usage.ts")),
  workspace: lazy(() => import("../api/routers/workspace.ts")),
});

export type AppRouter = typeof appRouter;
