import { ensureChromium, ensureHeadlessShell } from "./chromium.js";
import { ensureFirefox } from "./firefox.js";
import { ensureGitPrograms } from "./git-programs.js";
import { loopbackOnly, scratchInMemory } from "./isolation.js";
import { ensureNginx } from "./nginx.js";
import { build, install, installAgent } from "./prepare.js";
import { run } from "./run.js";
import { ensureSandboxTools } from "./sandbox-tools.js";
import { ensureSshTools } from "./sshd.js";
import { runStaticChecks } from "./static-checks.js";

/**
 * One after the other, since apt takes a lock.
 * @returns {Promise<void>}
 */
async function ensureSystemPrograms() {
  await ensureChromium();
  await ensureHeadlessShell();
  await ensureFirefox();
  await ensureNginx();
  await ensureSandboxTools();
  await ensureSshTools();
}

await Promise.all([install(), installAgent("claude"), installAgent("gemini")]);
await Promise.all([build().then(runStaticChecks), ensureSystemPrograms(), ensureGitPrograms()]);
const isolated = [...(await loopbackOnly()), ...(await scratchInMemory())];
await run([...isolated, "vitest", "run"]);
await run([...isolated, "playwright", "test", "--config", "e2e", "--grep-invert", "@codex"]);
await run(["playwright", "test", "--config", "e2e/package"]);
