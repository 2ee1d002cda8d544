import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { startBridge } from "../support/vitest.ts";
import {
  expectAllIdle,
  expectEachWriteOnce,
  expectLatestValues,
  expectNoStrayFiles,
  expectNothingLeftRunning,
  expectSoundDatabase,
} from "./checks.ts";
import { createLedger, pluginAt } from "./ledger.ts";

const KILLS = Number(process.env.TRESTLE_SOAK_KILLS ?? 10);
const SEED = Number(process.env.TRESTLE_SOAK_SEED ?? 1);

/** The longest pause between two writes of a kind, and the most of them between two kills. */
const LOAD = {
  send: { pauseMs: 120, most: 6 },
  task: { pauseMs: 20, most: 60 },
  thread: { pauseMs: 300, most: 2 },
  settings: { pauseMs: 20, most: 60 },
  install: { pauseMs: 200, most: 4 },
};
const KINDS = Object.keys(LOAD);

const Round = fc.record({
  pauses: fc.record(
    Object.fromEntries(
      Object.entries(LOAD).map(([kind, { pauseMs, most }]) => [
        kind,
        fc.array(fc.nat(pauseMs), { minLength: most, maxLength: most }),
      ]),
    ),
  ),
  // On a slow machine, a kill by the clock alone would always come before these are acknowledged.
  outlasts: fc.constantFrom(null, null, "install", "thread"),
  killAfterMs: fc.nat(500),
  repeats: fc.subarray(["send", "thread"]),
  // Agents take longer to start than most rounds last, so some rounds begin with them running.
  settlesFirst: fc.nat(2).map((number) => number === 0),
});

test(`${KILLS} kills amid writes lose and double nothing (seed ${SEED})`, {
  timeout: 120_000 + KILLS * 20_000,
}, async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  let picks = 0;
  const ledger = createLedger(bridge, project, (items) => items[picks++ % items.length]);
  for (const id of ["settled", "updated"]) {
    await bridge.api.plugins.install.mutate({ path: pluginAt(bridge, id, 0) });
    await bridge.api.plugins.enable.mutate({ id });
  }
  for (const kind of ["thread", "settings", "install"]) await ledger.write(kind);

  const rounds = fc.sample(fc.noBias(Round), { seed: SEED, numRuns: KILLS });
  for (const [index, { pauses, outlasts, killAfterMs, repeats, settlesFirst }] of rounds.entries()) {
    if (settlesFirst || index % 5 === 4) await expectAllIdle(bridge);
    const earlier = outlasts && ledger.acknowledged(outlasts).length;
    const refusals = [];
    let killed = false;
    const writeUntilKilled = async (kind) => {
      for (const pause of pauses[kind])
        if (!(await delay(pause).then(() => killed))) await ledger.write(kind);
    };
    for (const kind of KINDS) writeUntilKilled(kind).catch((error) => killed || refusals.push(error.message));
    if (outlasts)
      await expect
        .poll(() => ledger.acknowledged(outlasts).length + refusals.length)
        .toBeGreaterThan(earlier);
    await delay(killAfterMs);
    killed = true;
    await bridge.stop("SIGKILL");
    expect(refusals).toEqual([]);

    await bridge.start();
    for (const kind of repeats) await ledger.repeatLast(kind);
    await expectLatestValues(bridge, ledger);
  }

  await expectAllIdle(bridge);
  await expectEachWriteOnce(bridge, ledger);
  await expectNoStrayFiles(bridge, project);
  await bridge.stop();
  await expectNothingLeftRunning(bridge);
  expectSoundDatabase(bridge.home);
  const tally = KINDS.map(
    (kind) => `${kind} ${ledger.acknowledged(kind).length} of ${ledger.asked[kind].length}`,
  );
  console.log(`Acknowledged: ${tally.join(", ")}`);
});
