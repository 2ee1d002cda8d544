import { pairRoute } from "../api/routes/pair.ts";
import { attachmentRoutes } from "../api/routes/attachments.ts";
import type { OpenRoute, Route } from "../api/http/route.ts";
import { mcpRoute } from "../api/routes/mcp.ts";
import { frameRoutes } from "../api/routes/frames.ts";
import { pluginRoutes } from "../api/routes/plugins.ts";

export const ROUTES: readonly (Route | OpenRoute)[] = [
  pairRoute,
  mcpRoute,
  ...attachmentRoutes,
  ...frameRoutes,
  ...pluginRoutes,
];
