import { type Checkpoint, isUndoable } from "@trestle/protocol/review";
import { toast } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { showPanel } from "../../workbench/panel-registry.ts";
import type { TurnReview } from "../../workbench/turn-review.ts";
import { startCheck } from "../checks/check-actions.ts";
import { askToQueue } from "../queue/queue-actions.ts";
import { landNow, redo } from "./actions.ts";
import { notesOf, type Subject } from "./notes.ts";
import type { ReviewStep } from "./steps.ts";

export function askToUndo(subject: Subject, checkpoint: Checkpoint): void {
  openDialog(() => import("./undo-dialog.tsx"), { subject, checkpoint });
}

function askToMerge(subject: Subject): void {
  if (!subject.thread.baseBranch) throw new Error("This thread has no base branch.");
  openDialog(() => import("./merge-dialog.tsx"), { subject });
}

async function askToUndoLast(subject: Subject): Promise<void> {
  const turns = await subject.environment.api.review.turns.query({ threadId: subject.thread.id });
  const last = turns.find(isUndoable);
  if (last) askToUndo(subject, last);
  else toast({ title: "This thread has no turn left to undo" });
}

const STEPS: Record<ReviewStep, (subject: Subject) => unknown> = {
  "review.sendComments": (subject) => openDialog(() => import("./send-dialog.tsx"), { subject }),
  "review.commit": (subject) => openDialog(() => import("./commit-dialog.tsx"), { subject }),
  "review.update": (subject) => landNow(subject, "update"),
  "review.rebase": (subject) => landNow(subject, "rebase"),
  "review.base": (subject) => openDialog(() => import("./base-dialog.tsx"), { subject }),
  "review.conflicts": (subject) => openDialog(() => import("./conflicts-dialog.tsx"), { subject }),
  "review.merge": askToMerge,
  "review.queue": ({ environment, thread }) => askToQueue(environment, [thread]),
  "review.opinion": (subject) => openDialog(() => import("./opinion-dialog.tsx"), { subject }),
  "check.run": ({ environment, thread }) => startCheck(environment, thread, "run"),
  "check.fix": ({ environment, thread }) => startCheck(environment, thread, "fix"),
  "review.push": (subject) => landNow(subject, "push"),
  "review.pullRequest": (subject) => openDialog(() => import("./pull-request-dialog.tsx"), { subject }),
  "review.undo": askToUndoLast,
  "review.redo": (subject) => redo(subject),
};

export function takeStep(subject: Subject, step: ReviewStep): unknown {
  return STEPS[step](subject);
}

export const TURN_STEPS: Record<keyof TurnReview, (subject: Subject, turn: number) => unknown> = {
  show(subject, turn) {
    notesOf(subject).set({ scope: `${turn}` });
    showPanel("changes");
  },
  async undo(subject, turn) {
    const turns = await subject.environment.api.review.turns.query({ threadId: subject.thread.id });
    const checkpoint = turns.find(({ number }) => number === turn);
    if (checkpoint) askToUndo(subject, checkpoint);
  },
  redo,
};
