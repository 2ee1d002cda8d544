import type { McpServer } from "@trestle/protocol/mcp-server";
import { expandHome } from "@trestle/system/files";
import which from "which";
import type { Launch } from "../../driver.ts";

const pairs = (values: Record<string, string>): object[] =>
  Object.entries(values).map(([name, value]) => ({ name, value }));

/** Trestle's own server and the user's, as ACP lists them, and a sentence on each that this agent cannot have. */
export async function describeServers(
  { mcp, env }: Launch,
  own: McpServer[],
  takesHttp: boolean,
): Promise<{ servers: object[]; warnings: string[] }> {
  const headers = pairs({ Authorization: `Bearer ${mcp.token}` });
  const servers: object[] = takesHttp ? [{ type: "http", name: "trestle", url: mcp.url, headers }] : [];
  const warnings: string[] = [];
  for (const { name, target, secrets } of own) {
    // The protocol asks for a whole path.
    const command =
      "command" in target && (await which(expandHome(target.command), { path: env.PATH, nothrow: true }));
    if ("url" in target && takesHttp)
      servers.push({ type: "http", name, url: target.url, headers: pairs(secrets) });
    else if ("url" in target)
      warnings.push(`This agent cannot reach MCP servers over HTTP, so it goes without "${name}".`);
    else if (command) servers.push({ name, command, args: target.args, env: pairs(secrets) });
    else warnings.push(`The agent goes without the MCP server "${name}", because its program was not found.`);
  }
  return { servers, warnings };
}
