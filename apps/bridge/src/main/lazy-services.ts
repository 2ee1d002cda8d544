import type { LandingQueue } from "../features/landing-queue/landing-queue.ts";
import type { Tunnels } from "../features/machines/tunnels.ts";
import type { ThreadPulls } from "../features/pulls/thread-pulls.ts";
import type { Parcels } from "../features/transfers/parcels.ts";
import type { Shutdown } from "../platform/shutdown.ts";
import { SshEnvironmentStore } from "../records/ssh-environments.ts";
import type { Comparisons } from "./comparisons.ts";
import type { EagerServices } from "./eager-services.ts";
import { type OnDemand, onDemand } from "./on-demand.ts";
import type { PreviewServices } from "./previews.ts";

/** What is loaded when it is first needed, and then shared. */
export interface LazyServices {
  comparisons(): Promise<Comparisons>;
  landingQueue(): Promise<LandingQueue>;
  parcels(): Promise<Parcels>;
  previews(): Promise<PreviewServices>;
  threadPulls(): Promise<ThreadPulls>;
  /** Needed at the start if there are any. */
  tunnels(): Promise<Tunnels>;
}

/** Loads nothing yet. What has been loaded stops before the services that it uses. */
export function createLazyServices(eager: EagerServices, shutdown: Shutdown): LazyServices {
  const { access, address, checkFollower, checkouts, checkpoints, checks, config, conversations } = eager;
  const { database, environment, events, landings, log, paths, ports, processes, programs, projects } = eager;
  const { pullLinks, sandboxes, scripts, searchPath, standings, threads, transcripts, turns, userGit } =
    eager;

  const landingQueue: OnDemand<LandingQueue> = onDemand(() =>
    Promise.all([
      import("../features/landing-queue/landing-queue.ts"),
      import("../features/landing-queue/passage.ts"),
    ]).then(
      ([{ LandingQueue }, { Passage }]) =>
        new LandingQueue(
          checks,
          config,
          conversations,
          database,
          log,
          new Passage(checkouts, checkpoints, checks, landings, projects, scripts, threads),
          scripts,
          standings,
          threads,
          transcripts,
          turns,
          events,
        ),
    ),
  );
  shutdown.add(async () => {
    const queue = await landingQueue.ifLoaded();
    await Promise.all([queue?.close(), checkFollower.close()]);
  });

  const threadPulls: OnDemand<ThreadPulls> = onDemand(() =>
    import("../features/pulls/thread-pulls.ts").then(
      ({ ThreadPulls }) =>
        new ThreadPulls(
          config,
          conversations,
          programs,
          projects,
          pullLinks,
          standings,
          threads,
          transcripts,
          userGit,
        ),
    ),
  );

  const comparisons: OnDemand<Comparisons> = onDemand(() =>
    import("./comparisons.ts").then(({ createComparisons }) =>
      createComparisons(checkouts, checkpoints, events, log, threads),
    ),
  );

  const previews: OnDemand<PreviewServices> = onDemand(() =>
    import("./previews.ts").then(({ createPreviews }) =>
      createPreviews(access, address, config, ports, sandboxes, threads),
    ),
  );
  shutdown.add(async () => (await previews.ifLoaded())?.gateway.close());

  const tunnels: OnDemand<Tunnels> = onDemand(async () => {
    const { Tunnels } = await import("../features/machines/tunnels.ts");
    const tools = { groups: processes, paths, searchPath };
    return new Tunnels(access, config, environment, new SshEnvironmentStore(database), tools);
  });
  shutdown.add(async () => (await tunnels.ifLoaded())?.close());

  const parcels: OnDemand<Parcels> = onDemand(() =>
    import("../features/transfers/parcels.ts").then(({ Parcels }) => new Parcels(paths.parcels)),
  );

  return { comparisons, landingQueue, parcels, previews, threadPulls, tunnels };
}
