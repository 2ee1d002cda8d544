import { Refusal } from "@trestle/protocol/refusal";
import { errorCode } from "@trestle/system/files";
import type { HomePaths } from "@trestle/system/home";
import { makeSyncedFolder } from "@trestle/system/synced-files";
import { openSqlite } from "./sqlite.ts";

/**
 * Holds a home for this process, and returns the release. The lock is SQLite's, and so the kernel's: it ends
 * with the process, however that ends, and can never go stale.
 */
export function lockHome(paths: HomePaths): () => void {
  makeSyncedFolder(paths.root, 0o700);
  const lock = openSqlite(paths.lock, { timeout: 500 });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    if (errorCode(error) !== "SQLITE_BUSY") throw error;
    throw new Refusal(
      "CONFLICT",
      `Trestle is already running on ${paths.root}. Run "trestle pair" for a link to it, "trestle stop" to end it, or pass --home to start a separate one.`,
    );
  }
  return () => lock.close();
}
