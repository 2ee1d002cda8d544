import { join } from "node:path";
import { PullLinks } from "../features/pulls/links.ts";
import { TranscriptSearch } from "../features/search/transcript-search.ts";
import type { Services } from "./services.ts";
import type { Shutdown } from "../platform/shutdown.ts";
import type { Database } from "../platform/database.ts";
import { UsageLedger } from "../records/usage.ts";
import { Checkouts } from "../workspace/checkouts.ts";
import { CheckpointStore } from "../records/checkpoints.ts";
import { Checkpoints } from "../workspace/checkpoints/checkpoints.ts";

const FIRST_SWEEP_MS = 2000;
const SWEEP_EVERY_MS = 6 * 3_600_000;

export interface ReviewServices {
  checkouts: Checkouts;
  checkpoints: Checkpoints;
  pullLinks: PullLinks;
  search: TranscriptSearch;
  usage: UsageLedger;
}

type Dependencies = Pick<Services, "events" | "log" | "paths" | "threads" | "transcripts" | "turns">;

export function createReviewServices(
  use: Dependencies,
  database: Database,
  shutdown: Shutdown,
): ReviewServices {
  const checkouts = new Checkouts(use.threads, join(use.paths.root, "indexes"), use.events);
  const checkpoints = new Checkpoints(
    new CheckpointStore(database),
    checkouts,
    use.transcripts,
    use.turns,
    use.log,
  );
  shutdown.add(() => checkpoints.drained());
  return {
    checkouts,
    checkpoints,
    pullLinks: new PullLinks(database),
    search: new TranscriptSearch(database, use.transcripts),
    usage: new UsageLedger(database),
  };
}

export function keepExpiring(services: Services, shutdown: Shutdown): void {
  let sweeping: Promise<void> | undefined;
  const sweep = (): void => {
    sweeping = import("../features/threads/retention.ts")
      .then(({ expireDestroyed }) => expireDestroyed(services))
      .catch((error: unknown) => services.log.warn({ err: error }, "could not expire destroyed threads"));
    timer = setTimeout(sweep, SWEEP_EVERY_MS);
  };
  let timer = setTimeout(sweep, FIRST_SWEEP_MS);
  shutdown.add(() => {
    clearTimeout(timer);
    return sweeping;
  });
}
