import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { BranchState, Diff, ReviewState } from "@trestle/protocol/review";
import { Changes } from "@trestle/system/changes";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts, ThreadCheckout } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { readBranchState } from "../../workspace/git/branch-state.ts";
import type { Standings } from "../threads/standings.ts";
import type { DiffRequest, Diffs } from "./diffs.ts";

const SHORTEST_PAUSE_MS = 1500;
// However large the repository, looking at it takes at most a fifth of the time.
const PAUSE_PER_WORK = 4;

const NO_DIFF: Diff = { files: [], version: "", fileCount: 0, additions: 0, deletions: 0 };

/** Follows what the Changes panel shows. */
export class ReviewWatcher {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
    private readonly diffs: Diffs,
    private readonly standings: Standings,
    private readonly threads: Threads,
  ) {}

  /** Asks git at intervals, since file watchers run out on large trees and miss changes on mounted ones. */
  async *watch(request: DiffRequest, signal: AbortSignal | undefined): AsyncGenerator<ReviewState> {
    const due = new Changes();
    const stopListening = this.checkouts.changes.listen((id) => id === request.threadId && due.notify());
    let timer: NodeJS.Timeout | undefined;
    let sent = "";
    try {
      for await (const _ of due.follow(signal)) {
        clearTimeout(timer);
        const started = performance.now();
        const state = await this.readState(request);
        const pause = Math.max(SHORTEST_PAUSE_MS, PAUSE_PER_WORK * (performance.now() - started));
        timer = setTimeout(() => due.notify(), pause).unref();
        const text = JSON.stringify(state);
        if (text !== sent) {
          yield state;
          await this.standings.count(request.threadId);
        }
        sent = text;
      }
    } finally {
      clearTimeout(timer);
      stopListening();
    }
  }

  private async readState(request: DiffRequest): Promise<ReviewState> {
    const { threadId } = request;
    try {
      const [first, ...others] = await this.checkouts.requireAll(threadId);
      const stateOf = (checkout: ThreadCheckout): Promise<BranchState> =>
        readBranchState(checkout, this.threads.checkout(checkout));
      const branches = await Promise.all([stateOf(first), ...others.map(stateOf)]);
      const diff = await this.diffs
        .read({ ...request, isOnScreen: !request.hideIgnored, isPolled: true }, LIMITS.reviewFiles)
        .catch((error: unknown) => {
          // An amend or a rebase has replaced the commit. The list that goes with this tells the client so.
          if (
            request.commit &&
            !branches.some(({ commits }) => commits.some(({ id }) => id === request.commit))
          )
            return NO_DIFF;
          throw error;
        });
      return { kind: "ready", diff, branches, checkpoints: this.checkpoints.list(threadId) };
    } catch (error) {
      if (error instanceof Refusal) return { kind: "unavailable", reason: error.message };
      throw error;
    }
  }
}
