import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  type Input,
  KEEPER_VERSION,
  type KeeperMessage,
  type Method,
  type Output,
  type Report,
} from "@trestle/keeper/protocol";
import { Refusal } from "@trestle/protocol/refusal";
import type { TerminalEvent } from "@trestle/protocol/terminal";
import type { HomePaths } from "@trestle/system/home";
import { findKeeper, type KeeperConnection, keeperSocket } from "@trestle/system/keeper";
import { secureSocketFolder } from "@trestle/system/sockets";
import { installedPath } from "../../platform/installation.ts";

interface KeeperListener {
  report(report: Report): void;
  /** The keeper died. */
  lost(): void;
}

const gone = (): Refusal =>
  new Refusal("CONFLICT", "The terminal keeper has stopped. Restart the terminal to go on.");

/** The bridge's line to the keeper. */
export class KeeperClient {
  private connection: KeeperConnection | null = null;
  private readonly pending = new Map<number, { resolve(output: never): void; reject(error: Error): void }>();
  private readonly viewers = new Map<number, (event: TerminalEvent) => void>();
  private serial = 0;

  constructor(
    private readonly paths: HomePaths,
    private readonly listener: KeeperListener,
  ) {}

  get pid(): number | null {
    return this.connection?.pid ?? null;
  }

  /** Returns whether a keeper is running. */
  async connect(): Promise<boolean> {
    if (this.connection) return true;
    const connection = await findKeeper(this.paths, (line) => this.receive(line));
    if (!connection) return false;
    if (connection.version !== KEEPER_VERSION) {
      connection.socket.destroy();
      throw new Refusal(
        "PRECONDITION_FAILED",
        `The terminals are held by another version of Trestle (keeper protocol ${connection.version}, not ${KEEPER_VERSION}). They keep running. Go back to that version to reach them, or end them with "trestle stop --all".`,
      );
    }
    this.connection = connection;
    void connection.closed.then(() => {
      if (this.connection !== connection) return;
      this.disconnect();
      this.listener.lost();
    });
    return true;
  }

  async connectOrStart(): Promise<void> {
    if (await this.connect()) return;
    const log = join(dirname(this.paths.log), "keeper.log");
    await startKeeper(keeperSocket(this.paths), log);
    if (!(await this.connect()))
      throw new Refusal("PRECONDITION_FAILED", `The terminal keeper could not start. ${log} says why.`);
  }

  /** A keeper that holds no terminal exits when this is called. */
  disconnect(): void {
    this.connection?.socket.destroy();
    this.connection = null;
    for (const { reject } of this.pending.values()) reject(gone());
    this.pending.clear();
  }

  call<Name extends Method>(method: Name, input: Input<Name>): Promise<Output<Name>> {
    return new Promise((resolve, reject) => {
      if (!this.connection) return reject(gone());
      const call = ++this.serial;
      this.pending.set(call, { resolve, reject });
      this.connection.socket.write(`${JSON.stringify({ call, method, input })}\n`);
    });
  }

  /** For a call that matters only while the terminal lives. */
  tell<Name extends Method>(method: Name, input: Input<Name>): void {
    this.call(method, input).catch(() => {});
  }

  /** Returns the way to stop watching. */
  watch(id: string, onEvent: (event: TerminalEvent) => void): () => void {
    const viewer = ++this.serial;
    this.viewers.set(viewer, onEvent);
    this.tell("attach", { id, viewer });
    return () => {
      if (this.viewers.delete(viewer)) this.tell("detach", { id, viewer });
    };
  }

  private receive(line: string): void {
    // A keeper that is killed can leave half a line.
    if (!this.connection || this.connection.socket.readableEnded) return;
    const message = JSON.parse(line) as KeeperMessage;
    if (message.type === "view") this.viewers.get(message.viewer)?.(message.event);
    else if (message.type !== "answer") this.listener.report(message);
    else {
      const waiter = this.pending.get(message.call);
      this.pending.delete(message.call);
      if (message.error === undefined) waiter?.resolve(message.output as never);
      else waiter?.reject(new Refusal("CONFLICT", message.error));
    }
  }
}

/** Settles once it listens, or has failed to. */
function startKeeper(socket: string, log: string): Promise<void> {
  secureSocketFolder(socket);
  const errors = openSync(log, "a", 0o600);
  // In a session of its own, with nothing of the bridge's, so that whatever ends the bridge passes it by.
  const child = spawn(process.execPath, [installedPath("apps/keeper/dist/keeper.js"), socket], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["ignore", "pipe", errors],
  });
  closeSync(errors);
  child.unref();
  return new Promise<void>((resolve, reject) => {
    child.once("error", reject).once("exit", () => resolve());
    child.stdout?.once("data", () => resolve());
  }).finally(() => child.stdout?.destroy());
}
