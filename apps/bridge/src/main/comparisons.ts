import { Diffs } from "../features/review/diffs.ts";
import { Looks } from "../features/review/looks.ts";
import type { Logger } from "../platform/log.ts";
import type { EventStream } from "../records/events.ts";
import type { Threads } from "../records/threads/threads.ts";
import type { Checkouts } from "../workspace/checkouts.ts";
import type { Checkpoints } from "../workspace/checkpoints/checkpoints.ts";

export interface Comparisons {
  diffs: Diffs;
  looks: Looks;
}

export function createComparisons(
  checkouts: Checkouts,
  checkpoints: Checkpoints,
  events: EventStream,
  log: Logger,
  threads: Threads,
): Comparisons {
  const looks = new Looks(checkouts, events, log, threads, checkpoints.vaults);
  return { looks, diffs: new Diffs(checkouts, checkpoints, looks, threads) };
}
