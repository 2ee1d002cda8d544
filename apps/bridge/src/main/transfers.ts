import { transfersRouter } from "../api/routers/transfers.ts";
import { Arrivals } from "../features/transfers/arrivals.ts";
import { Clones } from "../features/transfers/clones.ts";
import { Departures } from "../features/transfers/departures.ts";
import type { Services } from "./services.ts";

export async function createTransfersRouter(services: Services): Promise<ReturnType<typeof transfersRouter>> {
  const {
    attachments,
    checkouts,
    conversations,
    lifecycle,
    projects,
    standings,
    threads,
    transcripts,
    turns,
  } = services;
  const parcels = await services.parcels();
  return transfersRouter(
    new Arrivals(
      attachments,
      conversations,
      lifecycle,
      parcels,
      projects,
      standings,
      threads,
      transcripts,
      turns,
    ),
    new Clones(parcels, projects, threads, services.userGit),
    new Departures(attachments, checkouts, conversations, lifecycle, parcels, threads, transcripts, turns),
  );
}
