import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Config } from "../../platform/config.ts";
import type { OriginsApart } from "../http/origins-apart.ts";

const MOST_PORTS = 50;

/** Where a preview can have no host name of its own, a port of its own makes it another origin. */
export class OwnPorts {
  /** The one that was asked for longest ago comes first. */
  private readonly servers = new Map<string, { server: Server; port: number }>();
  private readonly steps = new KeyedQueue();

  constructor(
    private readonly config: Config,
    private readonly host: string,
    private readonly open: Set<number>,
    private readonly handler: OriginsApart,
  ) {}

  get areConfigured(): boolean {
    return this.config.current.preview_ports.length > 0;
  }

  portFor(label: string): Promise<number> {
    return this.steps.run("", async () => {
      const entry = this.servers.get(label) ?? (await this.listen(label));
      this.servers.delete(label);
      this.servers.set(label, entry);
      return entry.port;
    });
  }

  closeAll(): void {
    for (const label of [...this.servers.keys()]) this.close(label);
  }

  private async listen(label: string): Promise<{ server: Server; port: number }> {
    const allowed = this.config.current.preview_ports;
    const [oldest] = this.servers.keys();
    if (oldest && this.servers.size >= (allowed.length || MOST_PORTS)) this.close(oldest);
    const wanted = allowed.find((port) => !this.open.has(port)) ?? 0;
    const server = createServer((request, response) => this.handler.answer(label, request, response));
    server.on("upgrade", (request, connection, head) =>
      this.handler.upgrade(label, request, connection, head),
    );
    await once(server.listen(wanted, this.host), "listening").catch((error: unknown) => {
      throw new Refusal(
        "CONFLICT",
        `Trestle cannot open a port for the preview (${messageOf(error)}). Check "preview_ports" in config.json.`,
      );
    });
    const { port } = server.address() as AddressInfo;
    this.open.add(port);
    return { server, port };
  }

  private close(label: string): void {
    const entry = this.servers.get(label);
    if (!entry) return;
    entry.server.close();
    entry.server.closeAllConnections();
    this.open.delete(entry.port);
    this.servers.delete(label);
  }
}
