import type { Server, Socket } from "node:net";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import { listeningSockets } from "@trestle/system/loopback";
import type { FromInside } from "../protocol.ts";
import { listen } from "../relay.ts";

const LOOK_EVERY_MS = 400;
/** The library's own, for its proxy. */
const PROXY_PORTS = [1080, 3128];

const tell = (message: FromInside, socket?: Socket): void =>
  void process.send?.(message, socket, undefined, (error) => error && socket?.destroy());

/** The sandbox's end of the connections into and out of it. */
export class InnerPorts {
  private readonly relays = new Map<number, Server[]>();
  private readonly steps = new KeyedQueue();
  private told = "";

  /** Makes these ports lead out, but for those that a program in here has taken. */
  open(ports: number[]): Promise<void> {
    return this.steps.run("", async () => {
      for (const [port, servers] of this.relays) {
        if (ports.includes(port)) continue;
        for (const server of servers) server.close();
        this.relays.delete(port);
      }
      const taken = await this.listening();
      for (const port of new Set(ports.filter((each) => !taken.includes(each)))) {
        const hosts = ["127.0.0.1", "::1"];
        const opened = await Promise.all(
          hosts.map((host) => listen(port, host, (socket) => tell({ type: "connection", port }, socket))),
        );
        this.relays.set(
          port,
          opened.flatMap((each) => each?.server ?? []),
        );
      }
    });
  }

  /** Tells the warden of the servers that start and stop in here. */
  watch(): void {
    const look = async (): Promise<void> => {
      const ports = (await this.listening()).filter(
        (port) => !this.relays.has(port) && !PROXY_PORTS.includes(port),
      );
      if (ports.join() !== this.told) tell({ type: "listening", ports });
      this.told = ports.join();
    };
    setInterval(() => this.steps.run("", look), LOOK_EVERY_MS);
  }

  private async listening(): Promise<number[]> {
    return [...new Set((await listeningSockets()).values())].sort((a, b) => a - b);
  }
}
