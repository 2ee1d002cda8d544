import type { ChildProcess } from "node:child_process";
import { Socket } from "node:net";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import * as z from "zod/mini";
import type { FromInside, PortPair, ToInside } from "../protocol.ts";
import { joinToPort, listen } from "../relay.ts";

const MOST_PORTS = 20;

const Port = z.int().check(z.minimum(1), z.maximum(65_535));

/** Anything in the sandbox may have written it. */
const Message: z.ZodMiniType<FromInside> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("listening"), ports: z.array(Port) }),
  z.object({ type: z.literal("connection"), port: Port }),
]);

/** The machine's end of the connections into and out of a sandbox. */
export class OuterPorts {
  private readonly published = new Map<number, NonNullable<Awaited<ReturnType<typeof listen>>>>();
  private readonly steps = new KeyedQueue();

  constructor(
    private readonly inside: ChildProcess,
    private readonly ownPorts: number[],
    private reachable: PortPair[],
    private readonly onPublished: (ports: PortPair[]) => void,
  ) {
    inside.on("message", (data, socket) => {
      const message = Message.safeParse(data).data;
      if (message?.type === "listening") void this.steps.run("", () => this.publish(message.ports));
      if (socket instanceof Socket) this.letOut(socket, message?.type === "connection" ? message.port : 0);
    });
  }

  tell(message: ToInside, socket?: Socket): void {
    this.inside.send(message, socket, (error) => error && socket?.destroy());
  }

  open(reachable: PortPair[]): void {
    this.reachable = reachable;
    this.tell({ type: "ports", ports: reachable.map(({ inside }) => inside) });
  }

  private letOut(socket: Socket, port: number): void {
    const pair = this.reachable.find(({ inside }) => inside === port);
    if (pair) joinToPort(socket, pair.outside);
    else socket.destroy();
  }

  /** Any port but its own gets another number, or it could pose as a server of the user's that is not running. */
  private async publish(listening: number[]): Promise<void> {
    const ports = listening.slice(0, MOST_PORTS);
    for (const [port, { server }] of this.published) {
      if (ports.includes(port)) continue;
      server.close();
      this.published.delete(port);
    }
    for (const port of ports) {
      if (this.published.has(port)) continue;
      const openAs = (outside: number): ReturnType<typeof listen> =>
        listen(outside, "127.0.0.1", (socket) => this.tell({ type: "connection", port }, socket));
      const opened = (this.ownPorts.includes(port) ? await openAs(port) : null) ?? (await openAs(0));
      if (opened) this.published.set(port, opened);
    }
    this.onPublished([...this.published].map(([inside, { port: outside }]) => ({ inside, outside })));
  }
}
