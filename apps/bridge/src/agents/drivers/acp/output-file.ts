import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { KiB } from "@trestle/protocol/limits";

const SHOWN_BYTES = 16 * KiB;

/** The end of a file that a command writes to. Empty if it is not there. */
export function readEnd(path: string): string {
  try {
    const file = openSync(path, "r");
    const buffer = Buffer.alloc(SHOWN_BYTES);
    const size = readSync(file, buffer, 0, SHOWN_BYTES, Math.max(0, fstatSync(file).size - SHOWN_BYTES));
    closeSync(file);
    return stripVTControlCharacters(buffer.toString("utf8", 0, size));
  } catch {
    return "";
  }
}
