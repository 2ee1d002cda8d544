import type { Route } from "../http/route.ts";
import type { Services } from "../../main/services.ts";
import type { McpEndpoint } from "../mcp/endpoint.ts";

/** Holds the MCP endpoint, which is loaded by its first request because the library is large. */
export class Mcp {
  private endpoint: Promise<McpEndpoint> | undefined;

  open(services: Services): Promise<McpEndpoint> {
    this.endpoint ??= import("../mcp/endpoint.ts").then(({ McpEndpoint }) => new McpEndpoint(services));
    return this.endpoint;
  }
}

export const mcpRoute: Route = {
  method: "ANY",
  path: "/mcp",
  requires: { access: "agent", concerns: "environment" },
  async handle({ request, response, services, session }) {
    await (await services.mcp.open(services)).handle(request, response, session);
  },
};
