import type { Project } from "./project.ts";
import { messageOf } from "./refusal.ts";
import type { Thread } from "./thread.ts";

// No bridge holds another's token, so the client carries a parcel from one to the other.

interface Call<Input, Output> {
  mutate(input: Input): Promise<Output>;
}

export interface Parcel {
  parcelId: string;
  bytes: number;
}

/** One end of a transfer. */
export interface Depot {
  name: string;
  transfers: {
    expectThread: Call<{ threadId: string; projectId: string; provider: string }, string[]>;
    packThread: Call<{ threadId: string; known: string[] }, Parcel & { fingerprint: string }>;
    unpackThread: Call<{ parcelId: string; projectId: string; provider: string; from: string }, Thread>;
    leave: Call<{ threadId: string; fingerprint: string; to: string }, Thread>;
    expectProject: Call<{ path: string }, unknown>;
    packProject: Call<{ projectId: string }, Parcel>;
    unpackProject: Call<{ parcelId: string; path: string }, Project>;
  };
}

export interface Carriage {
  from: Depot;
  to: Depot;
  carry(path: string, bytes: number): Promise<unknown>;
  onStep(text: string): void;
  /** It gives the transfer up, unless the other side has begun to unpack. */
  signal?: { throwIfAborted(): void };
}

async function deliver(
  { carry, onStep, signal, to }: Carriage,
  { parcelId, bytes }: Parcel,
): Promise<string> {
  signal?.throwIfAborted();
  onStep(`Sending ${Math.max(0.1, bytes / 1e6).toFixed(1)} MB to ${to.name}`);
  await carry(`/api/parcels/${parcelId}`, bytes);
  signal?.throwIfAborted();
  onStep(`Unpacking on ${to.name}`);
  return parcelId;
}

/** A refusal comes with data. Without it, the connection was lost, and the other side may have finished. */
const explainSilence =
  ({ name }: Depot) =>
  (error: unknown): never => {
    if (error instanceof Error && "data" in error && error.data) throw error;
    throw new Error(
      `The connection to ${name} was lost while it was unpacking. Nothing has changed here. Look whether it has the copy before you try again.`,
    );
  };

/** Resolves with the copy. The original is archived last, so a failure at any step loses nothing. */
export async function moveThread(
  carriage: Carriage,
  { threadId, ...place }: { threadId: string; projectId: string; provider: string },
): Promise<Thread> {
  const { from, to, onStep } = carriage;
  onStep("Packing the thread");
  const known = await to.transfers.expectThread.mutate({ ...place, threadId });
  const { fingerprint, ...parcel } = await from.transfers.packThread.mutate({ threadId, known });
  const parcelId = await deliver(carriage, parcel);
  const copy = await to.transfers.unpackThread
    .mutate({ ...place, parcelId, from: from.name })
    .catch(explainSilence(to));
  await from.transfers.leave.mutate({ threadId, fingerprint, to: to.name }).catch((error: unknown) => {
    throw new Error(`${to.name} has a copy now, but the original was not archived. ${messageOf(error)}`);
  });
  return copy;
}

export async function cloneProject(carriage: Carriage, projectId: string, path: string): Promise<Project> {
  const { from, to, onStep } = carriage;
  onStep("Packing the repository");
  await to.transfers.expectProject.mutate({ path });
  const parcelId = await deliver(carriage, await from.transfers.packProject.mutate({ projectId }));
  return to.transfers.unpackProject.mutate({ parcelId, path }).catch(explainSilence(to));
}
