import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/bridge.ts";
import { addedPlugins } from "../support/plugins.ts";
import {
  PLATFORM,
  PROGRAM,
  runSidecar,
  sidecarFiles,
  sidecarHandle,
  sidecarManifest,
  trySidecar,
  writeSidecar,
} from "../support/sidecars.ts";
import { startBridge } from "../support/vitest.ts";

const MiB = 1024 * 1024;

const pane = (fields) => ({
  ui_contributions: [{ id: "main", label: "Main", placement: "main-pane", entrypoint: "ui.js", ...fields }],
  files: { "ui.js": "export default { mount() {} };" },
});

/** As a browser does it: the bytes, and no modes. */
async function upload(bridge, folder, paths) {
  const { token } = JSON.parse(readFileSync(join(bridge.home, "bridge.json"), "utf8"));
  const files = paths.map((path) => ({ path, size: statSync(join(folder, path)).size }));
  const uploadId = await bridge.api.plugins.beginUpload.mutate({ name: "upload", files });
  for (const [index, path] of paths.entries()) {
    await fetch(`${bridge.url}/api/plugin-uploads/${uploadId}/${index}`, {
      method: "PUT",
      headers: { authorization: `Bearer ${token}` },
      body: readFileSync(join(folder, path)),
    });
  }
  return bridge.api.plugins.finishUpload.mutate({ uploadId });
}

/** Only Linux keeps this figure. */
const peakBytes = ({ pid }) =>
  process.platform === "linux"
    ? /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] * 1024
    : 0;

test("a compiled sidecar of 150 MB is uploaded without being held in memory, and runs", async () => {
  const bridge = await startBridge();
  const folder = writeSidecar(bridge, "counter", { capabilities: ["settings"] });
  execFileSync("cc", ["-o", join(folder, PROGRAM), join(ROOT, "e2e/fixtures/sidecar/counter.c")]);
  truncateSync(join(folder, PROGRAM), 150 * MiB);
  const before = peakBytes(bridge.child);
  await upload(bridge, folder, ["planeai-plugin.json", PROGRAM]);
  expect(peakBytes(bridge.child) - before).toBeLessThan(120 * MiB);

  expect(await bridge.json("plugin", "enable", "counter")).toMatchObject({
    format: "planeai",
    state: "running",
  });
  const plugin = sidecarHandle(bridge, "counter");
  expect(await plugin.call("count")).toEqual({
    jsonrpc: "2.0",
    id: "save",
    result: { settings: { count: 1 } },
  });
  await expect(plugin.call("crash")).rejects.toThrow("was killed by SIGABRT");
  expect(await plugin.call("count")).toMatchObject({ id: "save" });
});

test("a package that cannot run here is refused with the reason", async () => {
  const bridge = await startBridge();
  const install = (path) => bridge.api.plugins.install.mutate({ path });
  const refusals = [
    [
      { backend_entrypoints: { "windows-x64": "a.exe" } },
      `no program for this machine, which is ${PLATFORM}`,
    ],
    [{ backend_entrypoints: { [PLATFORM]: "bin/absent" } }, "Build the plugin first"],
    [pane({ entrypoint: "absent.js" }), 'the entrypoint of "main" is absent.js'],
    [{ files: { "planeai-plugin.json": '{\n"id": }' } }, /planeai-plugin\.json.*2/],
  ];
  for (const [parts, words] of refusals)
    await expect(install(writeSidecar(bridge, "broken", parts))).rejects.toThrow(words);
  const folder = writeSidecar(bridge, "broken");
  chmodSync(join(folder, PROGRAM), 0o644);
  await expect(install(folder)).rejects.toThrow("is not executable. Run chmod +x");
  expect(await addedPlugins(bridge)).toEqual([]);
});

test("a manifest may have a BOM and CRLF, and the user is told what it asks for", async () => {
  const bridge = await startBridge();
  const manifest = sidecarManifest("saved", { name: "Café", capabilities: ["sessions.start"] });
  const text = `\uFEFF${JSON.stringify(manifest, null, 2).replaceAll("\n", "\r\n")}\r\n\r\n`;
  const folder = writeSidecar(bridge, "saved", { files: { "planeai-plugin.json": text } });
  const { stdout } = await bridge.cli(["plugin", "install", folder]);
  expect(stdout).toContain("Café");
  expect(stdout).toContain("Launch agents with full access");
});

test("a shortcut belongs to one plugin", async () => {
  const bridge = await startBridge();
  const parts = pane({ shortcut: "Mod+Shift+U" });
  await runSidecar(bridge, "first", parts);
  await expect(trySidecar(bridge, "second", parts)).rejects.toThrow("Mod+Shift+U, which first has already");
  await runSidecar(bridge, "first", { ...parts, version: "2.0.0" });
  await bridge.api.plugins.remove.mutate({ id: "first" });
  await runSidecar(bridge, "second", parts);
});

test("reload runs the copy, an update keeps the state, and removal erases it but not the source", async () => {
  const bridge = await startBridge();
  const parts = (version) => ({
    version,
    capabilities: ["settings"],
    script: `methods.state = () => ["${version}", process.env.PLANEAI_PLUGIN_DATA_DIR, process.env.PLANEAI_PLUGIN_SECRETS_DIR];`,
  });
  const plugin = await runSidecar(bridge, "kept", parts("1"));
  const [, ...folders] = await plugin.call("state");
  for (const folder of folders) writeFileSync(join(folder, "mine"), "");
  await plugin.host("settings.replace", { a: 1 });

  const source = writeSidecar(bridge, "kept", parts("2"));
  await bridge.api.plugins.reload.mutate({ id: "kept" });
  expect(await plugin.call("state")).toEqual(["1", ...folders]);
  await bridge.api.plugins.install.mutate({ path: source });
  expect(await plugin.call("state")).toEqual(["2", ...folders]);
  expect(await plugin.host("settings.get")).toEqual({ settings: { a: 1 } });
  expect(folders.map((folder) => existsSync(join(folder, "mine")))).toEqual([true, true]);

  await expect(trySidecar(bridge, "kept", { version: "3", script: "process.exit(1);" })).rejects.toThrow(
    "2 is kept",
  );
  await bridge.api.plugins.remove.mutate({ id: "kept" });
  expect(folders.filter(existsSync)).toEqual([]);
  expect(Object.keys(sidecarFiles("kept")).every((path) => existsSync(join(source, path)))).toBe(true);
});
