import { pairRoute } from "./access/routes.ts";
import { attachmentRoutes } from "./attachments/routes.ts";
import type { OpenRoute, Route } from "./http/route.ts";
import { mcpRoute } from "./mcp/service.ts";
import { frameRoutes } from "./plugins/frame-routes.ts";
import { pluginRoutes } from "./plugins/routes.ts";

export const ROUTES: readonly (Route | OpenRoute)[] = [
  pairRoute,
  mcpRoute,
  ...attachmentRoutes,
  ...frameRoutes,
  ...pluginRoutes,
];
