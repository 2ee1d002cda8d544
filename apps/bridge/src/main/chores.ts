import type { RefWatch } from "../features/threads/ref-watch.ts";
import type { Logger } from "../platform/log.ts";
import type { Shutdown } from "../platform/shutdown.ts";
import { keysOf } from "../records/threads/checkouts.ts";
import type { Services } from "./services.ts";

const FIRST_SWEEP_MS = 2000;
const SWEEP_EVERY_MS = 6 * 3_600_000;

interface Chore {
  name: string;
  firstMs: number;
  everyMs: number;
  run(signal: AbortSignal): Promise<void>;
}

/** What the bridge does by itself now and then. Each loads its code when it first has work. */
export function startChores(services: Services, shutdown: Shutdown): void {
  const { attachments, checkpoints, config, log, projects, pullLinks, standings, threads, userGit } =
    services;
  const { git_watch: watchMs } = config.current.deadlines;
  let refWatch: RefWatch | undefined;
  const chores: Chore[] = [
    {
      name: "expire destroyed threads",
      firstMs: FIRST_SWEEP_MS,
      everyMs: SWEEP_EVERY_MS,
      run: async () =>
        (await import("../features/threads/retention.ts")).expireDestroyed(
          attachments,
          checkpoints,
          services.paths,
          threads,
          log,
        ),
    },
    {
      name: "follow branches",
      firstMs: watchMs,
      everyMs: watchMs,
      run: async (signal) => {
        refWatch ??= new (await import("../features/threads/ref-watch.ts")).RefWatch(
          config,
          projects,
          standings,
          threads,
          userGit,
        );
        await refWatch.look(signal);
      },
    },
    {
      name: "see whether checks still hold",
      firstMs: watchMs,
      everyMs: watchMs,
      run: async (signal) => {
        for (const { id, check, status, activity } of threads.list())
          if (check === "passed" && status === "active" && activity === "idle" && !signal.aborted)
            await standings.count(id);
      },
    },
    {
      name: "index transcripts",
      firstMs: watchMs,
      everyMs: watchMs,
      run: async (signal) => {
        const { TranscriptSearch } = await import("../features/search/transcript-search.ts");
        await new TranscriptSearch(services.database, services.transcripts).limitBacklog(signal);
      },
    },
    {
      name: "follow pull requests",
      firstMs: watchMs,
      everyMs: 6 * watchMs,
      run: async (signal) => {
        for (const key of threads
          .list()
          .filter(({ status }) => status === "active")
          .flatMap(keysOf)) {
          const state = pullLinks.urlOf(key) && (threads.checkout(key).pull?.state ?? "open");
          if ((state === "open" || state === "draft") && !signal.aborted)
            await (await services.threadPulls()).refresh(key);
        }
      },
    },
    {
      name: "merge pull requests",
      firstMs: watchMs,
      everyMs: watchMs,
      run: async (signal) => {
        for (const key of pullLinks.waiting())
          if (!signal.aborted) await (await services.threadPulls()).tryMerge(key);
      },
    },
  ];
  for (const chore of chores) shutdown.add(repeat(chore, log));
}

/** Returns what stops it, and waits for a run in progress. */
function repeat({ name, firstMs, everyMs, run }: Chore, log: Logger): () => Promise<void> {
  const stopping = new AbortController();
  let running = Promise.resolve();
  const next = (): void => {
    running = run(stopping.signal)
      .catch((error: unknown) => log.warn({ err: error }, `could not ${name}`))
      .then(() => {
        if (!stopping.signal.aborted) timer = setTimeout(next, everyMs);
      });
  };
  let timer = setTimeout(next, firstMs);
  return () => {
    stopping.abort();
    clearTimeout(timer);
    return running;
  };
}
