import { ensureChromium } from "./chromium.js";
import { loopbackOnly } from "./isolation.js";
import { ensureNginx } from "./nginx.js";
import { build, install, installAgent } from "./prepare.js";
import { run } from "./run.js";
import { runStaticChecks } from "./static-checks.js";

await install();
await installAgent("claude");
await installAgent("gemini");
await ensureChromium();
await ensureNginx();
await build();
await runStaticChecks();
const isolated = await loopbackOnly();
await run([...isolated, "vitest", "run"]);
await run([...isolated, "playwright", "test", "--config", "e2e", "--grep-invert", "@codex"]);
await run(["playwright", "test", "--config", "e2e/package"]);
