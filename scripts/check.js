import { build, install } from "./prepare.js";
import { run } from "./run.js";
import { runStaticChecks } from "./static-checks.js";

await install();
await build();
await runStaticChecks();
await run(["vitest", "run", "--exclude", "e2e/**"]);
