import type { BranchState, LandProblem } from "@trestle/protocol/review";
import X from "lucide-solid/icons/x";
import { type JSX, Show } from "solid-js";
import { Button, IconButton } from "../../ui/button.tsx";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { closeSheet } from "../../workbench/layout.ts";
import { land, landNow, tellAgent } from "./actions.ts";
import { targetOf } from "./notes.ts";
import { useReview } from "./review-context.ts";

const REMEDIES = {
  rebase: { label: "Update by rebase", step: "rebase" },
  "join-base": { label: "Join them", step: "joinBase" },
  pull: { label: "Merge them in", step: "pull" },
} as const;

/** What stopped a step of landing, and the ways on. */
export function Problem(props: { problem: LandProblem }): JSX.Element {
  const { subject: whole, notes, branches } = useReview();
  const subject = {
    ...whole,
    get branch(): BranchState | undefined {
      return branches().find(({ repository }) => repository === props.problem.repository);
    },
  };
  const { environment, thread } = subject;
  const handOver = (text: string): void => {
    tellAgent(subject, text);
    notes.set({ problem: null });
    closeSheet();
  };
  const replace = (lease: string): Promise<boolean> => {
    // The problem names the repository, and is cleared as the step begins.
    const target = { ...targetOf(subject), lease };
    return attempt("Could not push", () =>
      land(subject, "Pushing…", () => environment.api.landing.push.mutate(target)),
    );
  };
  return (
    <div role="alert" class="flex flex-col gap-2 rounded-lg border border-warning/50 bg-warning/8 p-2">
      <div class="flex gap-2">
        <p class="wrap-anywhere min-w-0 flex-1 font-medium">{props.problem.summary}</p>
        <Show when={props.problem === notes.state.problem}>
          <IconButton icon={X} label="Dismiss" size="icon-sm" onClick={() => notes.set({ problem: null })} />
        </Show>
      </div>
      <Show when={!props.problem.remedy && !props.problem.lease && props.problem.output}>
        <ScrollBox
          as="pre"
          class="wrap-anywhere max-h-32 overflow-y-auto whitespace-pre-wrap font-mono text-xs"
        >
          {props.problem.output}
        </ScrollBox>
      </Show>
      <div class="flex flex-wrap gap-2 empty:hidden">
        <Show when={props.problem.remedy}>
          {(remedy) => (
            <Button consequential={remedy()} onClick={() => landNow(subject, REMEDIES[remedy()].step)}>
              {REMEDIES[remedy()].label}
            </Button>
          )}
        </Show>
        <Show when={props.problem.lease}>
          {(lease) => (
            <Button consequential={lease()} variant="destructive" onClick={() => replace(lease())}>
              Replace and push
            </Button>
          )}
        </Show>
        <Show when={thread.status === "active" && props.problem.handoff}>
          {(text) => (
            <Button
              consequential
              disabled={thread.activity === "busy" && props.problem.conflict}
              onClick={() => handOver(text())}
            >
              Hand to the agent
            </Button>
          )}
        </Show>
      </div>
    </div>
  );
}
