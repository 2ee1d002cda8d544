import { newId } from "@trestle/protocol/ids";
import { messageOf } from "@trestle/protocol/refusal";
import type { Checkpoint, LandOutcome } from "@trestle/protocol/review";
import { attempt, toast } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { showPanel } from "../../workbench/panel-registry.ts";
import { notesOf, type Subject } from "./notes.ts";
import type { ReviewStep } from "./steps.ts";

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

export function askToUndo(subject: Subject, checkpoint: Checkpoint): void {
  openDialog(() => import("./undo-dialog.tsx"), { subject, checkpoint });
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

function askToMerge(subject: Subject): void {
  const { id: threadId, baseBranch } = subject.thread;
  if (!baseBranch) throw new Error("This thread has no base branch.");
  openDialog(() => import("../../ui/confirm-dialog.tsx"), {
    title: `Merge into ${baseBranch}?`,
    text: `This thread's commits become part of ${baseBranch} on this machine. Nothing is pushed, and a conflict leaves ${baseBranch} as it is.`,
    submitLabel: "Merge",
    onConfirm: () =>
      land(subject, "Merging…", () => subject.environment.api.review.merge.mutate({ threadId })),
  });
}

async function askToUndoLast(subject: Subject): Promise<void> {
  const turns = await subject.environment.api.review.turns.query({ threadId: subject.thread.id });
  const last = turns.find(({ fileCount, undone }) => fileCount > 0 && !undone);
  if (last) askToUndo(subject, last);
  else toast({ title: "This thread has no turn left to undo" });
}

const STEPS: Record<ReviewStep, (subject: Subject) => unknown> = {
  "review.sendComments": (subject) => openDialog(() => import("./send-dialog.tsx"), { subject }),
  "review.commit": (subject) => openDialog(() => import("./commit-dialog.tsx"), { subject }),
  "review.update": (subject) => landNow(subject, "update"),
  "review.merge": askToMerge,
  "review.push": (subject) => landNow(subject, "branch"),
  "review.pullRequest": (subject) => openDialog(() => import("./pull-request-dialog.tsx"), { subject }),
  "review.undo": askToUndoLast,
  "review.redo": (subject) => redo(subject),
};

export function takeStep(subject: Subject, step: ReviewStep): unknown {
  return STEPS[step](subject);
}
