import { type BranchState, conflictHandoff, type LandProblem } from "@trestle/protocol/review";
import MessageSquare from "lucide-solid/icons/message-square";
import { type Accessor, createMemo, For, type JSX, type ParentProps, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { Button } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { Menu, type MenuAction } from "../../ui/menu.tsx";
import { Spinner } from "../../ui/states.tsx";
import { CheckBar } from "../checks/check-bar.tsx";
import { isUnsent } from "./comments.ts";
import { baseSteps, describe, type LandStep, stepsFor, stepsForAll, threadSteps } from "./land-steps.ts";
import type { Subject } from "./notes.ts";
import { Problem } from "./problem.tsx";
import { PullStrip } from "./pull-strip.tsx";
import { leadOf, useReview } from "./review-context.ts";
import { takeStep } from "./take-step.ts";

const hasNews = ({ uncommitted, ahead, operation, landed, unpushed }: BranchState): boolean =>
  uncommitted + ahead + unpushed > 0 || operation !== null || landed;

/** Conflicts are read from git, so they outlast a reload and also show when the agent caused them. */
function conflictIn(branches: BranchState[]): LandProblem | null {
  const branch = branches.find(({ conflicts }) => conflicts.length > 0);
  if (!branch) return null;
  const paths = branch.conflicts.map((path) => leadOf(branch) + path);
  return {
    summary: `Conflicts in ${count(paths.length, "file")}.`,
    conflict: true,
    output: paths.join("\n"),
    handoff: conflictHandoff(paths, branch.operation),
  };
}

/** `version` differs whenever the changes on show do. */
export function LandBar(props: { version: string }): JSX.Element {
  const { subject, notes, branches, pulls } = useReview();
  const isSeveral = subject.thread.repositories.length > 0;
  const comments = (): number => notes.comments().filter(isUnsent).length;
  const submodules = (): string[] =>
    branches().flatMap((branch) => branch.editedSubmodules.map((path) => leadOf(branch) + path));
  const changed = (): string[] =>
    branches()
      .filter(hasNews)
      .map(({ repository }) => repository);
  const stepsIn = (about: Subject, branch: BranchState): LandStep[] =>
    stepsFor(about, branch, pulls().get(branch.repository)?.value()?.state === "open");
  const pullOf = (about: Subject, branch: Accessor<BranchState>): JSX.Element => (
    <Show when={pulls().get(branch().repository)} keyed>
      {(query) => <PullStrip subject={about} branch={branch()} query={query} />}
    </Show>
  );
  const status = (resting: string): JSX.Element => (
    <p role="status" class="flex items-center gap-1.5">
      <Show when={notes.state.working}>
        <Spinner />
      </Show>
      {notes.state.working ?? resting}
    </p>
  );

  const repositoryRow = (branch: Accessor<BranchState>): JSX.Element => {
    const { repository } = branch();
    const about = {
      ...subject,
      // A dialog outlasts the row that opened it.
      get branch(): BranchState | undefined {
        return branches().find((each) => each.repository === repository);
      },
    };
    return (
      <section aria-label={`Repository ${repository}`} class="flex flex-col gap-1.5">
        <StepRow
          steps={stepsIn(about, branch())}
          more={baseSteps(about, branch())}
          menu={`Git actions for ${repository}`}
          small
        >
          <p class="truncate">
            <span class="font-medium text-foreground">{repository}</span> ·{" "}
            {describe(branch(), subject.thread)}
          </p>
        </StepRow>
        {pullOf(about, branch)}
      </section>
    );
  };

  return (
    <footer class="flex max-h-[60%] flex-none flex-col gap-2 overflow-y-auto border-t p-2 pb-[max(0.5rem,env(safe-area-inset-bottom))] *:flex-none">
      <Show when={notes.state.problem ?? conflictIn(branches())}>
        {(found) => <Problem problem={found()} />}
      </Show>
      <Show when={submodules().length > 0}>
        <p class="wrap-anywhere px-1 text-warning-foreground text-xs">
          Uncommitted changes in {submodules().join(", ")} are not shown here. Commit them in that submodule.
        </p>
      </Show>
      <CheckBar version={props.version} />
      <Show when={!isSeveral && branches()[0]}>{(branch) => pullOf(subject, branch)}</Show>
      <Show when={comments() > 0}>
        <Button variant="default" onClick={() => takeStep(subject, "review.sendComments")}>
          <MessageSquare />
          Send {count(comments(), "comment")}…
        </Button>
      </Show>
      <Show when={isSeveral}>
        <For each={changed()}>
          {(name) => (
            <Show when={branches().find(({ repository }) => repository === name)}>{repositoryRow}</Show>
          )}
        </For>
        <StepRow steps={stepsForAll(subject, branches())} more={threadSteps(subject)} menu="More git actions">
          {status(
            `${subject.thread.landed ? "Landed" : "Work"} in ${changed().length} of ${branches().length} repositories`,
          )}
        </StepRow>
      </Show>
      <Show when={!isSeveral && branches()[0]}>
        {(branch) => (
          <StepRow
            steps={stepsIn(subject, branch())}
            more={[...baseSteps(subject, branch()), ...threadSteps(subject)]}
            menu="More git actions"
          >
            {status(describe(branch(), subject.thread))}
          </StepRow>
        )}
      </Show>
    </footer>
  );
}

/** The first likely step has a button, and the others are in the menu. */
function StepRow(
  props: ParentProps<{ steps: LandStep[]; more: MenuAction[]; menu: string; small?: boolean }>,
): JSX.Element {
  const { notes } = useReview();
  const steps = createMemo(() => props.steps);
  const next = createMemo(() => steps().find(({ isUnlikely }) => !isUnlikely));
  return (
    <div class="flex items-center gap-1">
      <div class="min-w-0 flex-1 px-1 text-muted-foreground text-xs">{props.children}</div>
      <Show when={next()}>
        {(step) => (
          <Button
            consequential={step().label}
            size={props.small ? "sm" : "default"}
            class="max-w-[60%]"
            disabled={notes.state.working !== null}
            onClick={() => step().run()}
          >
            <Dynamic component={step().icon} />
            <span class="truncate">{step().label}</span>
          </Button>
        )}
      </Show>
      <Menu label={props.menu} actions={[...steps().filter((step) => step !== next()), ...props.more]} />
    </div>
  );
}
