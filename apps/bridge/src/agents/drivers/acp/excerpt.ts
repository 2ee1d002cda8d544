import { readFileSync, statSync } from "node:fs";
import { MiB } from "@trestle/protocol/limits";

// Read at once, to keep an agent's updates in order, so only a file that takes no time.
const SEARCHED_BYTES = MiB;

/**
 * Most agents send only the part of a file that they change, and do not say where it is. This counts the lines
 * above it, whether or not the edit has been made yet. Zero if the file does not tell.
 */
export function linesAbove(path: string, before: string, after: string): number {
  const file = withPlainLineEnds(readSmallFile(path));
  // One text often holds the other, so the longer is the better evidence.
  const texts = before.length >= after.length ? [before, after] : [after, before];
  const excerpt = texts.map(withPlainLineEnds).find((text) => text !== "" && file.includes(text));
  if (excerpt === undefined) return 0;
  const start = file.indexOf(excerpt);
  return file.includes(excerpt, start + 1) ? 0 : file.slice(0, start).split("\n").length - 1;
}

function withPlainLineEnds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** Empty for one that is large, or is not there. */
export function readSmallFile(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= SEARCHED_BYTES ? readFileSync(path, "utf8") : "";
  } catch {
    // The edit may have moved or deleted it.
    return "";
  }
}
