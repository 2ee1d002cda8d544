import { checkTools } from "../api/mcp/check-tools.ts";
import { McpEndpoint } from "../api/mcp/endpoint.ts";
import { pluginTools } from "../api/mcp/plugin-tools.ts";
import { taskTools } from "../api/mcp/task-tools.ts";
import { threadTools } from "../api/mcp/thread-tools.ts";
import type { Services } from "./services.ts";

export function createMcpEndpoint(services: Services): McpEndpoint {
  const { conversations, lifecycle, projects, providers, threads, transcripts, transcriptViews } = services;
  const builtIns = [
    ...taskTools(services.taskLauncher, projects, services.tasks, threads),
    ...threadTools(conversations, lifecycle, projects, providers, threads, transcripts, transcriptViews),
    ...checkTools(services.checks, threads),
    ...pluginTools(services.plugins, services.programs),
  ];
  return new McpEndpoint(
    builtIns,
    services.access,
    services.plugins,
    services.toolRequests,
    threads,
    services.log,
  );
}
