import { isQueued } from "@trestle/protocol/landing-queue";
import type { BranchState } from "@trestle/protocol/review";
import type { Thread } from "@trestle/protocol/thread";
import ArrowDownToLine from "lucide-solid/icons/arrow-down-to-line";
import GitBranch from "lucide-solid/icons/git-branch";
import GitCommit from "lucide-solid/icons/git-commit-horizontal";
import GitMerge from "lucide-solid/icons/git-merge";
import GitPullRequest from "lucide-solid/icons/git-pull-request";
import ListChecks from "lucide-solid/icons/list-checks";
import ListOrdered from "lucide-solid/icons/list-ordered";
import ListRestart from "lucide-solid/icons/list-restart";
import Pencil from "lucide-solid/icons/pencil";
import Play from "lucide-solid/icons/play";
import ScanEye from "lucide-solid/icons/scan-eye";
import Split from "lucide-solid/icons/split";
import Undo from "lucide-solid/icons/undo-2";
import Upload from "lucide-solid/icons/upload";
import X from "lucide-solid/icons/x";
import type { MenuAction } from "../../ui/menu.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { landNow } from "./actions.ts";
import type { Subject } from "./notes.ts";
import type { ReviewStep } from "./steps.ts";
import { takeStep } from "./take-step.ts";

export interface LandStep extends MenuAction {
  /** It can be taken, but nothing that is known calls for it. */
  isUnlikely?: boolean;
}

const taker = (subject: Subject) => (step: ReviewStep) => (): unknown =>
  attempt("Could not go on", () => takeStep(subject, step));

/** The steps that make sense now, with the most likely first. */
export function stepsFor(subject: Subject, state: BranchState, hasPull: boolean): LandStep[] {
  const { base, ahead, behind, uncommitted, operation, remote, conflicts, landed } = state;
  const { worktree, landing, repositories } = subject.thread;
  const take = taker(subject);
  const commit: MenuAction = { label: "Commit…", icon: GitCommit, run: take("review.commit") };
  const resolve = conflicts.length > 0 && {
    label: "Resolve conflicts…",
    icon: Split,
    run: take("review.conflicts"),
  };
  const hasOwnWork = base === null || (ahead > 0 && !landed);
  const mayUpdate = base !== null && (behind > 0 || remote !== null || state.baseRewritten);
  const merge = { label: `Merge into ${base}…`, icon: GitMerge, run: take("review.merge") };
  const pushBase = state.baseUnpushed > 0 && {
    label: `Push ${base}`,
    icon: Upload,
    run: () => landNow(subject, "pushBase"),
  };
  const mayMerge = uncommitted === 0 && hasOwnWork && state.baseIsLocal && !isQueued(landing);
  const steps: (LandStep | false)[] = operation
    ? [
        resolve,
        { label: `Continue the ${operation}`, icon: Play, run: () => landNow(subject, "proceed") },
        operation === "merge" && commit,
        { label: `Abort the ${operation}`, icon: X, run: () => landNow(subject, "abort") },
      ]
    : [
        resolve,
        uncommitted > 0 && commit,
        mayMerge && !hasPull && merge,
        hasOwnWork && state.unpushed > 0 && { label: "Push", icon: Upload, run: take("review.push") },
        remote !== null &&
          hasOwnWork &&
          !hasPull && {
            label: "Open a pull request…",
            icon: GitPullRequest,
            run: take("review.pullRequest"),
            isUnlikely: base === null,
          },
        state.baseDivergedFrom !== null && {
          label: `Join ${base} with ${state.baseDivergedFrom}`,
          icon: GitMerge,
          run: () => landNow(subject, "joinBase"),
        },
        landed && pushBase,
        mayUpdate &&
          !state.baseRewritten && {
            label: `Update from ${base}`,
            icon: ArrowDownToLine,
            run: take("review.update"),
            isUnlikely: behind === 0,
          },
        mayUpdate && {
          label: `Rebase onto ${base}`,
          icon: ListRestart,
          run: take("review.rebase"),
          isUnlikely: !state.baseRewritten,
        },
        mayMerge && hasPull && { ...merge, isUnlikely: true },
        (uncommitted > 0 || hasOwnWork) &&
          state.baseIsLocal &&
          repositories.length === 0 &&
          !isQueued(landing) && {
            label: "Add to the landing queue…",
            icon: ListOrdered,
            run: take("review.queue"),
            isUnlikely: hasPull,
          },
        !landed && pushBase,
        uncommitted === 0 &&
          ahead > 0 &&
          !landed && {
            label: "Amend the last commit…",
            icon: Pencil,
            run: () => openDialog(() => import("./commit-dialog.tsx"), { subject, amend: true }),
            isUnlikely: true,
          },
        worktree && base === null && { label: "Choose a base…", icon: GitBranch, run: take("review.base") },
      ];
  return steps.filter((step) => step !== false);
}

export function describe(state: BranchState, { baseBranch }: Thread): string {
  const { base, ahead, behind, uncommitted, operation, unpushed, landed } = state;
  const parts = [
    operation && `In a ${operation}`,
    state.branch === null && "On no branch",
    landed && `Landed in ${base}`,
    base === null && baseBranch && `${baseBranch} is gone`,
    !operation && uncommitted > 0 && `${uncommitted.toLocaleString()} uncommitted`,
    !landed && !operation && ahead > 0 && `${ahead} ahead`,
    !landed && !operation && behind > 0 && `${behind} behind`,
    base === null && unpushed > 0 && `${unpushed} unpushed`,
    state.baseDivergedFrom && `${base} and ${state.baseDivergedFrom} have diverged`,
  ];
  return parts.filter(Boolean).join(" · ") || (base ? `Level with ${base}` : "All committed");
}

/** For a thread of several repositories. Each passes over those that it does not concern. */
export function stepsForAll(subject: Subject, branches: BranchState[]): LandStep[] {
  const take = taker(subject);
  const worked = branches.filter(({ base, ahead, unpushed, landed }) =>
    base === null ? unpushed > 0 : ahead > 0 && !landed,
  );
  const isCommitted = branches.every(({ uncommitted }) => uncommitted === 0);
  const steps: (LandStep | false)[] = [
    !isCommitted && { label: "Commit all…", icon: GitCommit, run: take("review.commit") },
    isCommitted &&
      worked.some(({ baseIsLocal }) => baseIsLocal) && {
        label: "Merge all…",
        icon: GitMerge,
        run: take("review.merge"),
      },
    worked.some(({ unpushed, remote }) => remote && unpushed > 0) && {
      label: "Push all",
      icon: Upload,
      run: take("review.push"),
    },
    worked.some(({ remote }) => remote) && {
      label: "Open pull requests…",
      icon: GitPullRequest,
      run: take("review.pullRequest"),
    },
    branches.some(({ base }) => base) && {
      label: "Update all",
      icon: ArrowDownToLine,
      run: take("review.update"),
      isUnlikely: branches.every(({ behind }) => behind === 0),
    },
  ];
  return branches.some(({ operation }) => operation) ? [] : steps.filter((step) => step !== false);
}

export const baseSteps = (subject: Subject, { base }: BranchState): MenuAction[] =>
  base ? [{ label: "Change the base…", icon: GitBranch, run: taker(subject)("review.base") }] : [];

/** Those that are about the thread as a whole, and never the most likely. */
export const threadSteps = (subject: Subject): MenuAction[] => [
  { label: "Run the check", icon: ListChecks, run: taker(subject)("check.run") },
  { label: "Ask for a second opinion…", icon: ScanEye, run: taker(subject)("review.opinion") },
  { label: "Undo the last turn…", icon: Undo, run: taker(subject)("review.undo") },
];
