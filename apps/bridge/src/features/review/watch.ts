import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { ReviewState } from "@trestle/protocol/review";
import { Changes } from "@trestle/system/changes";
import type { Services } from "../../main/services.ts";
import { readBranchState } from "../../workspace/git/branch-state.ts";
import { type DiffRequest, readDiff } from "./diffs.ts";

const SHORTEST_PAUSE_MS = 1500;
// However large the repository, looking at it takes at most a fifth of the time.
const PAUSE_PER_WORK = 4;

async function readState(use: Services, request: DiffRequest): Promise<ReviewState> {
  const { threadId } = request;
  try {
    const checkout = await use.checkouts.require(threadId);
    const branch = await readBranchState(checkout, use.threads.require(threadId).baseBranch);
    const diff = await readDiff(use, request, LIMITS.reviewFiles);
    return { kind: "ready", diff, branch, checkpoints: use.checkpoints.list(threadId) };
  } catch (error) {
    if (error instanceof Refusal) return { kind: "unavailable", reason: error.message };
    throw error;
  }
}

/** Asks git at intervals, since file watchers run out on large trees and miss changes on mounted ones. */
export async function* watchReview(
  use: Services,
  request: DiffRequest,
  signal: AbortSignal | undefined,
): AsyncGenerator<ReviewState> {
  const due = new Changes();
  const stopListening = use.checkouts.changes.listen((id) => id === request.threadId && due.notify());
  let timer: NodeJS.Timeout | undefined;
  let sent = "";
  try {
    for await (const _ of due.follow(signal)) {
      clearTimeout(timer);
      const started = performance.now();
      const state = await readState(use, request);
      const pause = Math.max(SHORTEST_PAUSE_MS, PAUSE_PER_WORK * (performance.now() - started));
      timer = setTimeout(() => due.notify(), pause).unref();
      const text = JSON.stringify(state);
      if (text !== sent) yield state;
      sent = text;
    }
  } finally {
    clearTimeout(timer);
    stopListening();
  }
}
