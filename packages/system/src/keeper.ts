import { existsSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { MiB } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import { z } from "zod";
import { settlesWithin } from "./deadline.ts";
import type { HomePaths } from "./home.ts";
import { readLines } from "./lines.ts";
import { secureSocketFolder, socketPath } from "./sockets.ts";

const ANSWER_DEADLINE_MS = 15_000;
const LONGEST_LINE = 256 * MiB;

/** A keeper's first line. A keeper outlives upgrades, so this shape and "SIGTERM ends it" never change. */
const Greeting = z.object({ version: z.int(), pid: z.int().positive() });
export type Greeting = z.infer<typeof Greeting>;

export interface KeeperConnection extends Greeting {
  socket: Socket;
  closed: Promise<void>;
}

/** The keeper of terminals, and the keeper of agents' pipes. Either can be older than the bridge without the other. */
export type KeeperName = "keeper" | "agent-keeper";

/** Null if no keeper is running. `onLine` is given what follows the greeting. */
export function findKeeper(
  paths: HomePaths,
  name: KeeperName,
  onLine: (line: string) => void = () => {},
): Promise<KeeperConnection | null> {
  return new Promise((resolve, reject) => {
    const path = socketPath(paths, name);
    if (!existsSync(path)) return resolve(null);
    secureSocketFolder(path);
    const socket = connect(path).on("error", () => {});
    const closed = new Promise<void>((done) => socket.once("close", () => done()));
    const giveUp = (): void => {
      const text = `The keeper on ${path} does not answer. End its process, "trestle-${name}", then try again.`;
      reject(new Refusal("PRECONDITION_FAILED", text));
      socket.destroy();
    };
    let greeted = false;
    socket.setTimeout(ANSWER_DEADLINE_MS, giveUp);
    void closed.then(() => resolve(null));
    readLines(socket, LONGEST_LINE, (line) => {
      if (greeted) return onLine(line);
      greeted = true;
      socket.setTimeout(0);
      try {
        resolve({ ...Greeting.parse(JSON.parse(line)), socket, closed });
      } catch {
        giveUp();
      }
    });
  });
}

/** Ends a home's keeper, of whatever version, and all that it holds. Returns whether there was one. */
export async function stopKeeper(paths: HomePaths, name: KeeperName): Promise<boolean> {
  const keeper = await findKeeper(paths, name);
  if (!keeper) return false;
  process.kill(keeper.pid, "SIGTERM");
  if (!(await settlesWithin(keeper.closed, ANSWER_DEADLINE_MS))) process.kill(keeper.pid, "SIGKILL");
  await keeper.closed;
  return true;
}
