import { execFileSync } from "node:child_process";
import { accessSync, constants, existsSync } from "node:fs";
import { statfs } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { MiB } from "@trestle/protocol/limits";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { errorCode } from "@trestle/system/files";
import type { Logger } from "./log.ts";

const CODES: unknown[] = ["ENOSPC", "EDQUOT", "SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"];
const RETRY_MS = 500;

/** SQLite calls a write past the limit on a file's size an I/O error. */
const isPastFileLimit = (error: unknown): boolean =>
  errorCode(error) === "EFBIG" ||
  (/^SQLITE_IOERR_(WRITE|SHMSIZE|TRUNCATE)/.test(String(errorCode(error))) && hasFileLimit());

const hasFileLimit = (): boolean =>
  execFileSync("/bin/sh", ["-c", "ulimit -f"], { encoding: "utf8" }).trim() !== "unlimited";

/** That limit counts as a full disk. */
export const isDiskFull = (error: unknown): boolean =>
  CODES.includes(errorCode(error)) || isPastFileLimit(error);

export const DISK_IS_FULL = "The disk is full. Free some space, then try again.";

/** Why writing in a folder has failed. Git does not always say that there was no room. */
export async function causeOf(error: unknown, folder: string): Promise<string> {
  const room = await statfs(folder).catch(() => null);
  const isFull = isDiskFull(error) || (room !== null && room.bavail * room.bsize < MiB);
  return isFull ? DISK_IS_FULL : messageOf(error);
}

/** Any other error is returned as it is. */
export function explainFullDisk<Thrown>(error: Thrown): Thrown | Refusal {
  if (!isDiskFull(error)) return error;
  return new Refusal(
    "PRECONDITION_FAILED",
    isPastFileLimit(error)
      ? 'Trestle was started with a limit on the size of files, so this was not saved. Raise it with "ulimit -f", and start Trestle again.'
      : "The disk is full, so this was not saved. Free some space on the machine where Trestle runs, then try again.",
  );
}

/** For a start that has failed. */
export function explainUnwritable(error: unknown, home: string): unknown {
  let folder = home;
  while (!existsSync(folder)) folder = dirname(folder);
  try {
    accessSync(folder, constants.W_OK);
    return explainFullDisk(error);
  } catch (denial) {
    const reason = errorCode(denial) === "EROFS" ? "its disk is read-only" : "you may not write there";
    return new Refusal(
      "FORBIDDEN",
      `Trestle cannot write to ${home}, since ${reason}. Pass --home to use another folder.`,
    );
  }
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
