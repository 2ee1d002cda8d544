import { isAtWork } from "@trestle/protocol/activity";
import { Refusal } from "@trestle/protocol/refusal";
import type { LandMethod, LandOutcome } from "@trestle/protocol/review";
import { type Base, isAncestor, isInBase } from "../../workspace/git/base.ts";
import { git, gitList, gitOrNull, isSet } from "../../workspace/git/git.ts";
import { worktreeOf } from "../../workspace/git/repository.ts";
import { syncSubmodules } from "../../workspace/git/submodules.ts";
import { COMMIT, FIX_HOOK } from "./commit.ts";
import { done, failed } from "./outcomes.ts";
import type { Step } from "./step.ts";
import { bringIn, diverged, MERGE, rebase, rewritten } from "./update.ts";

const SUMMARIES: Record<LandMethod, string> = {
  merge: "Merged into",
  squash: "Squashed into",
  rebase: "Rebased into",
};

/** The result is made in the thread's worktree, so conflicts stay there, and the base only ever moves forward. */
export async function land(step: Step, method: LandMethod, message?: string): Promise<LandOutcome> {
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
  const home = await homeOf(step, base);
  if (method === "rebase") return finish(step, base, home, method, await rebase(step, base));
  const text = message ?? (await squashMessage(step, base));
  const stopped = (await rewritten(step, base)) ?? (await bringIn(step, base.newest, base.name));
  if (stopped) return stopped;
  if (method === "merge") return finish(step, base, home, method, await leadWith(step, base, work));

  const merged = await step.head();
  await git(root, ["reset", "--soft", base.newest]);
  const made = await step.git(COMMIT, { input: text });
  const refusal = made.code === 0 ? null : failed("The squashed commit was refused.", made.output, FIX_HOOK);
  const outcome = await finish(step, base, home, method, refusal);
  if (!outcome.ok) await git(root, ["reset", "--soft", merged]);
  return outcome;
}

async function finish(
  step: Step,
  base: Base,
  home: string | undefined,
  method: LandMethod,
  stopped: LandOutcome | null,
): Promise<LandOutcome> {
  const commit = await step.head();
  const problem = stopped ?? (await advance(step, base, home, commit));
  if (problem) return problem;
  step.store({ workCommit: commit, forkCommit: base.newest });
  return done(`${SUMMARIES[method]} ${base.name}`);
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

/** Makes the base the first parent of the branch's tip, so that the base's own history reads straight on. */
async function leadWith(step: Step, base: Base, work: string): Promise<LandOutcome | null> {
  const { root } = step.checkout;
  const line = await git(root, ["rev-list", "--first-parent", "--parents", `${base.newest}..HEAD`, "--"]);
  const readsOn = line.split("\n").at(-1)?.split(" ")[1] === base.newest;
  const wantsCommit = (await gitOrNull(root, ["config", "--type=bool-or-str", "merge.ff"])) === "false";
  const isMerge =
    (await gitOrNull(root, ["rev-parse", "--quiet", "--verify", "HEAD^1"])) === base.newest &&
    line.split(/\s/).length > 2;
  if (readsOn && (!wantsCommit || isMerge)) return null;
  const made = await commitTree(
    step,
    "HEAD^{tree}",
    [base.newest, work],
    `Merge branch '${step.requireBranch()}'`,
  );
  if (typeof made !== "string") return made;
  await git(root, ["reset", "--soft", made]);
  return null;
}

async function commitTree(
  step: Step,
  tree: string,
  parents: string[],
  message: string,
): Promise<string | LandOutcome> {
  const signs = (await isSet(step.checkout.root, "commit.gpgSign")) ? ["-S"] : [];
  const made = await step.git(
    ["commit-tree", ...signs, ...parents.flatMap((parent) => ["-p", parent]), tree],
    { input: `${message}\n` },
  );
  return made.code === 0
    ? made.stdout.toString().trim()
    : failed("The merge could not be committed.", made.output);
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
  const synced =
    home && (await syncSubmodules(step.userGit, home, { source: root, fill: false, since: base.commit }));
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
