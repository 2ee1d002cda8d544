import { LIMITS, MiB } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { FilePart } from "@trestle/protocol/review";
import type { Conversations } from "../../agents/turns/conversations.ts";
import { type Checkouts, holderOf } from "../../workspace/checkouts.ts";
import type { Checkpoints, OwnStep } from "../../workspace/checkpoints/checkpoints.ts";
import { type Edits, NO_EDITS } from "../../workspace/checkpoints/file-edits.ts";
import { restoredItem } from "../../workspace/checkpoints/items.ts";
import { git } from "../../workspace/git/git.ts";
import { applyHunks } from "../../workspace/git/hunks.ts";
import { changesNamed } from "../../workspace/git/parts.ts";
import { foldersAbove, joinRaw, shownPath, statRaw } from "../../workspace/git/raw-paths.ts";
import {
  type Checkout,
  compareTrees,
  SUBMODULE_MODE,
  subtree,
  type TreeChange,
  writeBlob,
} from "../../workspace/git/trees.ts";

export interface DiscardRequest extends FilePart {
  threadId: string;
  /** Goes back to the last commit, and not to the base. */
  uncommitted?: boolean;
}

/** Puts a file, or some hunks of one, back as it was. Resolves with the checkpoint that undoes this. */
export function discard(
  checkouts: Checkouts,
  checkpoints: Checkpoints,
  conversations: Conversations,
  request: DiscardRequest,
): Promise<number> {
  const { threadId, path, hunks, uncommitted } = request;
  const label = `Discard ${hunks ? "part of " : ""}${path}`;
  return checkouts.exclusively(threadId, async () => {
    checkouts.refuseAtWork(threadId);
    const holder = holderOf(await checkouts.requireAll(threadId), path);
    if (!holder) throw new Refusal("NOT_FOUND", `${path} is in none of this thread's repositories.`);
    const { checkout } = holder;
    const from = uncommitted
      ? await subtree(checkout, "HEAD", checkout.prefix)
      : await checkouts.baseTree(checkout);
    return checkpoints.around(checkout, { threadId, kind: "discard", label }, async (step) => {
      const all = await compareTrees(checkout, from, (await step.converted.read()).tree, "find-renames");
      const edits: Edits = structuredClone(NO_EDITS);
      const changes = changesNamed(checkout.folder, all, { ...request, path: holder.path });
      for (const change of changes) await addEdits(edits, checkout, step, change, hunks);
      await step.apply(edits, () => unstage(checkout, step, changes, hunks !== undefined));
      conversations.tellLater(
        threadId,
        `The user discarded ${hunks ? "some of " : ""}the changes to ${path}. Do not make them again unless asked.`,
      );
    });
  });
}

async function addEdits(
  edits: Edits,
  checkout: Checkout,
  step: OwnStep,
  change: TreeChange,
  hunks?: number[],
): Promise<void> {
  const { path, oldPath, before, after } = change;
  const { items, usualMode } = step.before.extras;
  if (before?.mode === SUBMODULE_MODE || after?.mode === SUBMODULE_MODE)
    throw new Refusal("CONFLICT", `${shownPath(path)} is a submodule. Reset it with git, in a terminal.`);
  if (after && items.some(([each, { type }]) => each === path && type === "unkept")) {
    const limit = LIMITS.checkpointFileBytes / MiB;
    throw new Refusal(
      "CONFLICT",
      `${shownPath(path)} is over ${limit} MB, too large to save first, so it was left alone.`,
    );
  }
  const replaced = after && (await statRaw(checkout.folder, path));
  if (after) edits.removed.push(path);
  if (hunks && before && after) {
    const content = await applyHunks(checkout, [before.blob, after.blob], hunks, "the-others");
    edits.written.push([
      path,
      restoredItem({ ...after, blob: await writeBlob(checkout, content) }, replaced, usualMode),
    ]);
    return;
  }
  if (before) edits.written.push([oldPath, restoredItem(before, replaced, usualMode)]);
  for (const folder of after ? foldersAbove(path) : [])
    if (!before || !oldPath.startsWith(`${folder}/`)) edits.folders.push([folder, null]);
}

/** What was discarded must not come back with the next commit that takes only the index. */
async function unstage(
  { folder }: Checkout,
  { before }: OwnStep,
  changes: TreeChange[],
  isPart: boolean,
): Promise<void> {
  const staged = new Map(before.extras.git.staged);
  const paths = changes.flatMap(({ path, oldPath }) => [path, oldPath]).filter((path) => staged.has(path));
  const reset = ["--literal-pathspecs", "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"];
  if (!isPart) {
    if (paths.length > 0) await git(folder, reset, { input: joinRaw(paths) });
    return;
  }
  const stagedWhole = changes.flatMap(({ path, after }) =>
    staged.get(path)?.entries.every(({ blob }) => blob === after?.blob) ? path : [],
  );
  if (stagedWhole.length > 0)
    await git(folder, ["update-index", "-z", "--stdin"], { input: joinRaw(stagedWhole) });
}
