import { join } from "node:path";
import { PullLinks } from "../github/links.ts";
import { TranscriptSearch } from "../search/service.ts";
import type { Services } from "../services.ts";
import type { Shutdown } from "../shutdown.ts";
import type { Database } from "../storage/database.ts";
import { UsageLedger } from "../usage/ledger.ts";
import { Checkouts } from "./checkouts.ts";
import { CheckpointStore } from "./checkpoint-store.ts";
import { Checkpoints } from "./checkpoints.ts";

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
    sweeping = import("./retention.ts")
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
