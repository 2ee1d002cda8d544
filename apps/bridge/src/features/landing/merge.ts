import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isAtWork } from "@trestle/protocol/activity";
import { Refusal } from "@trestle/protocol/refusal";
import type { LandMethod, LandOutcome } from "@trestle/protocol/review";
import { type Base, isAncestor, isInBase } from "../../workspace/git/base.ts";
import { git, gitList, gitOrNull, isSet } from "../../workspace/git/git.ts";
import { worktreeOf } from "../../workspace/git/repository.ts";
import { syncSubmodules } from "../../workspace/git/submodules.ts";
import { FIX_HOOK } from "./commit.ts";
import { done, failed } from "./outcomes.ts";
import type { Step } from "./step.ts";
import { bringIn, diverged, MERGE, rebase, rewritten } from "./update.ts";

const SUMMARIES: Record<LandMethod, string> = {
  merge: "Merged into",
  squash: "Squashed into",
  rebase: "Rebased into",
};

/** A commit that the base can move forward to. The thread's worktree has its files. */
export interface Prepared {
  base: Base;
  method: LandMethod;
  result: string;
}

interface LandOptions {
  /** For a squash. */
  message?: string;
  /** A merge gets a commit of its own, also where it could do without. */
  noFastForward?: boolean;
  /** Is told of the base, as fetched, before anything is changed. */
  onBase?(base: Base): Promise<void>;
}

/** The result is made in the thread's worktree, so conflicts stay there, and the base only ever moves forward. */
export async function land(step: Step, method: LandMethod, message?: string): Promise<LandOutcome> {
  const prepared = await prepareLanding(step, method, { message });
  return "ok" in prepared ? prepared : finishLanding(step, prepared);
}

export async function prepareLanding(
  step: Step,
  method: LandMethod,
  { message, noFastForward = false, onBase }: LandOptions,
): Promise<Prepared | LandOutcome> {
  const { root } = step.checkout;
  step.refuseUnfinished();
  step.requireBranch();
  if (!(await step.requireBase()).local)
    throw new Refusal(
      "CONFLICT",
      `${step.thread.baseBranch} is a remote's branch. Open a pull request to land work there.`,
    );
  if (step.state.uncommitted > 0)
    throw new Refusal("CONFLICT", "This thread has uncommitted changes. Commit or discard them first.");
  const base = await step.freshBase();
  if (step.thread.landed || (await isInBase(root, "HEAD", base)))
    return done(`${base.name} has all of this work already`);
  if (base.diverged && method !== "merge") return diverged(base);
  const work = await step.head();
  await step.refuseMarkers(work, [await step.fork(base), base.newest]);
  await homeOf(step, base);
  await onBase?.(base);
  const text = message ?? (await squashMessage(step, base));
  const stopped =
    method === "rebase"
      ? await rebase(step, base)
      : ((await rewritten(step, base)) ?? (await bringIn(step, base.newest, base.name)));
  if (stopped) return stopped;
  const result =
    method === "squash"
      ? await commitTree(step, "HEAD^{tree}", [base.newest], text)
      : await tipToLand(step, base, method, work, noFastForward);
  return typeof result === "string" ? { base, method, result } : result;
}

export async function finishLanding(step: Step, { base, method, result }: Prepared): Promise<LandOutcome> {
  const problem = await advance(step, base, await homeOf(step, base), result);
  if (problem) return problem;
  await takeLanded(step, result, base.newest);
  return done(`${SUMMARIES[method]} ${base.name}`);
}

/** Comes last, so that the thread's commits leave its branch only once the base has their work. */
export async function takeLanded(step: Step, result: string, fork: string): Promise<void> {
  await git(step.checkout.root, ["reset", "--soft", result]);
  step.store({ workCommit: result, forkCommit: fork });
}

/** The folder that has the base checked out, whose files move with it. */
async function homeOf(step: Step, base: Base): Promise<string | undefined> {
  const home = await worktreeOf(step.checkout.root, base.name);
  const owner = home && step.threadIn(home);
  if (owner && isAtWork(owner))
    throw new Refusal(
      "CONFLICT",
      `${base.name} is the branch of "${owner.title}", which is at work. Wait for its turn to end.`,
    );
  return home;
}

/** A single commit keeps its message. Several are listed under the thread's title. */
async function squashMessage(step: Step, base: Base): Promise<string> {
  const own = ["HEAD", "--not", base.newest, ...[(await step.fork(base)) ?? []].flat(), "--"];
  const messages = await gitList(step.checkout.root, [
    "log",
    "-z",
    "--reverse",
    "--no-merges",
    "--format=%B",
    ...own,
  ]);
  const [only] = messages;
  return only && messages.length === 1
    ? only
    : [step.thread.title, ...messages.map((each) => `* ${each.trim()}`)].join("\n\n");
}

/** A merge's first parent has to be the base, so that the base's own history reads straight on. */
async function tipToLand(
  step: Step,
  base: Base,
  method: LandMethod,
  work: string,
  noFastForward: boolean,
): Promise<string | LandOutcome> {
  const { root } = step.checkout;
  const line = await git(root, ["rev-list", "--first-parent", "--parents", `${base.newest}..HEAD`, "--"]);
  const readsOn = line.split("\n").at(-1)?.split(" ")[1] === base.newest;
  const wantsCommit =
    noFastForward || (await gitOrNull(root, ["config", "--type=bool-or-str", "merge.ff"])) === "false";
  if (method === "rebase" || (readsOn && !wantsCommit)) return step.head();
  return commitTree(step, "HEAD^{tree}", [base.newest, work], `Merge branch '${step.requireBranch()}'`);
}

/** Commits with the hooks that `git commit` or `git merge` would run first, but moves no branch. */
async function commitTree(
  step: Step,
  tree: string,
  parents: string[],
  message: string,
): Promise<string | LandOutcome> {
  const { root, gitFolder } = step.checkout;
  const file = join(gitFolder, "COMMIT_EDITMSG");
  await writeFile(file, `${message.trimEnd()}\n`);
  const isMerge = parents.length > 1;
  const hooks = [
    [isMerge ? "pre-merge-commit" : "pre-commit"],
    ["prepare-commit-msg", "--", file, isMerge ? "merge" : "message"],
    ["commit-msg", "--", file],
  ];
  for (const hook of hooks) {
    const { code, output } = await step.git(["hook", "run", "--ignore-missing", ...hook]);
    if (code !== 0) return failed(`The ${hook[0]} hook refused the commit.`, output, FIX_HOOK);
  }
  const signs = (await isSet(root, "commit.gpgSign")) ? ["-S"] : [];
  const made = await step.git([
    "commit-tree",
    ...signs,
    ...parents.flatMap((parent) => ["-p", parent]),
    "-F",
    file,
    tree,
  ]);
  return made.code === 0
    ? made.stdout.toString().trim()
    : failed("The commit could not be made.", made.output);
}

/** Null once the base is at the commit. */
async function advance(
  step: Step,
  base: Base,
  home: string | undefined,
  commit: string,
): Promise<LandOutcome | null> {
  const { root } = step.checkout;
  // Both refuse anything but a fast-forward, and the merge also refuses to overwrite the user's edits.
  const moved = home
    ? await step.git([...MERGE, "--ff-only", commit], { config: [`branch.${base.name}.mergeOptions=`] }, home)
    : await step.userGit.fetch(root, ".", `${commit}:${base.ref}`);
  if (moved.code !== 0 || !(await isAncestor(root, commit, base.ref)))
    return failed(
      `${base.name} could not be moved${home ? ` in ${home}` : ""}, and is left as it was.`,
      moved.output,
    );
  const isGuarded = step.thread.mode === "sandboxed" || undefined;
  const synced =
    home &&
    (await syncSubmodules(step.userGit, home, { source: root, fill: false, since: base.commit, isGuarded }));
  for (const problem of synced ? synced.problems : [])
    step.warnings.add(`A submodule in ${home} could not be updated: ${problem}`);
  return null;
}

/** Merges the remote's copy of the base into the local one, which can then be pushed. */
export async function joinBase(step: Step): Promise<LandOutcome> {
  const { root } = step.checkout;
  const base = await step.freshBase();
  const { name, upstream } = base;
  if (!upstream || (await isAncestor(root, upstream.commit, base.commit)))
    return done(`${name} has all that its remote has`);
  const home = await homeOf(step, base);
  const tree = await gitOrNull(root, ["merge-tree", "--write-tree", base.commit, upstream.commit]);
  if (!tree) {
    const way = "Update this thread by merge, resolve the conflict here, and then merge the thread.";
    throw new Refusal("CONFLICT", `${name} conflicts with ${upstream.name}, and is left as it was. ${way}`);
  }
  const parents = [base.commit, upstream.commit];
  const joined = base.diverged
    ? await commitTree(step, tree, parents, `Merge ${upstream.name} into ${name}`)
    : upstream.commit;
  if (typeof joined !== "string") return joined;
  return (await advance(step, base, home, joined)) ?? done(`Merged ${upstream.name} into ${name}`);
}
