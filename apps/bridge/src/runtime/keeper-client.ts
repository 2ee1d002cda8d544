import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Answer, KEEPER_VERSION } from "@trestle/keeper/protocol";
import { Refusal } from "@trestle/protocol/refusal";
import type { HomePaths } from "@trestle/system/home";
import { findKeeper, type KeeperConnection, type KeeperName } from "@trestle/system/keeper";
import { secureSocketFolder, socketPath } from "@trestle/system/sockets";
import { installedPath } from "../platform/installation.ts";

interface KeeperListener<Report> {
  report(report: Report): void;
  /** The keeper died. */
  lost(): void;
}

type Input<Call> = Call extends (input: infer Given) => unknown ? Given : never;
type Output<Call> = Call extends (input: never) => infer Result ? Awaited<Result> : never;

const HELD: Record<KeeperName, string> = { keeper: "terminal", "agent-keeper": "agent" };

/** The bridge's line to one of the keepers. */
export class KeeperClient<Calls, Report extends { type: string }> {
  private connection: KeeperConnection | null = null;
  private readonly pending = new Map<number, { resolve(output: never): void; reject(error: Error): void }>();
  private serial = 0;

  constructor(
    private readonly paths: HomePaths,
    private readonly name: KeeperName,
    private readonly listener: KeeperListener<Report>,
  ) {}

  get pid(): number | null {
    return this.connection?.pid ?? null;
  }

  /** Returns whether the keeper is running. */
  async connect(): Promise<boolean> {
    if (this.connection) return true;
    const connection = await findKeeper(this.paths, this.name, (line) => this.receive(line));
    if (!connection) return false;
    if (connection.version !== KEEPER_VERSION) {
      connection.socket.destroy();
      throw new Refusal(
        "PRECONDITION_FAILED",
        `The ${HELD[this.name]}s are held by another version of Trestle (keeper protocol ${connection.version}, not ${KEEPER_VERSION}). They keep running. Go back to that version to reach them, or end them with "trestle stop --all".`,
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

  async connectOrStart(...args: string[]): Promise<void> {
    if (await this.connect()) return;
    const log = join(dirname(this.paths.log), "keeper.log");
    const socket = socketPath(this.paths, this.name);
    secureSocketFolder(socket);
    await startKeeper([installedPath(`apps/keeper/dist/${this.name}.js`), socket, ...args], log);
    if (!(await this.connect()))
      throw new Refusal(
        "PRECONDITION_FAILED",
        `The ${HELD[this.name]} keeper could not start. ${log} says why.`,
      );
  }

  /** A keeper that holds nothing exits when this is called. */
  disconnect(): void {
    this.connection?.socket.destroy();
    this.connection = null;
    for (const { reject } of this.pending.values()) reject(this.gone());
    this.pending.clear();
  }

  call<Name extends keyof Calls>(method: Name, input: Input<Calls[Name]>): Promise<Output<Calls[Name]>> {
    return new Promise((resolve, reject) => {
      if (!this.connection) return reject(this.gone());
      const call = ++this.serial;
      this.pending.set(call, { resolve, reject });
      this.connection.socket.write(`${JSON.stringify({ call, method, input })}\n`);
    });
  }

  /** For a call that matters only while its process lives. */
  tell<Name extends keyof Calls>(method: Name, input: Input<Calls[Name]>): void {
    this.call(method, input).catch(() => {});
  }

  private gone(): Refusal {
    const held = HELD[this.name];
    return new Refusal("CONFLICT", `The ${held} keeper has stopped. Restart the ${held} to go on.`);
  }

  private receive(line: string): void {
    // A keeper that is killed can leave half a line.
    if (!this.connection || this.connection.socket.readableEnded) return;
    const message = JSON.parse(line) as Report | Answer;
    if (isAnswer(message)) {
      const waiter = this.pending.get(message.call);
      this.pending.delete(message.call);
      if (message.error === undefined) waiter?.resolve(message.output as never);
      else waiter?.reject(new Refusal("CONFLICT", message.error));
    } else this.listener.report(message);
  }
}

const isAnswer = (message: { type: string }): message is Answer => message.type === "answer";

/** Settles once it listens, or has failed to. */
function startKeeper(args: string[], log: string): Promise<void> {
  const errors = openSync(log, "a", 0o600);
  // In a session of its own, with nothing of the bridge's, so that whatever ends the bridge passes it by.
  const child = spawn(process.execPath, args, {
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
