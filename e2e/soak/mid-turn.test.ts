import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { texts } from "../support/agent.ts";
import { startBridge } from "../support/vitest.ts";
import { expectNothingLeftRunning, expectSoundDatabase } from "./checks.ts";

const KILLS = Number(process.env.TRESTLE_SOAK_KILLS ?? 10);
const SEED = Number(process.env.TRESTLE_SOAK_SEED ?? 1);

test(`${KILLS} kills in mid-turn lose and double no word, request or answer (seed ${SEED})`, {
  timeout: 120_000 + KILLS * 10_000,
}, async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const talker = await bridge.newThread(project, "count 100000000 3");
  const asker = await bridge.newThread(project);
  await expect.poll(() => texts(bridge, talker, "agent")).toHaveLength(1);
  const requests = () => bridge.api.conversation.requests.query({ threadId: asker.id });
  const killAfter = async (pauseMs) => {
    await delay(pauseMs);
    await bridge.stop("SIGKILL");
    await bridge.start();
  };

  // Each edit adds a line, so one that is lost or runs twice shows in the file.
  const pauses = fc.sample(fc.noBias(fc.nat(60)), { seed: SEED, numRuns: KILLS });
  for (const [index, pauseMs] of pauses.entries()) {
    await bridge.send(asker, "edit log.txt");
    if (index % 2 === 0) await killAfter(pauseMs);
    await expect.poll(requests).toHaveLength(1);
    await bridge.api.conversation.answer.mutate({ threadId: asker.id, choice: "approve" });
    if (index % 2 === 1) await killAfter(pauseMs);
    expect(await bridge.settled(asker)).toMatchObject({ activity: "idle" });
    expect((await bridge.items(asker)).slice(-3)).toMatchObject([
      { type: "user" },
      { type: "tool", call: { status: "completed" } },
      { type: "agent", text: "Done." },
    ]);
  }
  expect(readFileSync(join(asker.cwd, "log.txt"), "utf8")).toBe("edited\n".repeat(KILLS));

  await bridge.api.conversation.interrupt.mutate({ threadId: talker.id, turn: 1 });
  const numbers = (await texts(bridge, talker, "agent")).join("").trim().split(" ").map(Number);
  expect(numbers.findIndex((number, index) => number !== index + 1)).toBe(-1);
  console.log(`One turn said ${numbers.length} numbers.`);
  await bridge.stop();
  await expectNothingLeftRunning(bridge);
  expectSoundDatabase(bridge.home);
});
