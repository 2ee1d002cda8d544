import { existsSync } from "node:fs";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { PluginTest, TestReport } from "@trestle/protocol/plugin-test";
import { expandHome } from "@trestle/system/files";
import { type DescribedFolder, describeFolder, manifestNames } from "../formats/formats.ts";
import { blame, CheckFailed, Checks } from "./checks.ts";
import { type PluginUnderTest, prepareUnderTest } from "./plugin-under-test.ts";
import { readScenario, type Step } from "./scenario.ts";
import { checkSidecar } from "./sidecar-checks.ts";
import { checkWorker } from "./worker-checks.ts";

const LOG_LINES = 15;

/** Runs a plugin's folder through its format's contract, on the runtime that the bridge uses. */
export async function testPlugin(test: PluginTest, workerScript: string): Promise<TestReport> {
  const interrupt = new AbortController();
  const checks = new Checks(test.onCheck, interrupt.signal);
  const folder = await realpath(await mkdtemp(join(tmpdir(), "trestle-plugin-test-")));
  const report: TestReport = { ok: false, plugin: null, checks: checks.done, log: [] };
  let underTest: PluginUnderTest | undefined;
  void test.interrupted.then(() => {
    interrupt.abort();
    return underTest?.clear();
  });
  try {
    const description = await checkManifest(checks, expandHome(test.folder));
    const { id, name, version, format, sidecar } = description;
    report.plugin = { id, name, version, format };
    const steps = await readRequests(checks, test, description);
    underTest = await prepareUnderTest(description, folder, workerScript);
    const context = await underTest.plugin.prepareBackend(interrupt.signal);
    const run = { ...underTest, checks, context, description, steps, providerTurn: test.providerTurn };
    await (sidecar ? checkSidecar(run, sidecar) : checkWorker(run));
    report.ok = true;
  } catch (error) {
    if (!(error instanceof CheckFailed)) throw error;
  } finally {
    await underTest?.clear();
    await underTest?.plugin.close();
    await rm(folder, { recursive: true, force: true });
  }
  const log = (await underTest?.plugin.log.list())?.slice(-LOG_LINES) ?? [];
  return { ...report, log: log.map(({ text }) => text) };
}

async function checkManifest(checks: Checks, folder: string): Promise<DescribedFolder> {
  const holdsManifest = (place: string): boolean =>
    manifestNames().some((name) => existsSync(join(place, name)));
  // A project whose build puts the manifest beside its output.
  const root = [folder, join(folder, "dist")].find(holdsManifest) ?? folder;
  const description = await checks.require("manifest", "", () =>
    describeFolder({ root, shownAs: root }).catch(blame("settings schema", /"settingsSchema/)),
  );
  const { id, version, notes, settings, sidecar } = description;
  const unbuilt = Object.entries(sidecar?.backend_entrypoints ?? {})
    .filter(([, path]) => !existsSync(join(root, path)))
    .map(([platform]) => platform);
  const missing = unbuilt.length > 0 ? [`There is no program yet for ${unbuilt.join(", ")}.`] : [];
  checks.pass("manifest", "", [`${id} ${version}.`, ...notes, ...missing].join(" "));
  if (settings) checks.pass("settings schema", "", "");
  return description;
}

/** Before any of the plugin's code runs. */
async function readRequests(checks: Checks, test: PluginTest, description: DescribedFolder): Promise<Step[]> {
  await checks.require("turn", "", async () => {
    if (test.providerTurn !== null && !description.providers?.length)
      throw new Error("--provider-turn needs a plugin that declares a provider.");
  });
  return checks.require("scenario file", "", async () =>
    test.scenarios.flatMap((file) => readScenario(expandHome(file), description.format)),
  );
}
