import { type BranchState, conflictHandoff, type LandProblem } from "@trestle/protocol/review";
import ArrowDownToLine from "lucide-solid/icons/arrow-down-to-line";
import GitCommit from "lucide-solid/icons/git-commit-horizontal";
import GitMerge from "lucide-solid/icons/git-merge";
import GitPullRequest from "lucide-solid/icons/git-pull-request";
import MessageSquare from "lucide-solid/icons/message-square";
import Undo from "lucide-solid/icons/undo-2";
import Upload from "lucide-solid/icons/upload";
import X from "lucide-solid/icons/x";
import { createMemo, type JSX, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { Button, IconButton } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { Menu, type MenuAction } from "../../ui/menu.tsx";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { Spinner } from "../../ui/states.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { closeSheet } from "../../workbench/layout.ts";
import { landNow, tellAgent } from "./actions.ts";
import { isWritten } from "./comments.ts";
import type { Subject } from "./notes.ts";
import { useReview } from "./review-context.ts";
import type { ReviewStep } from "./steps.ts";
import { takeStep } from "./take-step.ts";

/** The steps that make sense now, with the most likely first. */
function stepsFor(subject: Subject, state: BranchState): MenuAction[] {
  const { base, branch, ahead, behind, uncommitted, operation, remote } = state;
  const take = (step: ReviewStep) => (): unknown => attempt("Could not go on", () => takeStep(subject, step));
  const suggestion = operation === "merge" ? `Merge ${base ?? "another branch"} into ${branch}` : undefined;
  const commit = (): void => openDialog(() => import("./commit-dialog.tsx"), { subject, suggestion });
  const clean = uncommitted === 0 && !operation;
  const hasOwnWork = base === null || ahead > 0;
  const steps: (MenuAction | false)[] = [
    !clean && { label: "Commit…", icon: GitCommit, run: commit },
    clean &&
      ahead > 0 &&
      state.baseIsLocal && { label: `Merge into ${base}…`, icon: GitMerge, run: take("review.merge") },
    hasOwnWork && state.unpushed > 0 && { label: "Push", icon: Upload, run: take("review.push") },
    remote !== null &&
      hasOwnWork && { label: "Open a pull request…", icon: GitPullRequest, run: take("review.pullRequest") },
    state.baseUnpushed > 0 && { label: `Push ${base}`, icon: Upload, run: () => landNow(subject, "base") },
    clean &&
      base !== null &&
      (behind > 0 || remote !== null) && {
        label: `Update from ${base}`,
        icon: ArrowDownToLine,
        run: take("review.update"),
      },
    operation === "merge" && { label: "Abort the merge", icon: X, run: () => landNow(subject, "abortMerge") },
  ];
  return steps.filter((step) => step !== false);
}

function describe({ base, ahead, behind, uncommitted, operation, unpushed }: BranchState): string {
  const parts = [
    operation && `In a ${operation}`,
    uncommitted > 0 && `${uncommitted.toLocaleString()} uncommitted`,
    ahead > 0 && `${ahead} ahead`,
    behind > 0 && `${behind} behind`,
    base === null && unpushed > 0 && `${unpushed} unpushed`,
  ];
  return parts.filter(Boolean).join(" · ") || (base ? `Level with ${base}` : "All committed");
}

export function LandBar(props: { branch: BranchState }): JSX.Element {
  const { subject, notes } = useReview();
  const steps = createMemo(() => stepsFor(subject, props.branch));
  const undo: MenuAction = {
    label: "Undo the last turn…",
    icon: Undo,
    run: () => attempt("Could not undo", () => takeStep(subject, "review.undo")),
  };
  const comments = (): number => notes.comments().filter(isWritten).length;
  // Conflicts are read from git, so they outlast a reload and also show when the agent caused them.
  const conflict = (): LandProblem | null => {
    const { conflicts } = props.branch;
    if (conflicts.length === 0) return null;
    const summary = `Conflicts in ${count(conflicts.length, "file")}. Resolve them, then commit.`;
    return { summary, conflict: true, output: conflicts.join("\n"), handoff: conflictHandoff(conflicts) };
  };

  return (
    <footer class="flex flex-none flex-col gap-2 border-t p-2 pb-[max(0.5rem,env(safe-area-inset-bottom))]">
      <Show when={notes.state.problem ?? conflict()}>{(found) => <Problem problem={found()} />}</Show>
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
          {notes.state.working ?? describe(props.branch)}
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
        <Menu label="More git actions" actions={[...steps().slice(1), undo]} />
      </div>
    </footer>
  );
}

function Problem(props: { problem: LandProblem }): JSX.Element {
  const { subject, notes } = useReview();
  const handOver = (text: string): void => {
    tellAgent(subject, text);
    notes.set({ problem: null });
    closeSheet();
  };
  return (
    <div role="alert" class="flex flex-col gap-2 rounded-lg border border-warning/50 bg-warning/8 p-2">
      <div class="flex gap-2">
        <p class="wrap-anywhere min-w-0 flex-1 font-medium">{props.problem.summary}</p>
        <Show when={props.problem === notes.state.problem}>
          <IconButton icon={X} label="Dismiss" size="icon-sm" onClick={() => notes.set({ problem: null })} />
        </Show>
      </div>
      <ScrollBox
        as="pre"
        class="wrap-anywhere max-h-32 overflow-y-auto whitespace-pre-wrap font-mono text-xs"
      >
        {props.problem.output}
      </ScrollBox>
      <Show when={subject.thread.status === "active" && props.problem.handoff}>
        {(text) => (
          <Button
            consequential
            class="self-start"
            disabled={subject.thread.activity === "busy" && props.problem.conflict}
            onClick={() => handOver(text())}
          >
            Hand to the agent
          </Button>
        )}
      </Show>
    </div>
  );
}
