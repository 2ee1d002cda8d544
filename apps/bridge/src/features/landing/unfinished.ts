import { Refusal } from "@trestle/protocol/refusal";
import type { GitOperation, LandOutcome } from "@trestle/protocol/review";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { git } from "../../workspace/git/git.ts";
import { joinRaw, listRaw } from "../../workspace/git/raw-paths.ts";
import { resolveCommit } from "../../workspace/git/repository.ts";
import { FIX_HOOK } from "./commit.ts";
import { refuseConflictsOutside, refuseOneSided, unmergedPaths } from "./conflicts.ts";
import { done, failed } from "./outcomes.ts";
import type { Step } from "./step.ts";
import { withTrialIndex } from "./trial-index.ts";
import { stoppedAt } from "./update.ts";

// The two ways out of a merge, a rebase or the like, whoever has begun it.

function requireOperation({ state }: Step): GitOperation {
  if (state.operation) return state.operation;
  throw new Refusal("CONFLICT", "No merge or rebase is in progress.");
}

/** Takes the files that had conflicts as they are now. */
export async function proceed(step: Step): Promise<LandOutcome> {
  const { checkout, state } = step;
  const { root } = checkout;
  const operation = requireOperation(step);
  await refuseConflictsOutside(step);
  await step.followSubmodules();
  // A rebase goes on only once no edit is left unstaged. A merge leaves the other edits uncommitted.
  const paths = operation === "rebase" ? ["."] : await unmergedPaths(checkout);
  const add = [
    "--literal-pathspecs",
    "add",
    "--update",
    "--sparse",
    "--pathspec-from-file=-",
    "--pathspec-file-nul",
  ];
  const stage = async (env?: NodeJS.ProcessEnv): Promise<void> => {
    const staged = paths.length > 0 && (await step.userGit.run(root, add, { env, input: joinRaw(paths) }));
    if (staged && staged.code !== 0)
      throw new Refusal("CONFLICT", `The files could not be staged: ${staged.output}`);
  };
  await withTrialIndex(checkout, async (trial) => {
    await stage(trial.env);
    await step.refuseMarkers(await git(root, ["write-tree"], trial), [
      "HEAD",
      await resolveCommit(root, "MERGE_HEAD"),
    ]);
  });
  await refuseOneSided(step);
  await stage();
  const since = await step.head();
  const result = await step.git([operation, "--continue"]);
  await step.followSubmodules(since);
  if (result.code === 0) return done(`Finished the ${operation}`);
  return operation === "merge"
    ? failed("The merge's commit was refused.", result.output, FIX_HOOK)
    : stoppedAt(step, result, state.base ?? "the other side");
}

/** It has a checkpoint, which brings back both the files and the state that git was in. */
export async function abort(step: Step, checkpoints: Checkpoints): Promise<LandOutcome> {
  const operation = requireOperation(step);
  const about = { threadId: step.thread.id, kind: "discard", label: `Abort the ${operation}` } as const;
  await checkpoints.around(step.checkout, about, async () => {
    const since = await git(step.checkout.root, ["write-tree"]).catch(() => null);
    const other = (await resolveCommit(step.checkout.root, "MERGE_HEAD")) ?? (await step.head());
    await stageMergedEdits(step);
    const { code, output } = await step.git([operation, "--abort"]);
    if (code !== 0) throw new Refusal("CONFLICT", `Git could not abort the ${operation}: ${output}`);
    await step.followSubmodules(since ?? other);
  });
  return done(`Aborted the ${operation}`);
}

/** Git refuses to abort once a file that merged cleanly has been edited too. The checkpoint has those edits. */
async function stageMergedEdits({ checkout: { root } }: Step): Promise<void> {
  const merged = await listRaw(root, [
    "diff-index",
    "--cached",
    "-z",
    "--name-only",
    "--diff-filter=AMT",
    "--ignore-submodules",
    "HEAD",
    "--",
  ]);
  await git(root, ["update-index", "--remove", "--ignore-skip-worktree-entries", "-z", "--stdin"], {
    input: joinRaw(merged),
  });
}
