import type { Route } from "../http/route.ts";
import type { McpEndpoint } from "../mcp/endpoint.ts";

/** The endpoint is loaded by its first request, because the library is large. */
export function mcpRoute(load: () => Promise<McpEndpoint>): Route {
  let endpoint: Promise<McpEndpoint> | undefined;
  return {
    method: "ANY",
    path: "/mcp",
    requires: { access: "agent", concerns: "environment" },
    async handle({ request, response, session }) {
      endpoint ??= load();
      await (await endpoint).handle(request, response, session);
    },
  };
}
