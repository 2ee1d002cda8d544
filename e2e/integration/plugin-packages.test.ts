import {
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { pluginFiles, pluginHandle, runPlugin, runPuppet, writePlugin } from "../support/plugins.ts";
import { startBridge } from "../support/vitest.ts";
import { http } from "../support/wire.ts";

const settingsSchema = {
  type: "object",
  properties: { city: { type: "string" }, token: { type: "string", format: "t3-secret" } },
};
const KEEPER = {
  settingsSchema,
  server: `
    const file = api.dataDir + "/file";
    const fs = require("node:fs");
    method("keep", () => { fs.writeFileSync(file, ""); return api.storage.set("key", 1); });
    method("kept", async () => [await api.settings.get(), await api.storage.list(), fs.existsSync(file)]);
    method("root", () => api.rootDir);`,
};
const ALL_KEPT = [{ city: "Oslo", token: "hunter22" }, ["key"], true];

async function runKeeper(bridge, how) {
  const keeper = await runPlugin(bridge, "keeper", KEEPER, how);
  await keeper.save(ALL_KEPT[0]);
  await keeper.call("keep");
  return keeper;
}

function filesIn(bridge, part = "") {
  const folder = join(bridge.home, "plugins", part);
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  return entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
}

const copies = (bridge) => readdirSync(join(bridge.home, "plugins/packages"));

test("installing copies a folder under its content's hash, without .git and node_modules", async () => {
  const bridge = await startBridge();
  const files = { ".git/HEAD": "", "node_modules/a.js": "", "lib/node_modules/b.js": "", "lib/c.txt": "c" };
  const folder = writePlugin(bridge, "keeper", { ...KEEPER, files });
  symlinkSync("lib/c.txt", join(folder, "inner-link"));
  const install = () => bridge.api.plugins.install.mutate({ path: folder });
  expect(await install()).toMatchObject({ enabled: false, state: "disabled", linkedPath: null });
  expect(filesIn(bridge, "packages").sort()).toEqual(["c.txt", "inner-link", "server.cjs", "t3-plugin.json"]);
  const [hash] = copies(bridge);
  expect(hash).toMatch(/^[\da-f]{64}$/);
  await install();
  expect(copies(bridge)).toEqual([hash]);

  rmSync(folder, { recursive: true });
  await bridge.api.plugins.enable.mutate({ id: "keeper" });
  expect(basename(await pluginHandle(bridge, "keeper").call("root"))).toBe(hash);
});

test("links that lead out and oversize packages are refused, with nothing left behind", async () => {
  const bridge = await startBridge();
  const outside = bridge.writeFolder("outside", { "marker.cjs": "exports.activate = () => {};" });
  const link = (target) => (folder) => symlinkSync(target, join(folder, "link"));
  const fill = (folder) => {
    for (let index = 0; index < 1000; index++) writeFileSync(join(folder, `${index}`), "");
  };
  const cases = [
    [link(outside), "leads out"],
    [link("../../outside/marker.cjs"), "leads out"],
    [link("nowhere"), "points to nothing"],
    [link("."), "a folder that holds it"],
    [fill, "more than 1,000 files"],
    [(folder) => truncateSync(join(folder, "web.js"), 25 * 2 ** 20), "more than 25 MiB"],
    [(folder) => rmSync(join(folder, "t3-plugin.json")), "has no t3-plugin.json"],
    [(folder) => rmSync(join(folder, "web.js")), '"web" names'],
  ];
  for (const [index, [spoil, words]] of cases.entries()) {
    const path = writePlugin(bridge, `bad${index}`, { web: ";" });
    spoil(path);
    await expect(bridge.api.plugins.install.mutate({ path })).rejects.toThrow(words);
  }
  const path = bridge.writeFolder("linked", {
    "t3-plugin.json": pluginFiles("a", { server: ";" })["t3-plugin.json"],
  });
  symlinkSync(join(outside, "marker.cjs"), join(path, "server.cjs"));
  await expect(bridge.api.plugins.link.mutate({ path })).rejects.toThrow("leads out");
  expect(filesIn(bridge)).toEqual([]);
  expect(readdirSync(outside)).toEqual(["marker.cjs"]);
});

test("an upload takes only the files that it announced, at paths inside the folder", async () => {
  const bridge = await startBridge();
  const { plugins } = bridge.api;
  const { token } = await bridge.api.access.createToken.mutate({ role: "owner" });
  const text = pluginFiles("sent")["t3-plugin.json"];
  const begin = (...more) =>
    plugins.beginUpload.mutate({
      name: "sent",
      files: [{ path: "t3-plugin.json", size: text.length }, ...more],
    });
  const put = async (id, index, body) =>
    (await http(bridge, "PUT", `/api/plugin-uploads/${id}/${index}`, { token, body })).status;

  for (const path of ["../out", "/out", "a/../../out", "a//b", ""])
    await expect(begin({ path, size: 1 })).rejects.toThrow("not a path inside");
  await expect(begin({ path: "big", size: 25 * 2 ** 20 })).rejects.toThrow("25 MiB");
  await expect(begin({ path: "a/".repeat(513), size: 1 })).rejects.toThrow("1,024 characters");

  const short = await begin();
  expect([await put(short, 0, `${text} `), await put(short, 1, "x"), await put(short, 0, "{")]).toEqual([
    400, 400, 204,
  ]);
  await expect(plugins.finishUpload.mutate({ uploadId: short })).rejects.toThrow("did not arrive whole");
  const cancelled = await begin();
  await put(cancelled, 0, text);
  await plugins.cancelUpload.mutate({ uploadId: cancelled });
  expect(filesIn(bridge)).toEqual([]);

  const uploadId = await begin();
  for (const piece of [text.slice(0, 9), text.slice(9)]) await put(uploadId, 0, piece);
  expect(await plugins.finishUpload.mutate({ uploadId })).toMatchObject({ id: "sent", state: "disabled" });
  expect(await put(uploadId, 0, text)).toBe(404);
});

test("an update keeps the switch and all data, or rolls back; removing erases all", async () => {
  const bridge = await startBridge();
  const keeper = await runKeeper(bridge, "install");
  const update = (parts) => bridge.api.plugins.install.mutate({ path: writePlugin(bridge, "keeper", parts) });
  expect(await update({ ...KEEPER, version: "2.0.0" })).toMatchObject({ version: "2.0.0", state: "running" });
  const good = copies(bridge);
  await expect(update({ version: "3.0.0", server: 'throw new Error("Too new");' })).rejects.toThrow(
    /3\.0\.0 could not start, so 2\.0\.0 is kept.*Too new/,
  );
  expect(await keeper.row()).toMatchObject({ version: "2.0.0", state: "running", error: null });
  expect(await keeper.call("kept")).toEqual(ALL_KEPT);
  expect([good.length, copies(bridge)]).toEqual([2, good]);

  await bridge.api.plugins.remove.mutate({ id: "keeper" });
  expect(filesIn(bridge)).toEqual([]);
  expect(await (await runPlugin(bridge, "keeper", KEEPER)).call("kept")).toEqual([{}, [], false]);
});

test("an id is held by one copy, and unlinking keeps the folder and the data", async () => {
  const bridge = await startBridge();
  const { plugins } = bridge.api;
  const { id, folder: path, call } = await runKeeper(bridge, "link");
  expect(await call("root")).toBe(path);
  await expect(plugins.install.mutate({ path })).rejects.toThrow("Unlink that one first");
  await expect(plugins.link.mutate({ path })).rejects.toThrow("Unlink that one first");
  await plugins.remove.mutate({ id });
  expect(await plugins.install.mutate({ path })).toMatchObject({ state: "disabled" });
  await expect(plugins.link.mutate({ path })).rejects.toThrow("Remove that one first");
  await plugins.enable.mutate({ id });
  expect(await call("kept")).toEqual(ALL_KEPT);
});

test("a linked plugin reloads when a part of it changes, and not for files that it writes", async () => {
  const bridge = await startBridge();
  const files = { "lib.cjs": "module.exports = 1;", "styles/a.css": "" };
  const server = `
    method("lib", () => lib);
    const lib = require("./lib.cjs");
    for (const name of ["cache.json", "out.log", "made.js"]) require("node:fs").writeFileSync(__dirname + "/" + name, "" + Math.random());`;
  const busy = await runPlugin(bridge, "busy", { server, web: ";", files }, "link");
  const quiet = await runPuppet(bridge, "quiet", { server, files }, "link");
  const quietPid = await quiet.pid();
  await quiet.inside((api) => {
    setInterval(() => require("node:fs").writeFileSync(`${api.rootDir}/${Date.now() % 7}.js`, "1"), 50);
  });

  const read = (name) => readFileSync(join(busy.folder, name), "utf8");
  const edits = {
    "t3-plugin.json": `${read("t3-plugin.json")}\n`,
    "server.cjs": `${read("server.cjs")}\n`,
    "web.js": ";;",
    "styles/a.css": "a{}",
    "themes/new.json": "{}",
    "assets/deep/new.png": "",
    "lib.cjs": "module.exports = 2;",
  };
  const revision = async () => (await busy.row()).ui?.revision;
  for (const [name, content] of Object.entries(edits)) {
    const before = await revision();
    bridge.writeFolder("plugins/busy", { [name]: content });
    await expect.poll(revision, { message: name }).toSatisfy((now) => now !== undefined && now !== before);
  }
  expect(await busy.call("lib")).toBe(2);
  bridge.writeFolder("plugins/busy", { "lib.cjs": "module.exports = {" });
  await expect.poll(busy.row).toMatchObject({ state: "failed" });
  bridge.writeFolder("plugins/busy", { "lib.cjs": "module.exports = 3;" });
  await expect.poll(() => busy.call("lib")).toBe(3);
  expect(await quiet.pid()).toBe(quietPid);
});

test("an edit during a start is not missed, and a plugin that writes its own assets comes to rest", async () => {
  const bridge = await startBridge();
  const server = `
    const fs = require("node:fs");
    const lib = require("./lib.cjs");
    fs.writeFileSync(__dirname + "/assets/made.txt", "" + Math.random());
    api.log.info("read " + lib);
    while (!fs.existsSync(__dirname + "/go")) await require("node:timers/promises").setTimeout(20);`;
  const files = { "lib.cjs": "module.exports = 1;", "assets/made.txt": "" };
  const slow = pluginHandle(bridge, "slow");
  const starting = runPlugin(bridge, "slow", { server, files }, "link");
  await expect.poll(slow.log).toBe("read 1");
  bridge.writeFolder("plugins/slow", { "lib.cjs": "module.exports = 2;", go: "" });
  await starting;
  await expect.poll(slow.log).toBe("read 1\nread 2");

  // Another plugin's reloads show that the watchers have had their turns.
  const clock = await runPlugin(bridge, "clock", {}, "link");
  for (const version of ["2.0.0", "3.0.0", "4.0.0"]) {
    writePlugin(bridge, "clock", { version });
    await expect.poll(clock.row).toMatchObject({ version });
  }
  expect(await slow.log()).toBe("read 1\nread 2");
});

test("a restart keeps each switch, and --no-plugins lists plugins without running them", async () => {
  const bridge = await startBridge();
  const keeper = await runKeeper(bridge, "install");
  const gone = await runPlugin(bridge, "gone", {}, "link");
  await bridge.stop();
  await bridge.start("--no-plugins");
  const heldBack = { enabled: true, state: "disabled", notes: [expect.stringContaining("--no-plugins")] };
  expect(await bridge.api.plugins.enable.mutate({ id: "keeper" })).toMatchObject(heldBack);
  await expect(keeper.call("kept")).rejects.toThrow("--no-plugins");
  await bridge.stop();
  rmSync(gone.folder, { recursive: true });
  await bridge.start();
  expect(await keeper.call("kept")).toEqual(ALL_KEPT);
  await expect.poll(gone.row).toMatchObject({ state: "failed", error: expect.stringContaining("is gone") });
});
