import type { Thread } from "@trestle/protocol/thread";
import type { Environment } from "../../client/environment.ts";
import { attempt } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";

export const hasWorkToLand = ({
  status,
  worktree,
  baseBranch,
  repositories,
  landed,
  changedFiles,
}: Thread): boolean =>
  status === "active" &&
  worktree &&
  baseBranch !== null &&
  repositories.length === 0 &&
  !landed &&
  changedFiles > 0;

export function askToQueue(environment: Environment, threads: Thread[]): void {
  openDialog(() => import("./queue-dialog.tsx"), { threads }, environment);
}

/** Lets a thread go on that waits for the user. */
export function release({ api }: Environment, { id: threadId, landing }: Thread): Promise<boolean> {
  return attempt("Could not go on", () => api.landingQueue.release.mutate({ threadId, tree: landing?.tree }));
}

export function takeOut({ api }: Environment, { id: threadId }: Thread): Promise<boolean> {
  return attempt("Could not take it out", () => api.landingQueue.remove.mutate({ threadId }));
}
