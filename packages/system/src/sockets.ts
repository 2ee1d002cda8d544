import { createHash } from "node:crypto";
import { lstatSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { Refusal } from "@trestle/protocol/refusal";
import type { HomePaths } from "./home.ts";

// A socket's whole path must fit in 103 bytes on macOS.
const LONGEST_FOLDER_BYTES = 80;

export const shortHash = (text: string): string =>
  createHash("sha256").update(text).digest("hex").slice(0, 16);

/** Where a home's Unix socket lies. */
export function socketPath({ root }: HomePaths, name: string): string {
  const inHome = join(root, "sockets");
  const folder =
    Buffer.byteLength(inHome) <= LONGEST_FOLDER_BYTES ? inHome : `/tmp/trestle-${shortHash(root)}`;
  return join(folder, `${name}.sock`);
}

/** Makes a socket's folder, and refuses one that anyone but this user can enter. */
export function secureSocketFolder(socket: string): void {
  const folder = dirname(socket);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { uid, mode } = lstatSync(folder);
  if (uid !== process.getuid?.() || (mode & 0o077) !== 0)
    throw new Refusal("PRECONDITION_FAILED", `Others can reach ${folder}. Remove it, then try again.`);
}
