import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "@trestle/system/files";
import { secureSocketFolder } from "@trestle/system/sockets";
import { RUN_FOLDERS } from "../protocol.ts";

/** A folder that lasts as long as this warden. It also clears those of wardens that were killed. */
export function makeRunFolder(): string {
  const own = join(RUN_FOLDERS, String(process.pid));
  const remove = (folder: string): void => rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
  secureSocketFolder(own);
  for (const name of readdirSync(RUN_FOLDERS)) if (isGone(Number(name))) remove(join(RUN_FOLDERS, name));
  remove(own);
  mkdirSync(own);
  process.on("exit", () => remove(own));
  return own;
}

function isGone(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}
