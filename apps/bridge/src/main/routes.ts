import type { OpenRoute, Route } from "../api/http/route.ts";
import { attachmentRoutes } from "../api/routes/attachments.ts";
import { frameRoutes } from "../api/routes/frames.ts";
import { mcpRoute } from "../api/routes/mcp.ts";
import { pairRoute } from "../api/routes/pair.ts";
import { pluginRoutes } from "../api/routes/plugins.ts";
import { webhookRoute } from "../api/routes/webhooks.ts";
import type { Services } from "./services.ts";

export function createRoutes(services: Services): (Route | OpenRoute)[] {
  return [
    pairRoute(services.access, services.environment),
    mcpRoute(async () => (await import("./mcp.ts")).createMcpEndpoint(services)),
    ...attachmentRoutes(services.attachments),
    ...frameRoutes,
    ...pluginRoutes(services.plugins),
    webhookRoute(services.config, services.plugins),
  ];
}
