import { newId } from "@trestle/protocol/ids";
import { messageOf } from "@trestle/protocol/refusal";
import type { LandOutcome } from "@trestle/protocol/review";
import { attempt, toast } from "../../ui/toasts.tsx";
import { showPanel } from "../../workbench/panel-registry.ts";
import { notesOf, type Subject } from "./notes.ts";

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
      const { summary, url } = outcome;
      const action = url ? { label: "View", run: () => open(url, "_blank", "noopener") } : undefined;
      toast({ tone: "success", title: summary, action });
    } else {
      if (outcome.conflict) toast({ tone: "warning", title: outcome.summary });
      else set({ problem: outcome });
      showPanel("changes");
    }
    return outcome.ok;
  } finally {
    set({ working: null });
  }
}

export function landNow(
  subject: Subject,
  step: "update" | "abortMerge" | "branch" | "base",
): Promise<boolean> {
  const { review } = subject.environment.api;
  const threadId = subject.thread.id;
  if (step === "branch" || step === "base")
    return attempt("Could not push", () =>
      land(subject, "Pushing…", () => review.push.mutate({ threadId, which: step })),
    );
  const [failure, working] =
    step === "update" ? ["Could not update", "Updating…"] : ["Could not abort", "Aborting…"];
  return attempt(failure, () => land(subject, working, () => review[step].mutate({ threadId })));
}

export function redo({ environment, thread }: Subject, turn?: number): Promise<boolean> {
  return attempt("Could not redo", () => environment.api.review.redo.mutate({ threadId: thread.id, turn }));
}

export async function discard({ environment, thread }: Subject, path: string): Promise<void> {
  const { review } = environment.api;
  const threadId = thread.id;
  try {
    const turn = await review.discard.mutate({ threadId, path });
    const run = (): Promise<boolean> =>
      attempt("Could not undo", () => review.undo.mutate({ threadId, turn }));
    toast({ title: `Discarded ${path}`, action: { label: "Undo", run } });
  } catch (error) {
    toast({ tone: "error", title: "Could not discard", description: messageOf(error) });
  }
}
