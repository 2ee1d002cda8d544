import { Refusal } from "@trestle/protocol/refusal";
import { conflictHandoff, type LandOutcome } from "@trestle/protocol/review";
import type { ProgramResult } from "../../platform/run-program.ts";
import { type Base, findBase, isAncestor, isInBase, tipsOf } from "../../workspace/git/base.ts";
import { conflictsIn, readStatus } from "../../workspace/git/branch-state.ts";
import { git, gitOrNull } from "../../workspace/git/git.ts";
import { operationIn } from "../../workspace/git/git-state.ts";
import { hasLanded } from "../../workspace/git/landed.ts";
import { refuseReplacingIgnored } from "../../workspace/git/overwrites.ts";
import { resolveCommit } from "../../workspace/git/repository.ts";
import { blocked, done, failed } from "./outcomes.ts";
import type { Step } from "./step.ts";

// Left alone, git would replace an ignored file such as .env with one that the other side tracks.
export const MERGE = ["merge", "--no-edit", "--no-stat", "--no-overwrite-ignore"];

export const diverged = (base: Base): LandOutcome =>
  blocked(`${base.name} and ${base.upstream?.name} have diverged. Join them first.`, { remedy: "join-base" });

/** Null unless a merge would bring back commits that the base has dropped, or never had. */
export async function rewritten(step: Step, base: Base): Promise<LandOutcome | null> {
  const fork = await step.fork(base);
  if (!fork || (await isInBase(step.checkout.root, fork, base))) return null;
  const summary = `This thread started from commits that ${base.name} does not have. Update by rebase, which moves only its own.`;
  return blocked(summary, { remedy: "rebase" });
}

/** Brings the base's newer work into the thread's branch. */
export async function update(step: Step, method: "merge" | "rebase"): Promise<LandOutcome> {
  step.refuseUnfinished();
  step.requireBranch();
  const base = await step.freshBase();
  const before = await step.head();
  const stopped = method === "merge" ? await mergeBase(step, base) : await rebaseIfBehind(step, base);
  if (stopped) return stopped;
  if ((await step.head()) === before) return done(`Up to date with ${base.name}`);
  if (base.diverged)
    return done(`Updated from ${base.name} and ${base.upstream?.name}. Merging this thread joins the two`);
  return done(method === "merge" ? `Updated from ${base.name}` : `Rebased onto ${base.name}`);
}

async function mergeBase(step: Step, base: Base): Promise<LandOutcome | null> {
  const stopped =
    (await rewritten(step, base)) ??
    (await bringIn(step, base.newest, base.name)) ??
    (base.diverged && base.upstream ? await bringIn(step, base.upstream.commit, base.upstream.name) : null);
  if (!stopped && !step.thread.landed) step.store({ forkCommit: base.newest });
  return stopped;
}

async function rebaseIfBehind(step: Step, base: Base): Promise<LandOutcome | null> {
  if (base.diverged) return diverged(base);
  const isCurrent =
    (await isAncestor(step.checkout.root, base.newest, "HEAD")) && !(await rewritten(step, base));
  return isCurrent ? null : rebase(step, base);
}

/** Merges a commit into the thread's branch. Null if that went through. */
export async function bringIn(step: Step, commit: string, name: string): Promise<LandOutcome | null> {
  const { root } = step.checkout;
  const branch = step.requireBranch();
  if (await isAncestor(root, commit, "HEAD")) return null;
  const since = await step.head();
  await refuseReplacingIgnored(root, (await gitOrNull(root, ["merge-base", since, commit])) ?? since, [
    commit,
  ]);
  const args = [
    ...MERGE,
    "--ff",
    "--message",
    `Merge ${name} into ${branch}`,
    await labelOf(root, commit, name),
  ];
  const merged = await step.git(args, { config: [`branch.${branch}.mergeOptions=`] });
  await step.followSubmodules(since);
  return merged.code === 0 ? null : stoppedAt(step, merged, name);
}

/** Git writes what it was given into the conflict markers. */
async function labelOf(root: string, commit: string, name: string): Promise<string> {
  for (const label of [name, `origin/${name}`])
    if ((await resolveCommit(root, label)) === commit) return label;
  return commit;
}

/** Replays the thread's own commits on the base. Null if that went through. */
export async function rebase(step: Step, base: Base): Promise<LandOutcome | null> {
  const { checkout } = step;
  const { root } = checkout;
  if ((await readStatus(checkout)).some((entry) => !entry.startsWith("??")))
    throw new Refusal(
      "CONFLICT",
      "A rebase needs the uncommitted changes out of its way. Commit or discard them first.",
    );
  const since = await step.head();
  // Replayed on their own squashed copy, commits would conflict with it.
  const isLanded = step.thread.landed && (await hasLanded(checkout, base, step.stored.workCommit));
  const fork = isLanded ? since : await step.fork(base);
  if (!fork) throw new Refusal("CONFLICT", `This thread has no history in common with ${base.name}.`);
  const own = (await git(root, ["rev-list", "--no-merges", `${fork}..${since}`, "--"]))
    .split("\n")
    .filter(Boolean);
  await refuseReplacingIgnored(root, since, [base.newest, ...own]);
  const expected = await treeAfterMerges(step, base, fork);
  const rebased = await step.git(["rebase", "--no-stat", "--no-fork-point", "--onto", base.newest, fork]);
  const dropsWork =
    rebased.code === 0 && expected && expected !== (await git(root, ["rev-parse", "HEAD^{tree}"]));
  if (dropsWork) await step.git(["reset", "--keep", since]);
  await step.followSubmodules(since);
  if (dropsWork)
    throw new Refusal(
      "CONFLICT",
      "A rebase would drop changes that were made in a merge commit. Merge or squash instead.",
    );
  if (rebased.code !== 0) return stoppedAt(step, rebased, base.name);
  step.store({ forkCommit: base.newest, ...(isLanded && { workCommit: base.newest }) });
  return null;
}

/** A rebase leaves out merge commits, and with them whatever else was committed in one. Null if there are none. */
async function treeAfterMerges({ checkout }: Step, base: Base, fork: string): Promise<string | null> {
  const { root, env } = checkout;
  if (!(await git(root, ["rev-list", "-1", "--merges", `${fork}..HEAD`, "--"]))) return null;
  return (await isInBase(root, fork, base))
    ? gitOrNull(root, ["merge-tree", "--write-tree", base.newest, "HEAD"], { env })
    : null;
}

export async function stoppedAt(
  { checkout }: Step,
  { output }: ProgramResult,
  name: string,
): Promise<LandOutcome> {
  const conflicts = conflictsIn(await readStatus(checkout), checkout);
  if (conflicts.length > 0) {
    const summary = `This work conflicts with ${name}, which is left as it was.`;
    return {
      ok: false,
      conflict: true,
      summary,
      output,
      handoff: conflictHandoff(conflicts, await operationIn(checkout)),
    };
  }
  const request = "Fix what it reports, without skipping any hook, and finish what git is in the middle of.";
  const operation = await operationIn(checkout);
  if (operation)
    return failed(
      `The ${operation} has stopped with no conflict left. Continue or abort it.`,
      output,
      request,
    );
  return failed(`${name} could not be brought in.`, output, request);
}

/** The branch stays as it is until the next update. */
export async function changeBase(step: Step, name: string): Promise<LandOutcome> {
  const { root } = step.checkout;
  if (!step.thread.worktree) throw new Refusal("CONFLICT", "A thread that runs in the checkout has no base.");
  step.refuseUnfinished();
  const base = await findBase(root, name);
  if (!base) throw new Refusal("NOT_FOUND", `There is no branch "${name}".`);
  if (name === step.state.branch) throw new Refusal("CONFLICT", `${name} is this thread's own branch.`);
  const forkCommit =
    (await step.fork(await findBase(root, step.thread.baseBranch))) ??
    (await gitOrNull(root, ["merge-base", "HEAD", ...tipsOf(base)]));
  step.store({ baseBranch: name, forkCommit });
  return done(`The base is now ${name}`);
}
