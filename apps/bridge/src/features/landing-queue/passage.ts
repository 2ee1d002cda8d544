import { isDeepStrictEqual } from "node:util";
import { Refusal } from "@trestle/protocol/refusal";
import { conflictHandoff, type LandOutcome } from "@trestle/protocol/review";
import type { Landing } from "@trestle/protocol/thread";
import type { Projects } from "../../records/projects/projects.ts";
import type { LandingPlan, Look } from "../../records/threads/store.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { type Base, isAncestor } from "../../workspace/git/base.ts";
import { readStatus } from "../../workspace/git/branch-state.ts";
import { git, gitOrNull } from "../../workspace/git/git.ts";
import { named, rawPath } from "../../workspace/git/raw-paths.ts";
import type { Checks } from "../checks/checks.ts";
import { failureMessage } from "../checks/failure-message.ts";
import { commit, lastCommit } from "../landing/commit.ts";
import type { Landings } from "../landing/landings.ts";
import { finishLanding, type Prepared, prepareLanding, takeLanded } from "../landing/merge.ts";
import { done } from "../landing/outcomes.ts";
import type { Step } from "../landing/step.ts";
import { abort, proceed } from "../landing/unfinished.ts";
import type { ProjectScripts } from "../setup/scripts.ts";
import { ignoredSources } from "./ignored-sources.ts";

/** How one try at landing a thread ended. */
export type Verdict = {
  /** Guests see it too. */
  reason: string;
  /** What git or a hook printed. */
  output?: string;
} & (
  | { kind: "landed" | "rejected" }
  /** Something moved meanwhile, so the try proves nothing. */
  | { kind: "again" }
  | { kind: "held"; hold: NonNullable<Landing["hold"]>; tree?: string }
  | { kind: "faulty"; handoff: string; conflict?: boolean }
);

interface Candidate extends Prepared {
  head: string;
  files: Look;
}

/** One thread's way through the queue: commit, take the base in, check, and move the base. It can be begun anew after any step. */
export class Passage {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
    private readonly checks: Checks,
    private readonly landings: Landings,
    private readonly projects: Projects,
    private readonly scripts: ProjectScripts,
    private readonly threads: Threads,
  ) {}

  /** The thread's files, kept so that later ones can be compared with them. */
  async keepFiles(threadId: string): Promise<Look> {
    const checkout = await this.checkouts.require(threadId);
    const tree = await this.checkouts.readTree(checkout);
    await this.checkpoints.vaults.keepTree(threadId, checkout, tree);
    return { tree, base: await this.checkouts.baseTree(checkout) };
  }

  async tryToLand(threadId: string): Promise<Verdict> {
    const stopped = await this.atRest(threadId, (step) => this.wrapUp(step));
    if (stopped) return stopped;
    const candidate = await this.atRest(threadId, (step) => this.prepare(step));
    if ("kind" in candidate) return candidate;
    const failure = await this.check(threadId, candidate);
    if (failure) return failure;
    const reason = await this.whyToLook(threadId, candidate.files);
    if (!reason) return this.atRest(threadId, (step) => this.finish(step, candidate));
    this.amendPlan(threadId, { unseen: candidate.files });
    return { kind: "held", hold: "look", tree: candidate.files.tree, reason };
  }

  /** Leaves the worktree as it was before the base was brought in. */
  async abandon(threadId: string): Promise<void> {
    await this.landings.runWithCheckpoint({ threadId }, async (step) =>
      step.state.operation ? abort(step, this.checkpoints) : done(""),
    );
  }

  private async whyToLook(threadId: string, files: Look): Promise<string | undefined> {
    const checkout = await this.checkouts.require(threadId);
    const { approved, look, needsCheck, ignoredFiles, wasUnsteady } = this.planOf(threadId);
    const ignored = named(
      needsCheck ? await ignoredSources(checkout, this.checkouts.sourceOf(checkout), files) : [],
    );
    // With the base too, since keeping only its own side of a conflict leaves its files as they were.
    const isUnseen = look && !isDeepStrictEqual(approved, files);
    const reasons = [
      isUnseen && "It is ready to land, but has changed since it was queued.",
      isUnseen &&
        wasUnsteady &&
        "Its files changed during a check. If the check writes them, add them to .gitignore.",
      ignored &&
        ignored !== ignoredFiles &&
        `Its check may pass only thanks to files that git ignores, which would not land: ${ignored}.`,
    ];
    this.amendPlan(threadId, { ignoredFiles: ignored, wasUnsteady: false });
    return reasons.filter(Boolean).join(" ") || undefined;
  }

  /** Finishes what the agent, or a bridge that died, has left half done. Null once all is committed. */
  private async wrapUp(step: Step): Promise<Verdict | null> {
    const { thread, state, checkout } = step;
    const { moving, merging, failedAt } = this.planOf(thread.id);
    const base = await step.requireBase();
    if (moving && (await isAncestor(checkout.root, moving.result, base.ref))) {
      if ((await step.head()) === moving.head) await takeLanded(step, moving.result, moving.fork);
      return { kind: "landed", reason: `Landed in ${base.name}` };
    }
    if (merging === (await this.checkouts.readTree(checkout))) await this.approveFiles(thread.id);
    if (state.operation) {
      const outcome = await proceed(step).catch((error: unknown) => {
        if (error instanceof Refusal && state.conflicts.length > 0) return null;
        throw error;
      });
      const handoff = conflictHandoff(state.conflicts, state.operation);
      if (!outcome) return { kind: "faulty", handoff, conflict: true, reason: conflictWith(base) };
      return outcome.ok ? { kind: "again", reason: outcome.summary } : verdictOf(outcome, base);
    }
    if (state.uncommitted === 0) return null;
    // So that the commit which failed is not in the base's history, where it is nobody else's yet.
    const last = await lastCommit(checkout);
    const isMerge = (await gitOrNull(checkout.root, ["rev-parse", "--verify", "HEAD^2"])) !== null;
    const amends = last.id === failedAt && !isMerge && !state.pushed && state.commits[0]?.id === last.id;
    const message =
      thread.landing?.tries && state.ahead > 0 ? `Fix "${thread.title}" for ${base.name}` : thread.title;
    const outcome = await commit(
      step,
      this.checkouts,
      amends ? { message: last.message, amend: last.id } : { message },
    ).catch((error: unknown) => {
      if (!(error instanceof Refusal) || !error.message.startsWith("Conflict markers")) throw error;
      return error.message;
    });
    if (typeof outcome === "string")
      return { kind: "faulty", handoff: outcome, reason: "Conflict markers are left." };
    return outcome.ok ? null : verdictOf(outcome, base);
  }

  private async prepare(step: Step): Promise<Candidate | Verdict> {
    const { thread, checkout } = step;
    const { approved, failedAt } = this.planOf(thread.id);
    const isApproved =
      approved.tree === (await this.checkouts.readTree(checkout)) &&
      approved.base === (await this.checkouts.baseTree(checkout));
    const expect = async ({ newest }: Base): Promise<void> => {
      const merge = ["merge-tree", "--write-tree", newest, "HEAD"];
      const merging = isApproved ? await gitOrNull(checkout.root, merge, { env: checkout.env }) : null;
      this.amendPlan(thread.id, { merging: merging ?? undefined, moving: undefined });
    };
    const { landBy } = this.projects.require(thread.projectId);
    const prepared = await prepareLanding(step, landBy, { noFastForward: Boolean(failedAt), onBase: expect });
    if ("ok" in prepared && prepared.ok && !thread.landed)
      return {
        kind: "rejected",
        reason: "None of its work is left on its branch. Undo the turn that dropped it.",
      };
    if ("ok" in prepared) return verdictOf(prepared, await step.requireBase());
    const tree = await git(checkout.root, ["rev-parse", `${prepared.result}^{tree}`]);
    const files = { tree, base: await git(checkout.root, ["rev-parse", `${prepared.base.newest}^{tree}`]) };
    if (isApproved) this.amendPlan(thread.id, { approved: files, merging: undefined });
    return { ...prepared, files, head: await step.head() };
  }

  /** Null if it passed, or if the project has no check. */
  private async check(threadId: string, { base, head, files }: Candidate): Promise<Verdict | null> {
    const script = await this.scripts.find(threadId, "check");
    if (!script) {
      const reason =
        "The check is gone from trestle.json in the project's folder. Put it back, or add the thread again to land it unchecked.";
      return this.planOf(threadId).needsCheck ? { kind: "held", hold: "blocked", reason } : null;
    }
    if (!script.allowed)
      return {
        kind: "held",
        hold: "consent",
        reason: "The check, or a script that it runs, is new or has changed.",
      };
    const result = await this.checks.run(threadId);
    if (!result) return { kind: "again", reason: "Its check was stopped." };
    if (result.tree !== files.tree)
      return { kind: "again", reason: "Its files changed before they were checked." };
    if (result.passed) return null;
    this.amendPlan(threadId, { failedAt: head });
    const handoff = failureMessage(
      `With the latest ${base.name} brought in, the project's check fails.`,
      result,
    );
    return { kind: "faulty", handoff, reason: `The check fails on top of ${base.name}.` };
  }

  private async finish(step: Step, candidate: Candidate): Promise<Verdict> {
    const { base, head, result } = candidate;
    const now = await step.requireBase();
    if (now.name !== base.name || now.commit !== base.commit)
      return { kind: "again", reason: `${base.name} moved during the check.` };
    // What a check leaves lying about is not in the commit, and changes nothing about it.
    const isEdited = (await readStatus(step.checkout)).some((entry) => !entry.startsWith("??"));
    if (isEdited || (await step.head()) !== head) {
      this.amendPlan(step.thread.id, { wasUnsteady: true });
      return {
        kind: "again",
        reason: "Its files change during the check. If the check writes them, add them to .gitignore.",
      };
    }
    this.amendPlan(step.thread.id, { moving: { result, head, fork: base.newest } });
    return verdictOf(await finishLanding(step, candidate), base);
  }

  private async approveFiles(threadId: string): Promise<void> {
    this.amendPlan(threadId, { approved: await this.keepFiles(threadId), merging: undefined });
  }

  private async atRest<Result>(threadId: string, work: (step: Step) => Promise<Result>): Promise<Result> {
    let result!: Result;
    await this.landings.runOnBase({ threadId }, async (step) => {
      result = await work(step);
      return done("");
    });
    return result;
  }

  private planOf(threadId: string): LandingPlan {
    const { landingPlan } = this.threads.internals(threadId);
    if (landingPlan) return landingPlan;
    throw new Refusal("CONFLICT", "It was taken out of the queue.");
  }

  private amendPlan(threadId: string, change: Partial<LandingPlan>): void {
    this.threads.update(threadId, { landingPlan: { ...this.planOf(threadId), ...change } });
  }
}

const conflictWith = ({ name }: Base): string => `It conflicts with ${name}.`;

function verdictOf(outcome: LandOutcome, base: Base): Verdict {
  if (outcome.ok) return { kind: "landed", reason: outcome.summary };
  const { summary, output, handoff, conflict } = outcome;
  if (handoff)
    return { kind: "faulty", handoff, conflict, output, reason: conflict ? conflictWith(base) : summary };
  // In any language, git lists the files that it would overwrite after a tab each.
  const inTheWay = output.match(/(?<=^\t).+/gm);
  const reason = inTheWay
    ? `${summary} Your own changes are in the way: ${named(inTheWay.map(rawPath))}.`
    : summary;
  return { kind: "held", hold: "blocked", reason, output };
}
