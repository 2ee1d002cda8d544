import { Refusal } from "@trestle/protocol/refusal";
import type { FilePart, LandOutcome } from "@trestle/protocol/review";
import type { ProgramResult } from "../../platform/run-program.ts";
import { type Checkouts, holderOf } from "../../workspace/checkouts.ts";
import { git, isSet } from "../../workspace/git/git.ts";
import { applyHunks } from "../../workspace/git/hunks.ts";
import { changesNamed, versionOfAll } from "../../workspace/git/parts.ts";
import { joinRaw, type RawPath, rawPath, statAll } from "../../workspace/git/raw-paths.ts";
import { resolveCommit } from "../../workspace/git/repository.ts";
import {
  type Checkout,
  compareTrees,
  type Entry,
  type Repository,
  setEntries,
  subtree,
  writeBlob,
} from "../../workspace/git/trees.ts";
import { refuseConflictsOutside, refuseOneSided } from "./conflicts.ts";
import { done, failed } from "./outcomes.ts";
import type { Step } from "./step.ts";
import { withTrialIndex } from "./trial-index.ts";

export interface CommitRequest {
  message: string;
  /** Without them, every change is committed. */
  parts?: FilePart[];
  /** The version of the uncommitted changes that the user has seen. */
  shown?: string;
  /** The last commit, which this one is to replace. */
  amend?: string;
}

export const FIX_HOOK =
  "Fix what it reports, without skipping or weakening any hook. Leave the commit to me.";
const COMMIT = ["commit", "--quiet", "--cleanup=whitespace", "--file=-"];

/** A request's paths are from the thread's folder, and `shown` may list a version for each of its checkouts. */
export function partFor({ checkout }: Step, request: CommitRequest): CommitRequest {
  const versions = request.shown?.split(" ");
  const parts = request.parts?.flatMap((part) => {
    const path = holderOf([checkout], part.path)?.path;
    return path === undefined ? [] : { ...part, path };
  });
  return { ...request, parts, shown: versions?.[versions.length > 1 ? checkout.position : 0] };
}

/** Committing everything also finishes a merge whose conflicts are resolved. */
export async function commit(
  step: Step,
  checkouts: Checkouts,
  { message, parts, shown, amend }: CommitRequest,
): Promise<LandOutcome> {
  const { checkout, state } = step;
  const { root } = checkout;
  if (state.operation === "rebase" || state.operation === "am" || parts || amend) step.refuseUnfinished();
  const branch = step.requireBranch();
  const head = await resolveCommit(root, "HEAD");
  if (amend) refuseAmending(step, amend, head);
  await step.followSubmodules();
  await refuseConflictsOutside(step);
  const { editedSubmodules } = state;
  const inSubmodules =
    editedSubmodules.length > 0
      ? `The changes in ${editedSubmodules.join(", ")} have to be committed in that submodule first.`
      : "";
  if (inSubmodules) step.warnings.add(inSubmodules);
  const committed = await subtree(checkout, "HEAD", "");
  return withTrialIndex(checkout, async (trial) => {
    const added = state.operation
      ? await step.git(["add", "--all", "--sparse", "--", `:(literal)${checkout.prefix || "."}`], trial)
      : await stageChanges(step, checkouts, trial, committed, { parts, shown });
    if (added.code !== 0) return failed("The changes could not be staged.", added.output);
    const tree = await git(root, ["write-tree"], trial);
    await step.refuseMarkers(tree, [committed, await resolveCommit(root, "MERGE_HEAD")]);
    if (!parts) await refuseOneSided(step);
    if (tree === committed && !state.operation && !amend)
      throw new Refusal("CONFLICT", `There is nothing to commit. ${inSubmodules}`.trim());
    if ((await resolveCommit(root, "HEAD")) !== head)
      throw new Refusal(
        "CONFLICT",
        `Something else has just committed to ${branch}. Look at the changes again.`,
      );
    const made = await step.git([...COMMIT, ...(amend ? ["--amend"] : [])], { ...trial, input: message });
    if (made.code !== 0) return failed("The commit was refused.", made.output, FIX_HOOK);
    await catchUpIndex(step, parts && committed);
    if (step.thread.mode === "sandboxed" && (await isSet(root, "commit.gpgSign")))
      step.warnings.add(
        "The commit is not signed, because a sandbox has no key. Landing by squash makes one that is.",
      );
    return done(amend ? `Amended the last commit of ${branch}` : `Committed to ${branch}`, {
      commit: await step.head(),
    });
  });
}

/** For an amend to begin with. */
export async function lastCommit({ root }: Checkout): Promise<{ id: string; message: string }> {
  const [id = "", ...lines] = (await git(root, ["log", "-1", "--format=%H%n%B", "HEAD", "--"])).split("\n");
  return { id, message: lines.join("\n").trim() };
}

function refuseAmending({ thread, state }: Step, amend: string, head: string | null): void {
  if (!head?.startsWith(amend))
    throw new Refusal("CONFLICT", "That is no longer the last commit, so nothing was amended.");
  if (thread.worktree && (thread.landed || state.commits[0]?.id !== head))
    throw new Refusal("CONFLICT", "The last commit is the base's, and not this thread's to amend.");
}

/** Fills the trial index with the last commit and the chosen changes, which are those that the Changes panel shows. */
async function stageChanges(
  step: Step,
  checkouts: Checkouts,
  trial: Repository,
  committed: string,
  { parts, shown }: Pick<CommitRequest, "parts" | "shown">,
): Promise<ProgramResult> {
  const { checkout } = step;
  const { root, folder, prefix } = checkout;
  const tree = await checkouts.readTree(checkout);
  const changes = await compareTrees(checkout, await subtree(checkout, "HEAD", prefix), tree, "find-renames");
  if (!parts && shown !== undefined && shown !== versionOfAll(changes))
    throw new Refusal(
      "CONFLICT",
      "Files have changed since they were listed, so nothing was committed. Look at the list again.",
    );
  const chosen =
    parts === undefined
      ? changes.map((change) => ({ change, hunks: undefined }))
      : parts.flatMap((part) =>
          changesNamed(folder, changes, part).map((change) => ({ change, hunks: part.hunks })),
        );
  const present = await statAll(
    folder,
    chosen.map(({ change }) => change.path),
  );
  const fromRoot = (path: RawPath): RawPath => rawPath(prefix) + path;
  const entries: [RawPath, Entry | null][] = [];
  const files: RawPath[] = [];
  for (const { change, hunks } of chosen) {
    const { path, oldPath, before, after } = change;
    if (oldPath !== path) entries.push([fromRoot(oldPath), null]);
    if (hunks && before && after) {
      const content = await applyHunks(checkout, [before.blob, after.blob], hunks, "those");
      entries.push([fromRoot(path), { mode: after.mode, blob: await writeBlob({ root }, content) }]);
    } else if (after && present.has(path)) {
      // The mode that was shown counts, also where the disk keeps none.
      if (before) entries.push([fromRoot(path), { mode: after.mode, blob: before.blob }]);
      files.push(fromRoot(path));
    } else entries.push([fromRoot(path), after]);
  }
  await git(root, ["read-tree", "--reset", committed], trial);
  await setEntries(trial, entries);
  return step.userGit.run(root, ["update-index", "--add", "--replace", "-z", "--stdin"], {
    ...trial,
    input: joinRaw(files),
  });
}

/** Given the tree that was committed before, it leaves alone what is staged for the files that were not chosen. */
async function catchUpIndex(step: Step, before: string | undefined): Promise<void> {
  const { root, prefix } = step.checkout;
  const paths = before
    ? (await compareTrees({ root }, before, "HEAD", "no-renames")).map(({ path }) => path)
    : [rawPath(prefix) || "."];
  if (paths.length === 0) return;
  const reset = ["--literal-pathspecs", "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"];
  const { code, output } = await step.userGit.run(root, reset, { input: joinRaw(paths) });
  if (code !== 0) step.warnings.add(`Git's index is behind the commit until you run "git reset". ${output}`);
}
