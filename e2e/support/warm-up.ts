import { cpSync, existsSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { execa } from "execa";
import { build } from "rolldown";
import { ROOT, TestBridge } from "./bridge.ts";

const FOLDER = join(ROOT, "node_modules/.cache/warm-up");
const ROUTERS =
  `access attempts checks conversation environment files history keybindings landing landingQueue plugins
  projects prompts providers pulls review sandbox sidecars tasks terminals transcript usage workspace`.split(
    /\s+/,
  );

/** Does once what the start of each test's agent and bridge would repeat, and tells the tests through two variables. */
export default async function warmUp() {
  process.env.TRESTLE_TEST_AGENT_SNAPSHOT = await snapshotAgent();
  process.env.TRESTLE_TEST_CODE_CACHE = await compileBridge();
}

async function snapshotAgent() {
  const [script, blob] = ["cjs", "blob"].map((kind) => join(FOLDER, `agent-${process.pid}.${kind}`));
  await build({
    input: join(ROOT, "e2e/fixtures/agent/snapshot.js"),
    platform: "node",
    output: { file: script, format: "cjs", codeSplitting: false, minify: true },
  });
  await execa(process.execPath, ["--snapshot-blob", blob, "--build-snapshot", script], { extendEnv: false });
  rmSync(script);
  // Another run may be using the last one.
  const snapshot = join(FOLDER, `agent-${process.version}.blob`);
  renameSync(blob, snapshot);
  return snapshot;
}

const runTurn = async (bridge) =>
  bridge.settled(await bridge.newThread(await bridge.addProject(), "say Warm"));

/** A router is loaded before a call can be found not to exist. */
const loadRouters = ({ api }) => Promise.allSettled(ROUTERS.map((name) => api[name].none.query()));

/** As a user's first start does for the later ones. */
async function compileBridge() {
  const cache = join(FOLDER, `bridge-${process.version}`);
  const builtAt = statSync(join(ROOT, "apps/bridge/dist/bridge.cjs")).ctimeMs;
  if (existsSync(cache) && statSync(cache).ctimeMs > builtAt) return cache;
  const bridge = new TestBridge();
  const saved = join(bridge.home, "code-cache");
  const names = () => (existsSync(saved) ? readdirSync(saved) : []);
  // Files that are still being written have other endings.
  const count = () => (names().every((name) => name.endsWith(".v8")) ? names().length : 0);
  try {
    // A start saves what it has loaded in its first seconds, and adds that to what is there.
    for (const use of [runTurn, loadRouters]) {
      const before = count();
      await use(await bridge.start());
      await expect.poll(count, { timeout: 60_000 }).toBeGreaterThan(before);
      await bridge.stop();
    }
    rmSync(cache, { recursive: true, force: true });
    cpSync(saved, cache, { recursive: true });
    return cache;
  } finally {
    await bridge.dispose();
  }
}
