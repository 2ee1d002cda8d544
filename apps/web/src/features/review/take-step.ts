import type { Checkpoint } from "@trestle/protocol/review";
import { toast } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { land, landNow, redo } from "./actions.ts";
import type { Subject } from "./notes.ts";
import type { ReviewStep } from "./steps.ts";

export function askToUndo(subject: Subject, checkpoint: Checkpoint): void {
  openDialog(() => import("./undo-dialog.tsx"), { subject, checkpoint });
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
