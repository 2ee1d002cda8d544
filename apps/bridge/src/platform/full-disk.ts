import { statfs } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import { MiB } from "@trestle/protocol/limits";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { errorCode } from "@trestle/system/files";
import type { Logger } from "./log.ts";

const CODES: unknown[] = ["ENOSPC", "EDQUOT", "SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"];
const RETRY_MS = 500;

export const isDiskFull = (error: unknown): boolean => CODES.includes(errorCode(error));

/** Why writing in a folder has failed. Git does not always say that there was no room. */
export async function causeOf(error: unknown, folder: string): Promise<string> {
  const room = await statfs(folder).catch(() => null);
  const isFull = isDiskFull(error) || (room !== null && room.bavail * room.bsize < MiB);
  return isFull ? "The disk is full. Free some space, then try again." : messageOf(error);
}

/** Any other error is returned as it is. */
export function explainFullDisk<Thrown>(error: Thrown): Thrown | Refusal {
  if (!isDiskFull(error)) return error;
  return new Refusal(
    "PRECONDITION_FAILED",
    "The disk is full, so this was not saved. Free some space on the machine where Trestle runs, then try again.",
  );
}

/** Repeats a write for as long as the disk is full and it is still wanted. */
export async function writeWhenRoom(write: () => void, isWanted: () => boolean): Promise<void> {
  for (; ; await delay(RETRY_MS)) {
    try {
      return write();
    } catch (error) {
      if (!isDiskFull(error) || !isWanted()) throw error;
    }
  }
}

/** Work in the background has no caller to tell. Any other error that nothing catches still ends the bridge. */
export function outlastFullDisk(log: Logger): void {
  process.on("uncaughtException", (error) => {
    log.error({ err: error }, "uncaught error");
    if (isDiskFull(error)) return;
    console.error(error);
    process.exit(1);
  });
}
