import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { MiB } from "@trestle/protocol/limits";
import type { BridgeOrder, Destination, PortPair, WardenReport } from "@trestle/sandbox/protocol";
import { Changes } from "@trestle/system/changes";
import type { HomePaths } from "@trestle/system/home";
import { readLines } from "@trestle/system/lines";
import { secureSocketFolder, socketPath } from "@trestle/system/sockets";
import type { Logger } from "../../platform/log.ts";

/** The program that stands outside one running sandbox. */
export interface Warden {
  /** A thread's id, or a plugin's after "plugin:". */
  subject: string;
  /** The servers in its sandbox. */
  listening: PortPair[];
  order(order: BridgeOrder): void;
}

export interface HostQuestion extends Destination {
  warden: Warden;
  answer(allowed: boolean): void;
}

/** Hears from the wardens, which may have been started by an earlier bridge. No sandbox can reach its socket. */
export class Wardens {
  /** Carries the subject of one that has come or gone, or whose servers have. */
  readonly changes = new Changes<string>();
  readonly gone = new Changes<Warden>();
  readonly questions = new Changes<HostQuestion>();
  readonly refusals = new Changes<{ subject: string; path: string }>();
  private readonly connected = new Map<Socket, Warden>();
  private server: Server | undefined;
  private listening: Promise<string> | undefined;

  constructor(
    private readonly paths: HomePaths,
    private readonly log: Logger,
  ) {}

  /** Resolves with its socket's path, which is the same after a restart. */
  listen(): Promise<string> {
    this.listening ??= this.open().catch((error: unknown) => {
      this.listening = undefined;
      throw error;
    });
    return this.listening;
  }

  of(subject: string): Warden[] {
    return [...this.connected.values()].filter((warden) => warden.subject === subject);
  }

  close(): void {
    const sockets = [...this.connected.keys()];
    // Their sandboxes go on, so nobody is told that they have gone.
    this.connected.clear();
    this.server?.close();
    for (const socket of sockets) socket.destroy();
  }

  private async open(): Promise<string> {
    const path = socketPath(this.paths, "wardens");
    secureSocketFolder(path);
    rmSync(path, { force: true });
    this.server = createServer((socket) => this.accept(socket));
    await once(this.server.listen(path), "listening");
    return path;
  }

  private accept(socket: Socket): void {
    const warden: Warden = {
      subject: "",
      listening: [],
      order: (order) => void socket.write(`${JSON.stringify(order)}\n`),
    };
    const guarded = (work: () => void): void => {
      try {
        work();
      } catch (error) {
        this.log.warn({ err: error, subject: warden.subject }, "could not act on a warden's report");
      }
    };
    this.connected.set(socket, warden);
    socket.on("error", () => {});
    socket.on("close", () => {
      if (!this.connected.delete(socket)) return;
      guarded(() => this.gone.notify(warden));
      guarded(() => this.changes.notify(warden.subject));
    });
    readLines(socket, MiB, (line) => guarded(() => this.receive(warden, JSON.parse(line))));
  }

  private receive(warden: Warden, report: WardenReport): void {
    if (report.type === "hello") warden.subject = report.subject;
    else if (report.type === "refused") this.refusals.notify({ subject: warden.subject, path: report.path });
    else if (report.type === "ask") {
      const { id, host, port } = report;
      this.questions.notify({
        warden,
        host,
        port,
        answer: (allowed) => warden.order({ type: "answer", id, allowed }),
      });
    } else {
      warden.listening = report.ports;
      this.changes.notify(warden.subject);
    }
  }
}
