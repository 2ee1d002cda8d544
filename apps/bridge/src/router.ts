import { lazy } from "@trpc/server";
import { router } from "./api/trpc.ts";
import { threadsRouter } from "./threads/router.ts";

/** Building a schema takes time, so a router loads with its first call. Every client begins with the threads. */
export const appRouter = router({
  access: lazy(() => import("./access/router.ts")),
  conversation: lazy(() => import("./conversation/router.ts")),
  environment: lazy(() => import("./environment/router.ts")),
  files: lazy(() => import("./files/router.ts")),
  keybindings: lazy(() => import("./keybindings/router.ts")),
  pluginAgents: lazy(() => import("./plugin-agents/router.ts")),
  plugins: lazy(() => import("./plugins/router.ts")),
  sidecars: lazy(() => import("./plugins/sidecar-router.ts")),
  projects: lazy(() => import("./projects/router.ts")),
  providers: lazy(() => import("./providers/router.ts")),
  pulls: lazy(() => import("./github/router.ts")),
  review: lazy(() => import("./review/router.ts")),
  search: lazy(() => import("./search/router.ts")),
  tasks: lazy(() => import("./tasks/router.ts")),
  terminals: lazy(() => import("./terminals/router.ts")),
  threads: threadsRouter,
  transcript: lazy(() => import("./transcript/router.ts")),
  usage: lazy(() => import("./usage/router.ts")),
  workspace: lazy(() => import("./workspace/router.ts")),
});

export type AppRouter = typeof appRouter;
