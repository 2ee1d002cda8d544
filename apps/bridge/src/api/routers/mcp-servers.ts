import { McpServer } from "@trestle/protocol/mcp-server";
import type { McpServers } from "../../agents/providers/mcp-servers.ts";
import type { Projects } from "../../records/projects/projects.ts";
import { procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "environment");

export const mcpServersRouter = (projects: Projects, servers: McpServers) =>
  router({
    list: owner.query(() => servers.list()),
    watch: owner.subscription(async function* ({ signal }) {
      for await (const _ of servers.changes.follow(signal)) yield servers.list();
    }),
    add: owner.input(McpServer).mutation(({ input }) => {
      if (input.projectId !== null) projects.require(input.projectId);
      servers.add(input);
    }),
    remove: owner
      .input(McpServer.unwrap().pick({ name: true, projectId: true }))
      .mutation(({ input }) => servers.remove(input)),
  });
