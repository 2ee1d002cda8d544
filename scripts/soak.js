import { parseArgs } from "node:util";
import { ensureChromium } from "./chromium.js";
import { loopbackOnly } from "./isolation.js";
import { build, install } from "./prepare.js";
import { fail, run, TOOL_ENV } from "./run.js";

const { kills, steps, seed } = parseArgs({
  options: {
    kills: { type: "string", default: "200" },
    steps: { type: "string", default: "3000" },
    seed: { type: "string", default: "1" },
  },
}).values;
if (!/^[1-9]\d{0,3}$/.test(kills) || !/^[1-9]\d{0,4}$/.test(steps) || !/^\d{1,9}$/.test(seed))
  fail("--kills takes a number from 1 to 9999, --steps one from 1 to 99999, and --seed a whole number.");

await install();
await ensureChromium();
await build();
const isolated = await loopbackOnly();
const env = { ...TOOL_ENV, TRESTLE_SOAK_KILLS: kills, TRESTLE_SOAK_STEPS: steps, TRESTLE_SOAK_SEED: seed };
await run([...isolated, "vitest", "run", "e2e/soak"], { env });
await run([...isolated, "playwright", "test", "--config", "e2e", "browser/a-random-walk.spec.ts"], { env });
