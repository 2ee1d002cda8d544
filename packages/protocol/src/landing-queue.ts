import type { Landing } from "./thread.ts";

export interface QueueOptions {
  /** A conflict or a failure goes to the thread's agent. */
  fix: boolean;
  /** What changes after the thread was added waits for the user. */
  look: boolean;
}

export interface QueueEntry extends Landing {
  threadId: string;
  title: string;
}

/** It has neither landed nor been rejected. */
export const isQueued = (landing: Landing | null): boolean =>
  Boolean(landing) && landing?.state !== "landed" && landing?.state !== "rejected";

/** It goes on without the user. */
export const isUnderWay = (landing: Landing | null): boolean => isQueued(landing) && !landing?.hold;
