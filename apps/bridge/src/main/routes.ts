import type { AnyRoute } from "../api/http/route.ts";
import { attachmentRoutes } from "../api/routes/attachments.ts";
import { frameRoutes } from "../api/routes/frames.ts";
import { mcpRoute } from "../api/routes/mcp.ts";
import { pairRoute } from "../api/routes/pair.ts";
import { parcelRoutes } from "../api/routes/parcels.ts";
import { pluginRoutes } from "../api/routes/plugins.ts";
import { previewPortRoute } from "../api/routes/preview-ports.ts";
import { tunnelRoutes } from "../api/routes/tunnels.ts";
import { webhookRoute } from "../api/routes/webhooks.ts";
import type { Services } from "./services.ts";

export function createRoutes(services: Services): AnyRoute[] {
  return [
    pairRoute(services.access, services.environment),
    mcpRoute(async () => (await import("./mcp.ts")).createMcpEndpoint(services)),
    ...attachmentRoutes(services.attachments),
    ...frameRoutes,
    ...pluginRoutes(services.plugins),
    ...parcelRoutes(services.parcels),
    previewPortRoute(async () => (await services.previews()).previews),
    ...tunnelRoutes(services.tunnels),
    webhookRoute(services.config, services.plugins),
  ];
}
