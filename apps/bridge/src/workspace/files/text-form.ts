import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import type { TextFile } from "@trestle/protocol/files";
import { LIMITS, MiB } from "@trestle/protocol/limits";
import { diffArrays } from "diff";

const BYTE_ORDER_MARK = "\uFEFF";
// Matching lines takes time by the square of the edits.
const MOST_MATCHED_EDITS = 1000;

export const versionOfBytes = (content: Buffer): string =>
  createHash("sha256").update(content).digest("hex").slice(0, 32);

/** A file's text as the editor has it. `bytes` is the file's size, of which `content` may be only the start. */
export function toTextFile(content: Buffer, bytes: number): TextFile {
  const readOnly =
    bytes > LIMITS.viewedFileBytes
      ? `This file is larger than ${LIMITS.viewedFileBytes / MiB} MB, so only its start is shown and it cannot be edited here.`
      : isUtf8(content)
        ? null
        : "This file is not UTF-8, so it is read-only: saving it would destroy the characters that show as \uFFFD.";
  const text = new TextDecoder().decode(content).replaceAll("\r\n", "\n");
  return { kind: "text", text, version: versionOfBytes(content), readOnly };
}

/** The bytes for edited text, with the byte order mark and the line endings of the file that it replaces. */
export function inFormOf(replaced: Buffer, text: string): Buffer {
  const old = replaced.toString();
  const mark = old.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const endings = old.match(/\r?\n/g) ?? [];
  const usual = endings.filter((each) => each === "\r\n").length > endings.length / 2 ? "\r\n" : "\n";
  const lines = text.split("\n");
  const kept = endings.some((each) => each !== usual)
    ? keptEndings(old.slice(mark.length).split(/\r?\n/), endings, lines)
    : [];
  const last = lines.pop();
  return Buffer.from(mark + lines.map((line, index) => line + (kept[index] ?? usual)).join("") + last);
}

/** In a file with mixed endings, each line keeps its own, and a new line takes that of the one in whose place it is. */
function keptEndings(oldLines: string[], endings: string[], lines: string[]): (string | undefined)[] {
  const kept: (string | undefined)[] = [];
  let [position, replacedFrom] = [0, 0];
  for (const { added, removed, count } of diffArrays(oldLines, lines, {
    maxEditLength: MOST_MATCHED_EDITS,
  }) ?? []) {
    for (let index = 0; index < count && !removed; index++)
      kept.push(endings[added ? Math.min(replacedFrom + index, position - 1) : position + index]);
    if (!added) position += count;
    if (!removed) replacedFrom = position;
  }
  return kept;
}
