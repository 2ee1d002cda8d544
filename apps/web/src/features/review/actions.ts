import { newId } from "@trestle/protocol/ids";
import { messageOf } from "@trestle/protocol/refusal";
import type { FilePart, LandOutcome } from "@trestle/protocol/review";
import { attempt, toast } from "../../ui/toasts.tsx";
import { showPanel } from "../../workbench/panel-registry.ts";
import { notesOf, type Subject, targetOf } from "./notes.ts";
import type { Review } from "./review-context.ts";

/** Through the outbox, so that it survives a lost connection like any other message. */
export function tellAgent({ environment, thread }: Subject, text: string): void {
  environment.outbox.send(thread.id, { id: newId(), text, files: [] });
}

/** Shows a step's progress and its failure in Changes. It rejects if the bridge refused to begin. */
export async function land(
  subject: Subject,
  working: string,
  step: () => Promise<LandOutcome>,
): Promise<boolean> {
  const { set } = notesOf(subject);
  set({ working, problem: null });
  try {
    const outcome = await step();
    if (outcome.ok) {
      const { summary, url, warning } = outcome;
      const action = url ? { label: "View", run: () => open(url, "_blank", "noopener") } : undefined;
      toast({ tone: warning ? "warning" : "success", title: summary, description: warning, action });
    } else {
      // Conflicts show there by themselves.
      if (!outcome.conflict) set({ problem: outcome });
      showPanel("changes");
    }
    return outcome.ok;
  } finally {
    set({ working: null });
  }
}

const STEPS = {
  update: ["Could not update", "Updating…"],
  rebase: ["Could not update", "Rebasing…"],
  pull: ["Could not update", "Updating…"],
  joinBase: ["Could not join them", "Joining…"],
  push: ["Could not push", "Pushing…"],
  pushBase: ["Could not push", "Pushing…"],
  proceed: ["Could not go on", "Going on…"],
  abort: ["Could not abort", "Aborting…"],
} as const;

/** For the steps that need no more from the user. */
export function landNow(subject: Subject, step: keyof typeof STEPS): Promise<boolean> {
  const { landing } = subject.environment.api;
  const target = targetOf(subject);
  const [failure, working] = STEPS[step];
  const take = (): Promise<LandOutcome> =>
    step === "rebase" ? landing.update.mutate({ ...target, method: step }) : landing[step].mutate(target);
  return attempt(failure, () => land(subject, working, take));
}

export function redo({ environment, thread }: Subject, turn?: number): Promise<boolean> {
  return attempt("Could not redo", () =>
    turn
      ? environment.api.review.redo.mutate({ threadId: thread.id, turn })
      : environment.api.history.redo.mutate({ threadId: thread.id }),
  );
}

export async function discard({ subject, scope }: Review, part: FilePart): Promise<void> {
  const { review } = subject.environment.api;
  const threadId = subject.thread.id;
  try {
    const turn = await review.discard.mutate({ threadId, ...part, uncommitted: scope() === "uncommitted" });
    const run = (): Promise<boolean> =>
      attempt("Could not undo", () => review.undo.mutate({ threadId, turn }));
    toast({ title: `Discarded ${part.hunks ? "part of " : ""}${part.path}`, action: { label: "Undo", run } });
  } catch (error) {
    toast({ tone: "error", title: "Could not discard", description: messageOf(error) });
  }
}
