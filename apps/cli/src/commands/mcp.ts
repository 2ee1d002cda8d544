import type { McpServerInfo } from "@trestle/protocol/mcp-server";
import type { Command } from "commander";
import { ask, parseVariable, programPath } from "../invocation.ts";
import { table } from "../output.ts";

interface Flags {
  project?: string;
  secret?: Record<string, string>;
}

function describe(servers: McpServerInfo[]): Promise<string> {
  const rows = servers.map(({ name, projectId, target, secretNames }) => [
    name,
    projectId ?? "all",
    "url" in target ? target.url : [target.command, ...target.args].join(" "),
    secretNames.join(", "),
  ]);
  return table(
    ["NAME", "PROJECT", "RUNS", "SECRETS"],
    rows,
    'No MCP servers. Add one with "trestle mcp add".',
  );
}

export function addMcpCommands(program: Command): void {
  const mcp = program
    .command("mcp")
    .description("manage your own MCP servers, which every ACP agent is given");

  mcp
    .command("add <name> <target> [args...]")
    .usage("<name> [options] -- <command or URL> [args...]")
    .description("add a server")
    .option("--project <id>", "for this project alone")
    .option(
      "--secret <NAME=value>",
      "a variable for a command, or a header for a URL; may be repeated",
      parseVariable,
    )
    .action((name: string, first: string, args: string[], { project, secret }: Flags, command: Command) => {
      const target = /^\w+:\/\//.test(first) ? { url: first } : { command: programPath(first), args };
      const server = { name, target, projectId: project ?? null, secrets: secret ?? {} };
      return ask(
        command,
        (api) => api.mcpServers.add.mutate(server),
        () => "Added.",
      );
    });

  mcp
    .command("list")
    .description("list the servers, with the names of their secrets")
    .action((_, command: Command) => ask(command, (api) => api.mcpServers.list.query(), describe));

  mcp
    .command("remove <name>")
    .description("remove a server and its secrets")
    .option("--project <id>", "the one of this project")
    .action((name: string, { project }: Flags, command: Command) =>
      ask(
        command,
        (api) => api.mcpServers.remove.mutate({ name, projectId: project ?? null }),
        () => "Removed.",
      ),
    );
}
