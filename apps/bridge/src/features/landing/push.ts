import { Refusal } from "@trestle/protocol/refusal";
import type { LandOutcome } from "@trestle/protocol/review";
import type { PullLinks, PullSource } from "../../records/pull-links.ts";
import { findBase } from "../../workspace/git/base.ts";
import { remoteFor } from "../../workspace/git/branch-state.ts";
import { git, gitLines, gitOrNull } from "../../workspace/git/git.ts";
import { resolveCommit } from "../../workspace/git/repository.ts";
import { blocked, done, failed } from "./outcomes.ts";
import type { Step } from "./step.ts";
import { bringIn } from "./update.ts";

const BEHIND = /^!\t.*\[rejected\] \((non-fast-forward|fetch first|stale info)\)/m;
const FIX_PUSH = "Fix the cause, without force-pushing or skipping any hook. Leave the push to me.";

async function requireRemote({ checkout }: Step, branch: string): Promise<string> {
  const remote = await remoteFor(checkout.root, branch);
  if (remote) return remote;
  const fix =
    'Add one with "git remote add origin <url>", or choose one with "git config remote.pushDefault <name>".';
  throw new Refusal("PRECONDITION_FAILED", `There is no remote to push to. ${fix}`);
}

/** Where the thread's branch is pushed to. */
export async function destinationOf(step: Step, pullLinks: PullLinks): Promise<PullSource> {
  const branch = step.requireBranch();
  return pullLinks.sourceOf(step.checkout) ?? { remote: await requireRemote(step, branch), branch };
}

async function send(
  step: Step,
  branch: string,
  to: PullSource,
  lease?: string,
): Promise<{ ok: boolean; isBehind: boolean; output: string }> {
  const tracks = await gitOrNull(step.checkout.root, ["config", "--get", `branch.${branch}.remote`]);
  const flags = [
    ...["--porcelain", "--no-follow-tags"],
    ...(tracks ? [] : ["--set-upstream"]),
    ...(lease ? [`--force-with-lease=refs/heads/${to.branch}:${lease}`] : []),
  ];
  const refspec = `refs/heads/${branch}:refs/heads/${to.branch}`;
  const { code, output } = await step.git(["push", ...flags, "--", to.remote, refspec], {
    config: [`remote.${to.remote}.mirror=false`],
  });
  return { ok: code === 0, isBehind: BEHIND.test(output), output };
}

/** With a `lease`, it replaces the remote's branch, provided that is still at this commit. */
export async function push(step: Step, pullLinks: PullLinks, lease?: string): Promise<LandOutcome> {
  const { root } = step.checkout;
  if (step.state.operation === "rebase") step.refuseUnfinished();
  const branch = step.requireBranch();
  const to = await destinationOf(step, pullLinks);
  const commit = await step.head();
  const known = [
    await step.fork(await findBase(root, step.thread.baseBranch)),
    await resolveCommit(root, "@{upstream}"),
  ];
  await step.refuseMarkers(commit, known);
  const { ok, isBehind, output } = await send(step, branch, to, lease);
  if (ok) {
    step.store({ pushedCommit: commit });
    return done(`Pushed ${branch} to ${to.remote}`);
  }
  const theirs = isBehind && (await withRemoteTip(step, to, async (tip) => tip));
  if (!theirs) return failed(`${branch} could not be pushed to ${to.remote}.`, output, FIX_PUSH);
  if (!(await wasOurs(step, branch, theirs)))
    return blocked(
      `${to.remote} has commits on ${to.branch} that this thread lacks.`,
      { remedy: "pull" },
      output,
    );
  const count = await git(root, ["rev-list", "--count", `${commit}..${theirs}`, "--"]);
  const replaced = count === "1" ? "1 commit" : `${count} commits`;
  return blocked(
    `${branch} was rewritten after it was pushed. Pushing it replaces ${replaced} on ${to.remote}.`,
    { lease: theirs },
    output,
  );
}

/** Only what this branch once held may be replaced. Anything else is somebody's newer work. */
async function wasOurs(step: Step, branch: string, commit: string): Promise<boolean> {
  const { root } = step.checkout;
  const { pushedCommit, workCommit } = step.stored;
  const held = await gitLines(root, [
    "log",
    "--walk-reflogs",
    "--format=%H",
    `refs/heads/${branch}`,
    "HEAD",
    "--",
  ]);
  const input = [...held, pushedCommit ?? [], workCommit ?? []]
    .flat()
    .map((each) => `^${each}\n`)
    .join("");
  return (await git(root, ["rev-list", "-1", "--ignore-missing", commit, "--stdin"], { input })) === "";
}

/** Null if it cannot be fetched. */
async function withRemoteTip<Result>(
  step: Step,
  from: PullSource,
  use: (tip: string) => Promise<Result>,
): Promise<Result | null> {
  const { root } = step.checkout;
  const ref = `refs/trestle/fetched/${step.thread.id}`;
  try {
    const { code } = await step.userGit.fetch(root, from.remote, `+refs/heads/${from.branch}:${ref}`);
    return code === 0 ? await use(await git(root, ["rev-parse", ref])) : null;
  } finally {
    await git(root, ["update-ref", "-d", ref]);
  }
}

/** Merges in what others have pushed to the thread's branch. */
export async function pull(step: Step, pullLinks: PullLinks): Promise<LandOutcome> {
  step.refuseUnfinished();
  const from = await destinationOf(step, pullLinks);
  const name = `${from.remote}/${from.branch}`;
  const outcome = await withRemoteTip(
    step,
    from,
    async (tip) => (await bringIn(step, tip, name)) ?? done(`Updated from ${name}`),
  );
  if (outcome) return outcome;
  throw new Refusal("PRECONDITION_FAILED", `${from.branch} could not be fetched from ${from.remote}.`);
}

/** The base is never forced. */
export async function pushBase(step: Step): Promise<LandOutcome> {
  const { name: branch, local } = await step.requireBase();
  if (!local) throw new Refusal("CONFLICT", `${branch} is a remote's branch already.`);
  const remote = await requireRemote(step, branch);
  const { ok, isBehind, output } = await send(step, branch, { remote, branch });
  if (ok) return done(`Pushed ${branch} to ${remote}`);
  if (!isBehind) return failed(`${branch} could not be pushed to ${remote}.`, output);
  return blocked(
    `${remote} has commits on ${branch} that yours lacks. Join them first.`,
    { remedy: "join-base" },
    output,
  );
}
