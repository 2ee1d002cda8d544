import { type BranchState, conflictHandoff, type LandProblem } from "@trestle/protocol/review";
import type { Thread } from "@trestle/protocol/thread";
import ArrowDownToLine from "lucide-solid/icons/arrow-down-to-line";
import GitBranch from "lucide-solid/icons/git-branch";
import GitCommit from "lucide-solid/icons/git-commit-horizontal";
import GitMerge from "lucide-solid/icons/git-merge";
import GitPullRequest from "lucide-solid/icons/git-pull-request";
import ListRestart from "lucide-solid/icons/list-restart";
import MessageSquare from "lucide-solid/icons/message-square";
import Pencil from "lucide-solid/icons/pencil";
import Play from "lucide-solid/icons/play";
import Split from "lucide-solid/icons/split";
import Undo from "lucide-solid/icons/undo-2";
import Upload from "lucide-solid/icons/upload";
import X from "lucide-solid/icons/x";
import { createMemo, type JSX, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { Button } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { Menu, type MenuAction } from "../../ui/menu.tsx";
import { Spinner } from "../../ui/states.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { landNow } from "./actions.ts";
import { isWritten } from "./comments.ts";
import type { Subject } from "./notes.ts";
import { Problem } from "./problem.tsx";
import { PullStrip } from "./pull-strip.tsx";
import { useReview } from "./review-context.ts";
import type { ReviewStep } from "./steps.ts";
import { takeStep } from "./take-step.ts";

/** The steps that make sense now, with the most likely first. */
function stepsFor(subject: Subject, state: BranchState, hasPull: boolean): MenuAction[] {
  const { base, ahead, behind, uncommitted, operation, remote, conflicts } = state;
  const { landed, worktree } = subject.thread;
  const take = (step: ReviewStep) => (): unknown => attempt("Could not go on", () => takeStep(subject, step));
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
  const mayMerge = uncommitted === 0 && hasOwnWork && state.baseIsLocal;
  const steps: (MenuAction | false)[] = operation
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
          },
        mayUpdate && { label: `Rebase onto ${base}`, icon: ListRestart, run: take("review.rebase") },
        mayMerge && hasPull && merge,
        !landed && pushBase,
        uncommitted === 0 &&
          ahead > 0 &&
          !landed && {
            label: "Amend the last commit…",
            icon: Pencil,
            run: () => openDialog(() => import("./commit-dialog.tsx"), { subject, amend: true }),
          },
        worktree && base === null && { label: "Choose a base…", icon: GitBranch, run: take("review.base") },
      ];
  return steps.filter((step) => step !== false);
}

function describe(state: BranchState, { landed, baseBranch }: Thread): string {
  const { base, ahead, behind, uncommitted, operation, unpushed } = state;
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

export function LandBar(props: { branch: BranchState }): JSX.Element {
  const { subject, notes, pull } = useReview();
  const steps = createMemo(() => stepsFor(subject, props.branch, pull.value()?.state === "open"));
  const rare = (): MenuAction[] => [
    ...(props.branch.base
      ? [{ label: "Change the base…", icon: GitBranch, run: () => takeStep(subject, "review.base") }]
      : []),
    {
      label: "Undo the last turn…",
      icon: Undo,
      run: () => attempt("Could not undo", () => takeStep(subject, "review.undo")),
    },
  ];
  const comments = (): number => notes.comments().filter(isWritten).length;
  // Conflicts are read from git, so they outlast a reload and also show when the agent caused them.
  const conflict = (): LandProblem | null => {
    const { conflicts, operation } = props.branch;
    if (conflicts.length === 0) return null;
    const summary = `Conflicts in ${count(conflicts.length, "file")}.`;
    return {
      summary,
      conflict: true,
      output: conflicts.join("\n"),
      handoff: conflictHandoff(conflicts, operation),
    };
  };

  return (
    <footer class="flex flex-none flex-col gap-2 border-t p-2 pb-[max(0.5rem,env(safe-area-inset-bottom))]">
      <Show when={notes.state.problem ?? conflict()}>{(found) => <Problem problem={found()} />}</Show>
      <Show when={props.branch.editedSubmodules.length > 0}>
        <p class="wrap-anywhere px-1 text-warning-foreground text-xs">
          Uncommitted changes in {props.branch.editedSubmodules.join(", ")} are not shown here. Commit them in
          that submodule.
        </p>
      </Show>
      <PullStrip branch={props.branch} />
      <Show when={comments() > 0}>
        <Button variant="default" onClick={() => takeStep(subject, "review.sendComments")}>
          <MessageSquare />
          Send {count(comments(), "comment")}…
        </Button>
      </Show>
      <div class="flex items-center gap-1">
        <p role="status" class="flex min-w-0 flex-1 items-center gap-1.5 px-1 text-muted-foreground text-xs">
          <Show when={notes.state.working}>
            <Spinner />
          </Show>
          {notes.state.working ?? describe(props.branch, subject.thread)}
        </p>
        <Show when={steps()[0]}>
          {(step) => (
            <Button
              consequential={step().label}
              class="max-w-[60%]"
              disabled={notes.state.working !== null}
              onClick={() => step().run()}
            >
              <Dynamic component={step().icon} />
              <span class="truncate">{step().label}</span>
            </Button>
          )}
        </Show>
        <Menu label="More git actions" actions={[...steps().slice(1), ...rare()]} />
      </div>
    </footer>
  );
}
