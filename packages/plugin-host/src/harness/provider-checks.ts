import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { DeclaredProvider } from "@trestle/protocol/plugin-agent";
import { settlesWithin } from "@trestle/system/deadline";
import type { Sidecar } from "../formats/planeai/backend.ts";
import { UNKNOWN_SESSION } from "../formats/planeai/provider-sessions.ts";
import { SidecarError } from "../formats/planeai/requests.ts";
import type { DrivenThread } from "../model/plugin-agents.ts";
import type { CheckContext } from "./check-context.ts";
import { type Check, RuleBroken } from "./checks.ts";

const TURN_SECONDS = 30;

export async function checkProvider(
  run: CheckContext,
  sidecar: Sidecar,
  { id, supports }: DeclaredProvider,
  check: Check,
): Promise<void> {
  const { agents, requests } = sidecar;
  const { providerTurn } = run;
  const session = newSession(run, id);
  const twice = (work: () => Promise<unknown>) => () => work().then(work);

  await check("start", id, () => agents.start(session, null));
  if (providerTurn !== null) await check("turn", id, () => takeTurn(sidecar, session, providerTurn));
  if (supports.includes("handoff")) {
    const handOff = async (): Promise<string> => JSON.stringify(await agents.handoff(session));
    const handBack = (): Promise<void> => agents.handback(session);
    await check("handoff", id, twice(handOff));
    await check("handback", id, twice(handBack));
  }
  const stop = (): Promise<void> => agents.stop(session.id, "destroy");
  await check("stop", id, twice(stop));
  await check("interrupt after stop", id, async () => {
    try {
      await requests.make("provider.session.interrupt", { session_id: session.id });
    } catch (error) {
      if (error instanceof SidecarError && error.rpcCode === UNKNOWN_SESSION) return;
      throw error;
    }
    throw new Error("It answered with a result.");
  });
  const stranger = newSession(run, id);
  await check("resume unknown", id, async () => {
    await agents.resume(stranger);
    await agents.stop(stranger.id, "destroy");
  });
  await check("stop unknown", id, () => agents.stop(randomUUID(), "archive"));
}

function newSession({ context, sample }: CheckContext, providerId: string): DrivenThread {
  const id = randomUUID();
  const socket = join(context.workbench.folder, "notify.sock");
  return {
    id,
    providerId,
    cwd: sample.thread.cwd,
    env: { PLANEAI_SESSION_ID: id, PLANEAI_SOCKET: socket, PATH: process.env.PATH },
    autoApprove: () => false,
    handedOff: () => false,
    onStatus() {},
    onEvent() {},
  };
}

async function takeTurn({ agents, ended }: Sidecar, session: DrivenThread, text: string): Promise<string> {
  const statuses: string[] = [];
  let events = 0;
  const over = new Promise<number>((resolve) => {
    session.onEvent = () => events++;
    session.onStatus = (status) => {
      statuses.push(status);
      if (status === "exited" || (status === "idle" && statuses.includes("busy"))) resolve(events);
    };
    agents.faults.listen(() => resolve(0));
  });
  await agents.send(session, text);
  const outcome = Promise.race([over, ended]);
  const inTime = await settlesWithin(outcome, TURN_SECONDS * 1000);
  const count = inTime ? await outcome : events;
  if (typeof count === "string") throw new RuleBroken("turn", count);
  const story = `${count} ${count === 1 ? "event" : "events"}, and the statuses ${JSON.stringify(statuses)}`;
  if (inTime && count > 0 && !statuses.includes("exited")) return story;
  throw new RuleBroken("turn", `${inTime ? "It sent" : `In ${TURN_SECONDS} s it sent`} ${story}.`);
}
