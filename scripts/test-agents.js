import { ensureChromium } from "./chromium.js";
import { loopbackOnly } from "./isolation.js";
import { build, install, installAgent } from "./prepare.js";
import { run } from "./run.js";

await install();
await installAgent("gemini");
await installAgent("codex");
await ensureChromium();
await build();
await run([...(await loopbackOnly()), "playwright", "test", "--config", "e2e", "--grep", "@gemini|@codex"]);
