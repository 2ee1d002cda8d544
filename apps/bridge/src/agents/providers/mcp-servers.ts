import { join } from "node:path";
import { McpServer, type McpServerInfo } from "@trestle/protocol/mcp-server";
import { Refusal } from "@trestle/protocol/refusal";
import { Changes } from "@trestle/system/changes";
import type { HomePaths } from "@trestle/system/home";
import { SecretFile } from "../../platform/secret-file.ts";

type Key = Pick<McpServer, "name" | "projectId">;

const isSame = (one: Key, other: Key): boolean =>
  one.name === other.name && one.projectId === other.projectId;

/** The user's own MCP servers, which every ACP agent is given. */
export class McpServers {
  readonly changes = new Changes();
  private readonly file: SecretFile<McpServer[]>;

  constructor(paths: HomePaths) {
    this.file = new SecretFile(join(paths.secrets, "mcp-servers.json"), McpServer.array().default([]));
  }

  list(): McpServerInfo[] {
    return this.file
      .read()
      .map(({ secrets, ...server }) => ({ ...server, secretNames: Object.keys(secrets) }));
  }

  /** A project's own server takes the place of a general one with its name. */
  forProject(projectId: string): McpServer[] {
    const all = this.file.read();
    const scoped = [null, projectId].flatMap((id) => all.filter((server) => server.projectId === id));
    return [...new Map(scoped.map((server) => [server.name, server])).values()];
  }

  add(server: McpServer): void {
    const all = this.file.read();
    if (all.some((other) => isSame(other, server)))
      throw new Refusal(
        "CONFLICT",
        `There is a server named "${server.name}" already. Remove it first, or choose another name.`,
      );
    this.save([...all, server]);
  }

  remove(key: Key): void {
    const all = this.file.read();
    if (!all.some((server) => isSame(server, key)))
      throw new Refusal("NOT_FOUND", `There is no such server "${key.name}".`);
    this.save(all.filter((server) => !isSame(server, key)));
  }

  private save(servers: McpServer[]): void {
    this.file.write(servers);
    this.changes.notify();
  }
}
