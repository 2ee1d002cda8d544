import { connect, type Socket } from "node:net";
import { MiB } from "@trestle/protocol/limits";
import { readLines } from "@trestle/system/lines";
import type { BridgeOrder, Destination, Openings, Policy, PortPair, WardenReport } from "../protocol.ts";

const RETRY_MS = 500;
const MOST_QUESTIONS = 500;

/** A warden's line to the bridge. A question waits while there is no bridge, and is put to the next one. */
export class BridgeLink {
  private socket: Socket | null = null;
  private readonly questions = new Map<number, { to: Destination; answer(allowed: boolean): void }>();
  private asked = 0;
  private ports: PortPair[] = [];

  constructor(
    private readonly bridge: Policy["bridge"],
    private readonly onOpenings: (openings: Openings) => void,
  ) {
    this.connect();
  }

  ask(to: Destination): Promise<boolean> {
    if (this.questions.size >= MOST_QUESTIONS) return Promise.resolve(false);
    return new Promise((answer) => {
      this.questions.set(++this.asked, { to, answer });
      this.send({ type: "ask", id: this.asked, ...to });
    });
  }

  reportRefusal(path: string): void {
    this.send({ type: "refused", path });
  }

  reportListening(ports: PortPair[]): void {
    this.ports = ports;
    this.send({ type: "listening", ports });
  }

  private send(report: WardenReport): void {
    this.socket?.write(`${JSON.stringify(report)}\n`);
  }

  private connect(): void {
    this.socket = connect(this.bridge.socket)
      .on("error", () => {})
      .on("close", () => {
        this.socket = null;
        setTimeout(() => this.connect(), RETRY_MS);
      });
    readLines(this.socket, MiB, (line) => this.receive(JSON.parse(line)));
    this.send({ type: "hello", subject: this.bridge.subject });
    this.reportListening(this.ports);
    for (const [id, { to }] of this.questions) this.send({ type: "ask", id, ...to });
  }

  private receive(order: BridgeOrder): void {
    if (order.type === "open") return void this.onOpenings(order);
    this.questions.get(order.id)?.answer(order.allowed);
    this.questions.delete(order.id);
  }
}
