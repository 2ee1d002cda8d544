import { parseArgs } from "node:util";
import { loopbackOnly } from "./isolation.js";
import { build, install } from "./prepare.js";
import { fail, run, TOOL_ENV } from "./run.js";

const { kills, seed } = parseArgs({
  options: { kills: { type: "string", default: "200" }, seed: { type: "string", default: "1" } },
}).values;
if (!/^[1-9]\d{0,3}$/.test(kills) || !/^\d{1,9}$/.test(seed))
  fail("--kills takes a number from 1 to 9999, and --seed a whole number.");

await install();
await build();
await run([...(await loopbackOnly()), "vitest", "run", "e2e/soak"], {
  env: { ...TOOL_ENV, TRESTLE_SOAK_KILLS: kills, TRESTLE_SOAK_SEED: seed },
});
