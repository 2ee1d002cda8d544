import type { Stats } from "node:fs";
import { open } from "node:fs/promises";
import { onDisk, type RawPath } from "./raw-paths.ts";
import { blobSizes, type Repository, readBlob, writeBlob } from "./trees.ts";

// A stand-in is a line of text that takes the place of a file in a tree, and changes whenever the file does.

export interface StoodFor {
  bytes: number;
  binary: boolean;
}

// Its length is fixed, so a blob's size is enough to rule out nearly every other file.
const STAND_IN_BYTES = 87;
const STAND_IN = /^[\w ]*Trestle[\w ]*: +(\d+) bytes, changed \S{24}([\n\0])$/;
// Git takes a file for binary if there is a NUL among this many of its first bytes.
const SNIFFED_BYTES = 8000;

export async function writeStandIn(
  repository: Repository,
  folder: string,
  path: RawPath,
  { size, mtime }: Stats,
): Promise<string> {
  const file = await open(onDisk(folder, path)).catch(() => null);
  const start = await file?.read(Buffer.alloc(SNIFFED_BYTES, 1)).finally(() => file.close());
  const facts = `${`${size}`.padStart(15)} bytes, changed ${mtime.toISOString()}`;
  const end = start?.buffer.includes(0) ? "\0" : "\n";
  return writeBlob(repository, Buffer.from(`Left out of this Trestle tree: ${facts}${end}`));
}

/** What each of the blobs that is a stand-in stands for. */
export async function findStandIns(repository: Repository, blobs: string[]): Promise<Map<string, StoodFor>> {
  const sizes = await blobSizes(repository, blobs);
  const found = new Map<string, StoodFor>();
  for (const blob of new Set(blobs.filter((_, index) => sizes[index] === STAND_IN_BYTES))) {
    const [, bytes, end] = STAND_IN.exec((await readBlob(repository, blob)).toString()) ?? [];
    if (bytes) found.set(blob, { bytes: Number(bytes), binary: end === "\0" });
  }
  return found;
}
