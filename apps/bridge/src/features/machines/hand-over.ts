import { setTimeout as delay } from "node:timers/promises";
import { settlesWithin } from "@trestle/system/deadline";
import { z } from "zod";
import type { SshConnection } from "../../runtime/ssh/connection.ts";
import { findBridge } from "./installation.ts";
import type { RemoteBridge } from "./remote-bridge.ts";

const LOOK_EVERY_MS = 500;
const PATIENCE_MS = 60_000;

const Threads = z.array(
  z.object({ kind: z.string(), activity: z.string(), attention: z.string().nullish() }),
);

interface Progress {
  onStep(text: string): void;
  signal: AbortSignal;
}

/** Version 0.1.0 cannot pass on an agent that talks through pipes. */
async function awaitTurns(bridge: RemoteBridge, { onStep, signal }: Progress): Promise<void> {
  for (; ; await delay(LOOK_EVERY_MS, undefined, { signal })) {
    const { length } = Threads.parse(await bridge.call("query", "threads.list")).filter(
      ({ kind, activity, attention }) =>
        kind !== "terminal" && (activity === "busy" || attention === "approval"),
    );
    if (length === 0) return;
    onStep(
      `Waiting for ${length === 1 ? "a turn" : `${length} turns`} to end, since that version cannot pass turns on`,
    );
  }
}

/** Has the installation that was copied to the machine take a running bridge's place, and cuts off no turn. */
export async function handOver(ssh: SshConnection, bridge: RemoteBridge, progress: Progress): Promise<void> {
  const { pid, program, url } = bridge.found;
  const passesTurnsOn = (await bridge.status()).protocol !== undefined;
  if (!passesTurnsOn) await awaitTurns(bridge, progress);
  progress.signal.throwIfAborted();
  progress.onStep("Starting the new version");
  await (passesTurnsOn
    ? bridge.call("mutation", "environment.restart", { successor: program })
    : bridge.call("mutation", "environment.stop"));
  await settlesWithin(bridge.closed, PATIENCE_MS);
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await delay(LOOK_EVERY_MS)) {
    const running = await findBridge(ssh, null);
    if (running ? running.pid !== pid : !passesTurnsOn) break;
  }
  const { hostname, port } = new URL(url);
  await findBridge(ssh, { host: hostname.replace(/^\[|\]$/g, ""), port });
}
