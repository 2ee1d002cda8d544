import { z } from "zod";
import type { Arrivals } from "../../features/transfers/arrivals.ts";
import type { Clones } from "../../features/transfers/clones.ts";
import type { Departures } from "../../features/transfers/departures.ts";
import { ObjectName } from "../../workspace/transfer/uncommitted.ts";
import { ByThread, procedure, router } from "../trpc/trpc.ts";

const owner = procedure("owner", "environment");
const ofThread = procedure("owner", "thread").input(ByThread);
const Name = z.string().max(300);
const Place = z.object({ projectId: z.string(), provider: z.string() });
const Folder = z.object({ path: z.string().max(4096) });

/** The steps that a client takes in `moveThread` and `cloneProject`. */
export const transfersRouter = (arrivals: Arrivals, clones: Clones, departures: Departures) =>
  router({
    expectThread: owner.input(Place.extend(ByThread.shape)).mutation(({ input }) => arrivals.expect(input)),
    packThread: ofThread
      .input(z.object({ known: z.array(ObjectName).max(10_000) }))
      .mutation(({ input }) => departures.pack(input.threadId, input.known)),
    unpackThread: owner
      .input(Place.extend({ parcelId: z.uuid(), from: Name }))
      .mutation(({ input }) => arrivals.unpack(input)),
    leave: ofThread
      .input(z.object({ fingerprint: z.string(), to: Name }))
      .mutation(({ input }) => departures.leave(input.threadId, input.fingerprint, input.to)),
    expectProject: owner.input(Folder).mutation(({ input }) => clones.expect(input.path)),
    packProject: owner
      .input(z.object({ projectId: z.string() }))
      .mutation(({ input }) => clones.pack(input.projectId)),
    unpackProject: owner
      .input(Folder.extend({ parcelId: z.uuid() }))
      .mutation(({ input }) => clones.unpack(input.parcelId, input.path)),
  });
