import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { Conflict, ConflictSide, LandOutcome } from "@trestle/protocol/review";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { NO_EDITS } from "../../workspace/checkpoints/file-edits.ts";
import { type Item, permissionsOf, restoredItem } from "../../workspace/checkpoints/items.ts";
import { git, gitOrNull } from "../../workspace/git/git.ts";
import { operationIn } from "../../workspace/git/git-state.ts";
import { findMarked, type Marked, markerSizes } from "../../workspace/git/markers.ts";
import { isKnown } from "../../workspace/git/nested.ts";
import {
  isShownAs,
  joinRaw,
  named,
  onDisk,
  type RawPath,
  rawPath,
  shownPath,
  statRaw,
} from "../../workspace/git/raw-paths.ts";
import {
  type Checkout,
  type Entry,
  listIndex,
  SUBMODULE_MODE,
  setEntries,
  writeBlob,
} from "../../workspace/git/trees.ts";
import { done } from "./outcomes.ts";
import type { Step } from "./step.ts";

export interface Resolution {
  path: string;
  /** Without it, the file is taken as it is now. */
  version?: string;
  side: ConflictSide;
  /** Counts from 0. Without it, the whole file is meant. */
  hunk?: number;
}

interface Unmerged extends Partial<Record<"ours" | "theirs", Entry>> {
  path: RawPath;
  /** In Latin-1. Empty for what is no file, or too large a one. */
  text: string;
  version: string;
  marked: Marked[];
}

async function readUnmerged(checkout: Checkout, only?: string): Promise<Unmerged[]> {
  const { folder } = checkout;
  const entries = (await listIndex(folder)).filter(
    ({ stage, path }) => stage > 0 && (only === undefined || isShownAs(path, only)),
  );
  const paths = [...new Set(entries.map(({ path }) => path))].slice(0, LIMITS.reviewFiles);
  const sizeOf = await markerSizes(folder, paths);
  // A rebase replays the thread's commits on the base, so git calls the base ours.
  const isSwapped = (await operationIn(checkout)) === "rebase";
  const found: Unmerged[] = [];
  for (const path of paths) {
    const stats = await statRaw(folder, path);
    const isRead = stats?.isFile() && stats.size <= LIMITS.viewedFileBytes;
    const text = isRead ? await readFile(onDisk(folder, path), "latin1") : "";
    const [ours, theirs] = (isSwapped ? [3, 2] : [2, 3]).map((stage) =>
      entries.find((entry) => entry.path === path && entry.stage === stage),
    );
    const marked = findMarked(text, sizeOf(path)).map((each) =>
      isSwapped ? { ...each, ours: each.theirs, theirs: each.ours } : each,
    );
    const facts = JSON.stringify([ours, theirs, isRead ? text : stats?.mtimeMs]);
    found.push({
      path,
      ours,
      theirs,
      text,
      marked,
      version: createHash("sha256").update(facts).digest("hex").slice(0, 16),
    });
  }
  return found;
}

export async function listConflicts(checkout: Checkout): Promise<Conflict[]> {
  return (await readUnmerged(checkout)).map(({ path, ours, theirs, version, marked }) => ({
    path: shownPath(path),
    version,
    deletedBy: ours ? (theirs ? null : "theirs") : "ours",
    hunks: marked.map(({ line, ours, theirs }) => ({
      line,
      ours: shownPath(ours),
      theirs: shownPath(theirs),
    })),
  }));
}

/** It has a checkpoint, so that what someone had resolved by hand is not lost. */
export async function resolveConflict(
  step: Step,
  checkpoints: Checkpoints,
  resolution: Resolution,
): Promise<LandOutcome> {
  const { checkout, thread } = step;
  const { root, folder, prefix } = checkout;
  const { version, side, hunk } = resolution;
  const about = { threadId: thread.id, kind: "discard", label: `Resolve ${resolution.path}` } as const;
  await checkpoints.around(checkout, about, async ({ apply, before }) => {
    const [file] = await readUnmerged(checkout, resolution.path);
    if (!file) throw new Refusal("NOT_FOUND", `${resolution.path} has no conflict.`);
    if (file.version !== (version ?? file.version))
      throw new Refusal(
        "CONFLICT",
        `${resolution.path} has changed since it was shown, so nothing was done.`,
      );
    const { path } = file;
    const stats = await statRaw(folder, path);
    const stage = async (): Promise<void> => {
      await git(folder, ["update-index", "--add", "--remove", "-z", "--stdin"], { input: joinRaw([path]) });
    };
    const replace = (item: Item | null, finish?: () => Promise<void>): Promise<void> => {
      if (stats && stats.size > LIMITS.checkpointFileBytes && !isOneSide) throw tooLarge(resolution.path);
      return apply({ ...NO_EDITS, removed: [path], written: item ? [[path, item]] : [] }, finish);
    };
    const isOneSide = stats?.isFile() && (await holdsOneSide(checkout, file));
    if (side === "as-is") {
      if (file.marked.length > 0)
        throw new Refusal("CONFLICT", `Conflict markers are left in ${resolution.path}.`);
      return stage();
    }
    if (side !== "both" && hunk === undefined) {
      const entry = file[side] ? { mode: file[side].mode, blob: file[side].blob } : null;
      const settle = (): Promise<void> =>
        setEntries({ root }, [
          [rawPath(prefix) + path, null],
          [rawPath(prefix) + path, entry],
        ]);
      if ([file.ours, file.theirs].some((each) => each?.mode === SUBMODULE_MODE))
        return settleSubmodule(step, resolution.path, settle);
      return replace(entry && restoredItem(entry, stats, before.extras.usualMode), settle);
    }
    const chosen = file.marked.filter((_, index) => index === (hunk ?? index));
    if (!stats || chosen.length === 0)
      throw new Refusal("NOT_FOUND", `${resolution.path} has no such marked place.`);
    let { text } = file;
    for (const each of chosen.toReversed())
      text =
        text.slice(0, each.start) +
        (side === "both" ? each.ours + each.theirs : each[side]) +
        text.slice(each.end);
    const blob = await writeBlob(checkout, Buffer.from(text, "latin1"));
    await replace(
      { type: "file", mode: permissionsOf(stats), blob },
      chosen.length === file.marked.length ? stage : undefined,
    );
  });
  return done(`Resolved ${hunk === undefined ? "" : "a conflict in "}${resolution.path}`);
}

const tooLarge = (path: string): Refusal =>
  new Refusal("CONFLICT", `${path} was edited, and is too large to save first. Resolve it with git.`);

async function settleSubmodule(step: Step, path: string, settle: () => Promise<void>): Promise<void> {
  await settle();
  if (!(await isKnown(step.checkout.root, join(step.checkout.folder, path)))) return;
  const { code, output } = await step.userGit.run(step.checkout.folder, [
    "--literal-pathspecs",
    "submodule",
    "update",
    "--",
    path,
  ]);
  if (code !== 0) step.warnings.add(`The submodule could not be updated: ${output}`);
}

const quoted = (path: RawPath): string => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

async function holdsOneSide({ root, prefix }: Checkout, { path, ours, theirs }: Unmerged): Promise<boolean> {
  const blob = await gitOrNull(root, ["hash-object", "--stdin-paths"], {
    input: Buffer.from(`${quoted(rawPath(prefix) + path)}\n`, "latin1"),
  });
  return blob === ours?.blob || blob === theirs?.blob;
}

/** Git can put no markers in a binary file, a submodule or a file that the other side deleted. It leaves one side there. */
export async function refuseOneSided({ checkout, state }: Step): Promise<void> {
  const untouched: string[] = [];
  for (const file of state.conflicts.length > 0 ? await readUnmerged(checkout) : []) {
    const isFile = [file.ours, file.theirs].every((entry) => !entry || entry.mode.startsWith("100"));
    if (!isFile || (await holdsOneSide(checkout, file))) untouched.push(shownPath(file.path));
  }
  if (untouched.length > 0)
    throw new Refusal(
      "CONFLICT",
      `A commit would drop one side of ${untouched.join(", ")}. Say which side to keep first.`,
    );
}

/** From the repository's root. */
export async function unmergedPaths({ root }: Checkout): Promise<RawPath[]> {
  return [...new Set((await listIndex(root)).flatMap(({ stage, path }) => (stage > 0 ? path : [])))];
}

/** A thread in the checkout sees only its project's folder. */
export async function refuseConflictsOutside({ checkout, state }: Step): Promise<void> {
  const all = state.operation && checkout.prefix ? await unmergedPaths(checkout) : [];
  const outside = all.filter((path) => !path.startsWith(rawPath(checkout.prefix)));
  if (outside.length > 0)
    throw new Refusal(
      "CONFLICT",
      `Files outside this project's folder have conflicts: ${named(outside)}. Resolve those with git first.`,
    );
}
