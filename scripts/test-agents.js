import { ensureChromium } from "./chromium.js";
import { loopbackOnly } from "./isolation.js";
import { build, install, installAgent } from "./prepare.js";
import { run, TOOL_ENV } from "./run.js";

const AGENTS = /** @type {const} */ (["claude", "codex", "gemini", "opencode"]);

await install();
for (const name of AGENTS) await installAgent(name);
await ensureChromium();
await build();
const isolated = await loopbackOnly();
const env = { ...TOOL_ENV, TRESTLE_TEST_AGENTS: AGENTS.join() };
await run([...isolated, "vitest", "run", "e2e/integration/real-agents.test.ts"], { env });
await run([...isolated, "playwright", "test", "--config", "e2e", "--grep", "@gemini|@codex"]);
