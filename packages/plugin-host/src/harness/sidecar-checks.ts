import { randomUUID } from "node:crypto";
import type { Change } from "@trestle/protocol/events";
import { messageOf } from "@trestle/protocol/refusal";
import { type Sidecar, spawnSidecar } from "../formats/planeai/backend.ts";
import { type Delivery, deliveryOf } from "../formats/planeai/events.ts";
import { Violation } from "../formats/planeai/frames.ts";
import type { Topic } from "../formats/planeai/handshake.ts";
import { DEADLINE_MS } from "../formats/planeai/limits.ts";
import type { Manifest } from "../formats/planeai/manifest.ts";
import { CANCELLED, TimedOut } from "../formats/planeai/requests.ts";
import type { CheckContext } from "./check-context.ts";
import { type Check, RuleBroken } from "./checks.ts";
import { callFromScenario, checkMembers, HOOK_METHOD } from "./member-checks.ts";
import { checkProvider } from "./provider-checks.ts";
import type { Step } from "./scenario.ts";

export async function checkSidecar(run: CheckContext, manifest: Manifest): Promise<void> {
  const { checks, context, description, steps, sample } = run;
  const sidecar = await spawnSidecar(description.entries[0] ?? "", manifest, context);
  const check = watching(sidecar, checks.run);

  let topics: Topic[] = [];
  await check("handshake", "", async () => {
    topics = await sidecar.handshake();
    return manifest.host_api_version;
  });
  if (manifest.providers.length > 0) await check("reconcile", "", () => sidecar.agents.reconcile());
  for (const { topic, method, params } of sampleEvents(sample).filter((event) =>
    topics.includes(event.topic),
  )) {
    await check("events", topic, async () => {
      await sidecar.requests.make(method, params, { deadlineMs: DEADLINE_MS.event });
    });
  }
  await checkMembers(run, sidecar, check);
  for (const step of steps)
    await check(step.timeout_ms ? "cancellation" : "scenario", step.title, () =>
      step.method === HOOK_METHOD ? callFromScenario(run, sidecar, step.params) : call(sidecar, step),
    );
  for (const provider of manifest.providers) await checkProvider(run, sidecar, provider, check);
  if (manifest.providers.length > 0) checks.pass("notifications", "", "");

  await check("shutdown", "", async () => {
    await sidecar.shutDown();
    if (sidecar.brokeProtocol || sidecar.process.exitCode !== 0) throw new Error(await sidecar.ended);
  });
}

/** A check also fails for a bad notification, and a failure shows the sidecar's answer. */
function watching({ agents, requests, process }: Sidecar, check: Check): Check {
  const faults: Violation[] = [];
  agents.faults.listen((fault) => faults.push(fault));
  return (rule, subject, work) =>
    check(rule, subject, async () => {
      const [outcome] = await Promise.allSettled([work()]);
      if (faults[0]) throw new RuleBroken("notifications", faults[0].message);
      if (process.verdict) throw new Error(process.verdict);
      if (outcome.status === "fulfilled") return outcome.value;
      const detail = messageOf(outcome.reason);
      if (outcome.reason instanceof RuleBroken || Violation.quotes(detail)) throw outcome.reason;
      throw new Violation(detail.replace(/[^.!?]$/, "$&."), requests.lastAnswer);
    });
}

async function call(sidecar: Sidecar, { method, params = null, timeout_ms }: Step): Promise<string> {
  try {
    const deadlineMs = timeout_ms ?? sidecar.deadlineOf(method, params);
    const result = JSON.stringify(await sidecar.requests.make(method, params, { deadlineMs }));
    return timeout_ms ? `It answered before it could be cancelled: ${result}` : result;
  } catch (error) {
    if (timeout_ms && error instanceof TimedOut) return `It gave up with error ${CANCELLED}.`;
    throw error;
  }
}

function sampleEvents({ task, thread }: CheckContext["sample"]): Delivery[] {
  const changes: Change[] = [
    {
      type: "tasks",
      origin: "ui",
      events: [{ type: "status_changed", task, previousStatus: "todo", cause: "direct" }],
    },
    { type: "thread", thread, previous: { ...thread, status: "exited" } },
  ];
  return changes.flatMap((change) => deliveryOf({ ...change, id: randomUUID(), at: Date.now() }) ?? []);
}
