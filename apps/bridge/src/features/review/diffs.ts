import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { ChangedFile, Diff, FileChange } from "@trestle/protocol/review";
import type { DiffHunk } from "@trestle/protocol/transcript";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { totalsOf } from "../../workspace/checkpoints/checkpoints.ts";
import { imageType, imageUrl } from "../../workspace/files/images.ts";
import { sharedChanges } from "../../workspace/files/shared-files.ts";
import type { Checkout } from "../../workspace/git/file-index.ts";
import { git } from "../../workspace/git/git.ts";
import {
  blobSizes,
  compareTrees,
  type Entry,
  readBlob,
  SUBMODULE_MODE,
  shownPath,
  type TreeChange,
  writeBlob,
} from "../../workspace/git/trees.ts";

export interface DiffRequest {
  threadId: string;
  /** A checkpoint's number. Without one, the whole thread is compared with its base. */
  turn?: number;
  /** Whether to leave out files that were kept once, and are ignored or gone now. */
  hideIgnored: boolean;
}

const REMEMBERED_DIFFS = 16;
const MODES: Record<string, string> = {
  "100644": "a plain file",
  "100755": "an executable",
  "120000": "a symlink",
};

// The latest comparison for each request. It serves the files of the list that a client was just sent.
const remembered = new Map<string, { trees: string; changes: TreeChange[] }>();
const keyOf = ({ threadId, turn }: DiffRequest): string => `${threadId} ${turn}`;

/** What a thread, or one of its turns, has changed. */
export class Diffs {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
  ) {}

  async read(request: DiffRequest, limit: number): Promise<Diff> {
    const checkout = await this.checkouts.require(request.threadId);
    const changes = await this.visible(await this.compare(request, checkout), request, checkout);
    return { ...totalsOf(changes), files: mostTelling(changes, limit).map(describe) };
  }

  async readFile(request: DiffRequest, path: string, whole: boolean): Promise<FileChange> {
    const checkout = await this.checkouts.require(request.threadId);
    const matching = (changes: TreeChange[] = []): TreeChange[] =>
      changes.filter((change) => shownPath(change.path) === path);
    const known = matching(remembered.get(keyOf(request))?.changes);
    const found = known.length > 0 ? known : matching(await this.compare(request, checkout));
    const [change] = await this.visible(found, request, checkout);
    if (!change) throw new Refusal("NOT_FOUND", `${path} is not among these changes.`);
    return contentOf(checkout.root, change, whole);
  }

  private async compare(request: DiffRequest, checkout: Checkout): Promise<TreeChange[]> {
    const { threadId, turn } = request;
    const { before, after } = turn
      ? this.checkpoints.store.require(threadId, turn)
      : {
          before: await this.checkouts.baseTree(threadId, checkout),
          after: await this.checkouts.withIndexes(checkout, ({ converted }) => converted.read()),
        };
    const trees = `${before} ${after}`;
    const known = remembered.get(keyOf(request));
    const changes =
      known?.trees === trees
        ? known.changes
        : await compareTrees(checkout.root, before, after, "find-renames");
    remembered.delete(keyOf(request));
    remembered.set(keyOf(request), { trees, changes });
    for (const key of [...remembered.keys()].slice(0, -REMEMBERED_DIFFS)) remembered.delete(key);
    return changes;
  }

  private async visible(
    changes: TreeChange[],
    { threadId, turn, hideIgnored }: DiffRequest,
    checkout: Checkout,
  ): Promise<TreeChange[]> {
    if (!hideIgnored) return changes;
    const base = await this.checkouts.baseTree(threadId, checkout);
    const before = turn ? this.checkpoints.store.require(threadId, turn).before : base;
    return sharedChanges(checkout, changes, { base, before });
  }
}

/** When there are too many, it is nearly always a folder of generated files. So new files in crowded folders go first. */
function mostTelling(changes: TreeChange[], limit: number): TreeChange[] {
  if (changes.length <= limit) return changes;
  const topOf = ({ path }: TreeChange): string => path.slice(0, path.indexOf("/") + 1);
  const crowds = new Map<string, number>();
  for (const change of changes) crowds.set(topOf(change), (crowds.get(topOf(change)) ?? 0) + 1);
  const ranked = changes
    .map((change) => ({ change, rank: change.before ? 0 : (crowds.get(topOf(change)) ?? 0) }))
    .sort((a, b) => a.rank - b.rank);
  const kept = new Set(ranked.slice(0, limit).map(({ change }) => change));
  return changes.filter((change) => kept.has(change));
}

function describe({ path, oldPath, before, after, lines }: TreeChange): ChangedFile {
  const kept = path === oldPath ? "modified" : "renamed";
  return {
    path: shownPath(path),
    oldPath: path === oldPath ? null : shownPath(oldPath),
    status: before ? (after ? kept : "deleted") : "added",
    additions: lines?.additions ?? 0,
    deletions: lines?.deletions ?? 0,
    binary: lines === null,
    version: [before?.blob.slice(0, 12), after?.blob.slice(0, 12), after?.mode].join("-"),
  };
}

async function contentOf(
  root: string,
  { path, before, after, lines }: TreeChange,
  whole: boolean,
): Promise<FileChange> {
  if (before?.mode === SUBMODULE_MODE || after?.mode === SUBMODULE_MODE) {
    const note = `A submodule, moved from ${before?.blob.slice(0, 7) ?? "nothing"} to ${after?.blob.slice(0, 7) ?? "nothing"}.`;
    return { kind: "text", hunks: [], omittedLines: 0, note };
  }
  const note =
    before && after && before.mode !== after.mode
      ? `Was ${MODES[before.mode]}, and is now ${MODES[after.mode]}.`
      : null;
  const empty = before && after ? "" : await writeBlob(root, Buffer.alloc(0));
  const blobs = [before?.blob ?? empty, after?.blob ?? empty];
  const [oldSize = 0, newSize = 0] = await blobSizes(root, blobs);
  const sizes = { beforeBytes: before && oldSize, afterBytes: after && newSize };
  const largest = Math.max(oldSize, newSize);
  const type = imageType(path);
  if (type && largest <= LIMITS.imageBytes) {
    const url = async (entry: Entry | null): Promise<string | null> =>
      entry && imageUrl(type, await readBlob(root, entry.blob));
    return { kind: "image", before: await url(before), after: await url(after), note };
  }
  if (!lines) return { kind: "binary", ...sizes, note };
  if (largest > LIMITS.checkpointFileBytes) return { kind: "too-large", ...sizes, note };
  const flags = [
    "--text",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--diff-algorithm=myers",
    "--indent-heuristic",
  ];
  const context = [`--unified=${whole ? LIMITS.diffLines : 3}`, "--inter-hunk-context=0"];
  const patch = parsePatch(await git(root, ["diff", ...flags, ...context, ...blobs, "--"]));
  return { kind: "text", ...patch, note };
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
