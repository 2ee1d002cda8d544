import { Refusal } from "@trestle/protocol/refusal";
import { type BranchState, conflictHandoff, type LandOutcome } from "@trestle/protocol/review";
import type { Thread } from "@trestle/protocol/thread";
import type { ProgramResult } from "../../platform/run-program.ts";
import type { PullLinks } from "../../records/pull-links.ts";
import type { UserPrograms } from "../../runtime/user-programs.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { type Base, findBase, isAncestor, newestOf, type Ref } from "../../workspace/git/base.ts";
import { readBranchState, remoteFor } from "../../workspace/git/branch-state.ts";
import type { Checkout } from "../../workspace/git/file-index.ts";
import { git, gitList, gitOrNull } from "../../workspace/git/git.ts";
import { currentBranch } from "../../workspace/git/repository.ts";

const FETCH_DEADLINE_MS = 60_000;
// Left alone, git would replace an ignored file such as .env with one that the other side tracks.
const MERGE = ["merge", "--no-edit", "--no-stat", "--no-overwrite-ignore"];

const done = (summary: string): LandOutcome => ({ ok: true, summary });

function failed(summary: string, { output }: ProgramResult, request: string | null): LandOutcome {
  return {
    ok: false,
    conflict: false,
    summary,
    output,
    handoff: request && `${summary} Git said:\n\n${output}\n\n${request}`,
  };
}

/** The steps that take one thread's work to its base or to a remote. None of them is ever forced. */
export class Landing {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
    private readonly programs: UserPrograms,
    private readonly pullLinks: PullLinks,
    private readonly thread: Thread,
    private readonly checkout: Checkout,
    private readonly state: BranchState,
  ) {}

  /** Commits every change, and with that finishes a merge whose conflicts are resolved. */
  async commit(message: string): Promise<LandOutcome> {
    const { folder, prefix } = this.checkout;
    const { operation, conflicts } = this.state;
    if (operation === "rebase") this.refuseUnfinished();
    const branch = this.requireBranch();
    const marked = await this.withConflictMarkers();
    if (marked.length > 0)
      throw new Refusal("CONFLICT", `Conflict markers are left in ${marked.join(", ")}. Resolve them first.`);
    const untouched = await this.leftAsOneSide();
    if (untouched.length > 0) {
      const fix = 'Resolve that first, or say which side to keep with "git add" or "git rm".';
      throw new Refusal("CONFLICT", `A commit would drop one side of ${untouched.join(", ")}. ${fix}`);
    }
    const staged = conflicts.length === 0 ? await gitOrNull(folder, ["write-tree"]) : null;
    const added = await this.git(["add", "--all", "--", "."]);
    if (added.code !== 0) return failed("The changes could not be staged.", added, null);
    if (!operation && (await gitOrNull(folder, ["diff", "--cached", "--quiet", "--", "."])) !== null)
      return done("There was nothing to commit");
    // What the user has staged outside the project's folder is not this thread's.
    const only = prefix && !operation ? ["--", "."] : [];
    const committed = await this.git(
      ["commit", "--quiet", "--cleanup=whitespace", "--file=-", ...only],
      message,
    );
    if (committed.code === 0) return done(`Committed to ${branch}`);
    if (staged) await gitOrNull(folder, ["reset", "--quiet", staged, "--", "."]);
    const request = "Fix what it reports, without skipping or weakening any hook. Leave the commit to me.";
    return failed("The commit was refused.", committed, request);
  }

  async update(): Promise<LandOutcome> {
    const { root } = this.checkout;
    const unreached = await this.fetch(await this.readyToMerge());
    const base = await this.requireBase();
    const newest = await newestOf(root, base);
    const caveat = unreached ? `, as last fetched: ${unreached} could not be reached` : "";
    if (await isAncestor(root, newest.commit, "HEAD")) return done(`Up to date with ${base.name}${caveat}`);
    return (await this.bringIn(newest, base.name)) ?? done(`Updated from ${base.name}${caveat}`);
  }

  /** The merge is made in the thread's worktree, so conflicts stay there, and the base only ever moves forward. */
  async merge(): Promise<LandOutcome> {
    const { root } = this.checkout;
    const base = await this.readyToMerge();
    if (!base.local)
      throw new Refusal(
        "CONFLICT",
        `${base.name} is a remote's branch. Open a pull request to land work there.`,
      );
    if (await isAncestor(root, "HEAD", base.commit)) return done(`${base.name} has all of this work already`);
    const work = await git(root, ["rev-parse", "HEAD"]);
    const stopped = (await isAncestor(root, base.commit, work)) ? null : await this.bringIn(base, base.name);
    return stopped ?? (await this.leadWith(base, work)) ?? this.advance(base);
  }

  async abortMerge(): Promise<LandOutcome> {
    const { checkout } = this;
    const threadId = this.thread.id;
    await this.checkouts.requireAtRest(threadId);
    if (this.state.operation !== "merge") throw new Refusal("CONFLICT", "No merge is in progress.");
    await this.checkpoints.around(
      checkout,
      { threadId, kind: "discard", label: "Abort the merge" },
      async () => {
        const { code, output } = await this.git(["merge", "--abort"]);
        if (code !== 0) throw new Refusal("CONFLICT", `Git could not abort the merge: ${output}`);
      },
    );
    return done("Aborted the merge");
  }

  async push(which: "branch" | "base"): Promise<LandOutcome> {
    const branch = which === "base" ? (await this.requireBase()).name : this.requireBranch();
    const source = which === "branch" ? this.pullLinks.sourceOf(this.thread.id) : undefined;
    const remote = source?.remote ?? (await remoteFor(this.checkout.root, branch));
    if (!remote) {
      const fix =
        'Add one with "git remote add origin <url>", or choose one with "git config remote.pushDefault <name>".';
      throw new Refusal("PRECONDITION_FAILED", `There is no remote to push to. ${fix}`);
    }
    const tracks = await gitOrNull(this.checkout.root, ["config", "--get", `branch.${branch}.remote`]);
    const flags = ["--no-follow-tags", "--recurse-submodules=no", ...(tracks ? [] : ["--set-upstream"])];
    const refspec = `refs/heads/${branch}:refs/heads/${source?.branch ?? branch}`;
    const pushed = await this.programs.git(this.checkout.root, ["push", ...flags, "--", remote, refspec], {
      config: [`remote.${remote}.mirror=false`],
    });
    if (pushed.code === 0) return done(`Pushed ${branch} to ${remote}`);
    const request = "Fix the cause, without force-pushing or skipping any hook. Leave the push to me.";
    return failed(`${branch} could not be pushed to ${remote}.`, pushed, which === "branch" ? request : null);
  }

  /** Merges into the thread's branch. Null if that went through. */
  private async bringIn({ commit }: Ref, name: string): Promise<LandOutcome | null> {
    const branch = this.requireBranch();
    const args = [...MERGE, "--ff", "--message", `Merge ${name} into ${branch}`, commit];
    const config = [`branch.${branch}.mergeOptions=`, "pull.twohead=recursive"];
    const merged = await this.programs.git(this.checkout.root, args, { config });
    if (merged.code === 0) return null;
    const { conflicts } = await readBranchState(this.checkout, null);
    if (conflicts.length === 0) {
      const request =
        "Fix what it reports, without skipping any hook, and finish the merge if one is in progress.";
      return failed(`${name} could not be merged into ${branch}.`, merged, request);
    }
    const summary = `This work conflicts with ${name}, which is left as it was.`;
    return { ok: false, conflict: true, summary, output: merged.output, handoff: conflictHandoff(conflicts) };
  }

  /** Makes the base the first parent of the branch's tip, so that the base's own history reads straight on. */
  private async leadWith(base: Base, work: string): Promise<LandOutcome | null> {
    const { root } = this.checkout;
    const line = await git(root, ["rev-list", "--first-parent", "--parents", `${base.commit}..HEAD`, "--"]);
    if (line.split("\n").at(-1)?.split(" ")[1] === base.commit) return null;
    const signs = (await gitOrNull(root, ["config", "--type=bool", "commit.gpgSign"])) === "true";
    const args = ["commit-tree", ...(signs ? ["-S"] : []), "-p", base.commit, "-p", work, "HEAD^{tree}"];
    const made = await this.git(args, `Merge branch '${this.requireBranch()}'\n`);
    if (made.code !== 0) return failed("The merge could not be committed.", made, null);
    await git(root, ["reset", "--soft", made.stdout.toString().trim()]);
    return null;
  }

  private async advance(base: Base): Promise<LandOutcome> {
    const { root } = this.checkout;
    const home = await git(root, ["for-each-ref", "--format=%(worktreepath)", base.ref]);
    const tip = await git(root, ["rev-parse", "HEAD"]);
    const config = [`branch.${base.name}.mergeOptions=`];
    // Both refuse anything but a fast-forward, and the merge also refuses to overwrite the user's edits.
    const moved =
      home && (await currentBranch(home)) === base.name
        ? await this.programs.git(home, [...MERGE, "--ff-only", tip], { config })
        : await this.git(["fetch", "--quiet", "--no-tags", "--no-prune", ".", `HEAD:${base.ref}`]);
    if (moved.code === 0) return done(`Merged into ${base.name}`);
    return failed(
      `${base.name} could not be moved${home && ` in ${home}`}, and is left as it was.`,
      moved,
      null,
    );
  }

  /** Resolves with the remote's name if it could not be reached. */
  private async fetch(base: Base): Promise<string | null> {
    const tracking = base.local ? base.upstream?.ref : base.ref;
    const remotes = (await git(this.checkout.root, ["remote"])).split("\n");
    const remote = remotes.find((name) => tracking?.startsWith(`refs/remotes/${name}/`));
    if (!tracking || !remote) return null;
    const refspec = `+${tracking.replace(`refs/remotes/${remote}/`, "refs/heads/")}:${tracking}`;
    const args = ["fetch", "--quiet", "--no-tags", "--no-prune", "--", remote, refspec];
    const { code } = await this.programs.git(this.checkout.root, args, { deadlineMs: FETCH_DEADLINE_MS });
    return code === 0 ? null : remote;
  }

  private async withConflictMarkers(): Promise<string[]> {
    const { conflicts, operation } = this.state;
    if (!operation && conflicts.length === 0) return [];
    const { root } = this.checkout;
    const search = ["grep", "-lz", "--no-color", "-E", "^(<{7}|>{7}) "];
    // It fails when nothing matches.
    const marked = await gitList(root, [...search, "--"]).catch(() => []);
    const always = new Set(await gitList(root, [...search, "HEAD", "--"]).catch(() => []));
    return [...new Set(marked)].filter((path) => !always.has(`HEAD:${path}`));
  }

  /** Git can put no markers in a binary file, or in one that the other side deleted. It leaves one side there. */
  private async leftAsOneSide(): Promise<string[]> {
    const { root } = this.checkout;
    const side = (stage: 2 | 3, path: string): Promise<string | null> =>
      gitOrNull(root, ["rev-parse", "--quiet", "--verify", `:${stage}:${path}`]);
    const untouched: string[] = [];
    for (const path of this.state.conflicts) {
      const left = (await side(2, path)) ?? (await side(3, path));
      if (left && left === (await gitOrNull(root, ["hash-object", "--", path]))) untouched.push(path);
    }
    return untouched;
  }

  private async readyToMerge(): Promise<Base> {
    await this.checkouts.requireAtRest(this.thread.id);
    if (this.state.operation) this.refuseUnfinished();
    this.requireBranch();
    const base = await this.requireBase();
    if (this.state.uncommitted > 0)
      throw new Refusal("CONFLICT", "This thread has uncommitted changes. Commit or discard them first.");
    return base;
  }

  private async requireBase(): Promise<Base> {
    const { baseBranch } = this.thread;
    const base = await findBase(this.checkout.root, baseBranch);
    if (base) return base;
    const why = baseBranch ? `Its base, ${baseBranch}, no longer exists.` : "This thread has no base branch.";
    throw new Refusal("PRECONDITION_FAILED", why);
  }

  private requireBranch(): string {
    if (this.state.branch) return this.state.branch;
    throw new Refusal("CONFLICT", 'The folder is on no branch. Switch to one with "git switch" first.');
  }

  private refuseUnfinished(): never {
    throw new Refusal("CONFLICT", `A ${this.state.operation} is in progress. Finish or abort it first.`);
  }

  private git(args: string[], input?: string): Promise<ProgramResult> {
    return this.programs.git(this.checkout.folder, args, { input });
  }
}
