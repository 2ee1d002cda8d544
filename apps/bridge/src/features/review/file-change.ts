import { isUtf8 } from "node:buffer";
import { LIMITS } from "@trestle/protocol/limits";
import type { DiffLook, FileChange } from "@trestle/protocol/review";
import type { DiffHunk } from "@trestle/protocol/transcript";
import type { ShownChange } from "../../workspace/checkpoints/shown-changes.ts";
import { imageType, imageUrl } from "../../workspace/files/images.ts";
import { emptyBlob, patchOf } from "../../workspace/git/hunks.ts";
import { isDivisible } from "../../workspace/git/parts.ts";
import {
  blobSizes,
  type Entry,
  type Repository,
  readBlob,
  SUBMODULE_MODE,
} from "../../workspace/git/trees.ts";

const MODES: Record<string, string> = {
  "100644": "a plain file",
  "100755": "an executable",
  "120000": "a symlink",
};

/** One file's change, as it is drawn. */
export async function readChange(
  repository: Repository,
  change: ShownChange,
  { whole, ignoreWhitespace }: DiffLook,
): Promise<FileChange> {
  const { path, before, after, lines, unread } = change;
  if (before?.mode === SUBMODULE_MODE || after?.mode === SUBMODULE_MODE) {
    const note = `A submodule, moved from ${before?.blob.slice(0, 7) ?? "nothing"} to ${after?.blob.slice(0, 7) ?? "nothing"}.`;
    return { kind: "text", hunks: [], omittedLines: 0, divisible: false, lineCount: null, note };
  }
  const note =
    before && after && before.mode !== after.mode
      ? `Was ${MODES[before.mode]}, and is now ${MODES[after.mode]}.`
      : null;
  const empty = before && after ? "" : await emptyBlob(repository);
  const blobs = [before?.blob ?? empty, after?.blob ?? empty];
  const [oldSize = 0, newSize = 0] = await blobSizes(repository, blobs);
  const sizes = {
    beforeBytes: before && (unread?.before ?? oldSize),
    afterBytes: after && (unread?.after ?? newSize),
  };
  const largest = Math.max(oldSize, newSize);
  const type = imageType(path);
  if (type && !unread && largest <= LIMITS.imageBytes) {
    const url = async (entry: Entry | null): Promise<string | null> =>
      entry && imageUrl(type, await readBlob(repository, entry.blob));
    return { kind: "image", before: await url(before), after: await url(after), note };
  }
  if (!lines) return { kind: "binary", ...sizes, note };
  if (unread || largest > LIMITS.checkpointFileBytes) return { kind: "too-large", ...sizes, note };

  const contents = await Promise.all(blobs.map((blob) => readBlob(repository, blob)));
  const [was, is] = contents.map(lineEndingsOf);
  const endings =
    was && is && was !== is && `Line endings changed from ${was} to ${is}, which is not shown below.`;
  const encoding =
    !contents.every(isUtf8) &&
    "This file is not UTF-8, so some characters show as \uFFFD and may differ unseen.";
  const flags = [
    ...(whole ? [`--unified=${LIMITS.diffLines}`] : []),
    ...(endings ? ["--ignore-cr-at-eol"] : []),
    ...(ignoreWhitespace ? ["--ignore-all-space"] : []),
  ];
  const patch = parsePatch(
    Buffer.from(await patchOf(repository, blobs, ...flags), "latin1")
      .toString()
      .replace(/\n$/, ""),
  );
  const onlyEndings =
    endings && patch.hunks.length === 0 && `Only its line endings changed, from ${was} to ${is}.`;
  const onlyWhitespace =
    ignoreWhitespace && patch.hunks.length === 0 && blobs[0] !== blobs[1] && "Only whitespace changed.";
  const hasContext = newSize <= LIMITS.viewedFileBytes && patch.omittedLines === 0;
  return {
    kind: "text",
    ...patch,
    lineCount: hasContext && contents[1] ? linesIn(contents[1]).length : null,
    divisible: isDivisible(change) && flags.length === 0 && patch.omittedLines === 0,
    note: [note, onlyWhitespace || onlyEndings || endings, encoding].filter(Boolean).join(" ") || null,
  };
}

/** The lines of a change's new side, from which the context around its hunks is drawn. */
export async function readNewSide(repository: Repository, { after }: ShownChange): Promise<string[]> {
  if (!after || after.mode === SUBMODULE_MODE) return [];
  const [size = 0] = await blobSizes(repository, [after.blob]);
  return size <= LIMITS.viewedFileBytes ? linesIn(await readBlob(repository, after.blob)) : [];
}

const linesIn = (content: Buffer): string[] =>
  content.length === 0 ? [] : content.toString().replace(/\n$/, "").split("\n");

function lineEndingsOf(content: Buffer): string | null {
  const text = content.toString("latin1");
  const [crlf, lf] = [text.includes("\r\n"), /(?<!\r)\n/.test(text)];
  if (crlf) return lf ? "mixed" : "CRLF";
  return lf ? "LF" : null;
}

function parsePatch(patch: string): { hunks: DiffHunk[]; omittedLines: number } {
  const hunks: DiffHunk[] = [];
  const room: { lines: number; characters: number } = {
    lines: LIMITS.diffLines,
    characters: LIMITS.viewedFileBytes,
  };
  let omittedLines = 0;
  for (const line of patch.split("\n")) {
    const full = room.lines <= 0 || room.characters <= 0;
    const header = line.startsWith("@") && /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (header && !full) hunks.push({ oldStart: Number(header[1]), newStart: Number(header[2]), lines: [] });
    if (header || hunks.length === 0) continue;
    if (full) omittedLines++;
    else {
      const kept = line.slice(0, room.characters + 1);
      hunks.at(-1)?.lines.push(kept);
      room.lines--;
      room.characters -= kept.length;
    }
  }
  return { hunks, omittedLines };
}
