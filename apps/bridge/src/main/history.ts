import { historyRouter } from "../api/routers/history.ts";
import { reviewRouter } from "../api/routers/review.ts";
import { FileRewind } from "../features/history/file-rewind.ts";
import { Forks } from "../features/history/forks.ts";
import { Imports } from "../features/history/imports.ts";
import { Rewinds } from "../features/history/rewinds.ts";
import { Claims } from "../features/review/claims.ts";
import { TurnUndo } from "../features/review/undo.ts";
import { ReviewWatcher } from "../features/review/watch.ts";
import { RewindStore } from "../records/rewinds.ts";
import type { Services } from "./services.ts";

// The two routers that look at a thread's past and change it. They load together, since they share these parts.

const claimsOf = ({ checkpoints, threads, transcripts, turns }: Services): Claims =>
  new Claims(checkpoints, threads, transcripts, turns);

const undoOf = (services: Services): TurnUndo =>
  new TurnUndo(
    services.checkouts,
    services.checkpoints,
    claimsOf(services),
    services.conversations,
    services.standings,
    services.transcripts,
  );

export async function createReviewRouter(services: Services): Promise<ReturnType<typeof reviewRouter>> {
  const { checkouts, checkpoints, conversations, standings, threads } = services;
  const { diffs, looks } = await services.comparisons();
  const watcher = new ReviewWatcher(checkouts, checkpoints, diffs, standings, threads);
  return reviewRouter(
    checkouts,
    checkpoints,
    conversations,
    diffs,
    looks,
    standings,
    threads,
    undoOf(services),
    watcher,
  );
}

export function createHistoryRouter(services: Services): ReturnType<typeof historyRouter> {
  const { attachments, checkouts, checkpoints, conversations, database, lifecycle, projects } = services;
  const { standings, threads, transcripts, turns, userGit } = services;
  const files = new FileRewind(checkpoints, claimsOf(services), threads, userGit);
  const store = new RewindStore(database);
  return historyRouter(
    new Forks(
      attachments,
      checkouts,
      checkpoints,
      conversations,
      lifecycle,
      standings,
      threads,
      transcripts,
      turns,
    ),
    new Imports(conversations, lifecycle, projects, store, threads, transcripts, turns),
    new Rewinds(
      checkouts,
      checkpoints.store,
      conversations,
      database,
      files,
      standings,
      store,
      threads,
      transcripts,
      turns,
    ),
    threads,
    transcripts,
    turns,
    undoOf(services),
  );
}
