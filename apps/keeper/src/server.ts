import { existsSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { MiB } from "@trestle/protocol/limits";
import { messageOf } from "@trestle/protocol/refusal";
import { readLines } from "@trestle/system/lines";
import { KEEPER_VERSION, type Request } from "./protocol.ts";

const CHECK_EVERY_MS = 10_000;
// A prompt with the most and the largest attachments fits.
const LONGEST_REQUEST = 320 * MiB;

/** Holds processes, and answers whichever bridge is connected. */
export interface Keeper {
  readonly isEmpty: boolean;
  /** The calls that this bridge can make. */
  serve(bridge: Socket): object;
  endAll(): Promise<void>;
}

export function send(socket: Socket, message: object): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

/** Makes this process a keeper, which exits once it holds nothing and no bridge is connected. */
export function listen(keeper: Keeper, path: string, title: string): void {
  let bridges = 0;
  const server = createServer((socket) => {
    const calls = keeper.serve(socket);
    bridges++;
    socket.on("error", () => {});
    socket.on("close", () => {
      bridges--;
      leaveIfUnneeded();
    });
    send(socket, { version: KEEPER_VERSION, pid: process.pid });
    // A bridge that is killed can leave half a line.
    readLines(socket, LONGEST_REQUEST, (line) => answer(socket, calls, line).catch(() => socket.destroy()));
  });
  const leave = (): void => {
    server.close();
    process.exit();
  };
  const leaveIfUnneeded = (): void => void (bridges === 0 && keeper.isEmpty && leave());
  const stop = (): void => void keeper.endAll().finally(leave);

  process.title = title;
  process.on("SIGTERM", stop);
  // A fault with one process must not end all the others.
  process.on("uncaughtException", (error) => console.error(new Date().toISOString(), error));
  // Without its socket, as when the home is deleted, nobody can ever reach the processes again.
  setInterval(() => (existsSync(path) ? leaveIfUnneeded() : stop()), CHECK_EVERY_MS);

  rmSync(path, { force: true });
  server.on("error", (error) => {
    console.error(error);
    process.exit(1);
  });
  server.listen(path, () => process.stdout.write("ready\n"));
}

async function answer(socket: Socket, calls: object, line: string): Promise<void> {
  const { call, method, input } = JSON.parse(line) as Request;
  try {
    send(socket, { type: "answer", call, output: await Reflect.get(calls, method)(input) });
  } catch (error) {
    send(socket, { type: "answer", call, error: messageOf(error) });
  }
}
