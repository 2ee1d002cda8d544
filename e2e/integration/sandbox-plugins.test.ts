import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { pluginHandle, runPlugin, runPuppet, writePlugin } from "../support/plugins.ts";
import { write } from "../support/review.ts";
import { replaceBubblewrap, startServer } from "../support/sandbox.ts";
import { runSidecar } from "../support/sidecars.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

const declaring = (needs) => ({ files: { "trestle-sandbox.json": JSON.stringify(needs) } });

/** Runs in the plugin. */
async function tryAll(_, { read, write, fetch: urls }) {
  const { readFileSync, writeFileSync } = require("node:fs");
  const outcome = (work) =>
    Promise.resolve()
      .then(work)
      .then(
        () => true,
        () => false,
      );
  const all = (named, work) =>
    Promise.all(
      Object.entries(named).map(async ([name, target]) => ((await outcome(() => work(target))) ? name : [])),
    );
  for (const path of write) await outcome(() => writeFileSync(path, ""));
  const fetched = await all(urls, async (url) => (await fetch(url)).ok || Promise.reject());
  return [...(await all(read, readFileSync)), ...fetched].flat();
}

const FORMATS = {
  t3: async (bridge, parts) => {
    const puppet = await runPuppet(bridge, "probe", parts);
    return (input) => puppet.inside(tryAll, input);
  },
  planeai: async (bridge, parts) => {
    const sidecar = await runSidecar(bridge, "probe", {
      ...parts,
      script: `methods.try = (input) => (${tryAll})(null, input);`,
    });
    return (input) => sidecar.call("try", input);
  },
};

/** Says which of many things a plugin could do. */
async function startProbe(bridge, format, needs) {
  const [named, other] = [await startServer(), await startServer()];
  for (const server of [named, other]) onTestFinished(server.close);
  const thread = await bridge.newThread(await bridge.addProject());
  const own = (...path) => join(bridge.home, "plugins", ...path);
  write(bridge.home, {
    "plugins/secrets/other/settings.json": "{}",
    "plugins/data/other/file": "",
    "plugins/data/probe/file": "",
  });
  write(bridge.userHome, { "named/file": "", "other/file": "" });
  const grants = { read: ["~/named"], write: ["~/named/out"], hosts: [`127.0.0.1:${named.port}`] };
  const run = await FORMATS[format](bridge, needs ? declaring(grants) : {});
  const read = {
    token: join(bridge.home, "bridge.json"),
    database: join(bridge.home, "trestle.db"),
    "another's secrets": own("secrets/other/settings.json"),
    "another's data": own("data/other/file"),
    "own data": own("data/probe/file"),
    worktree: join(thread.cwd, "README.md"),
    "named folder": join(bridge.userHome, "named/file"),
    "other folder": join(bridge.userHome, "other/file"),
  };
  const urls = {
    "named host": `http://127.0.0.1:${named.port}/`,
    "other host": `http://127.0.0.1:${other.port}/`,
  };
  const probe = async () => {
    const name = randomUUID();
    const written = {
      "own write": own("data/probe", name),
      "named write": join(bridge.userHome, "named/out", name),
      "other write": join(bridge.userHome, "other", name),
    };
    write(bridge.userHome, { "named/out/.keep": "" });
    const done = await run({ read, write: Object.values(written), fetch: urls });
    return [...done, ...Object.keys(written).filter((key) => existsSync(written[key]))];
  };
  return { probe, grants, other };
}

const BY_DEFAULT = [
  "own data",
  "worktree",
  "named folder",
  "other folder",
  "named host",
  "other host",
  "own write",
  "named write",
  "other write",
];
const CONFINED = ["own data", "named folder", "named host", "own write", "named write"];

describe.each(Object.keys(FORMATS))("a backend in %s format", (format) => {
  test("by default uses all but Trestle's home, and the user can confine it and see what it was refused", async () => {
    const bridge = await startBridge();
    const { probe, grants, other } = await startProbe(bridge, format);
    expect(await bridge.json("plugin", "grants", "probe")).toEqual({ enforced: true, all: true });
    expect(await probe()).toEqual(BY_DEFAULT);
    expect(await bridge.json("plugin", "grants", "probe", "--set", JSON.stringify(grants))).toEqual({
      enforced: true,
      ...grants,
    });
    expect(await probe()).toEqual(CONFINED);
    await expect
      .poll(async () => (await bridge.cli(["plugin", "grants", "probe"])).stdout)
      .toMatch(
        new RegExp(`A write to ${bridge.userHome}/other/.*\\n +A connection to 127.0.0.1:${other.port}`),
      );
    await bridge.stop();
    await bridge.start();
    expect(await probe()).toEqual(CONFINED);
  });

  test("is confined to what it declares, unless the user lifts that", async () => {
    const bridge = await startBridge();
    const { probe, grants } = await startProbe(bridge, format, true);
    expect(await probe()).toEqual(CONFINED);
    expect(await bridge.json("plugin", "grants", "probe", "--set", '{"all": true}')).toEqual({
      enforced: true,
      all: true,
    });
    expect(await probe()).toEqual(BY_DEFAULT);
    expect(await bridge.json("plugin", "grants", "probe", "--set", "null")).toEqual({
      enforced: true,
      ...grants,
    });
  });

  test("with no sandbox reads everything and says so, but does not start if the user confined it", async () => {
    const bridge = scratchBridge();
    const { restore } = replaceBubblewrap(bridge);
    await bridge.start();
    const { probe, grants } = await startProbe(bridge, format, true);
    expect(await probe()).toEqual([
      "token",
      "database",
      "another's secrets",
      "another's data",
      ...BY_DEFAULT,
    ]);
    expect((await bridge.cli(["plugin", "list"])).stdout).toContain("not confined");
    expect(await bridge.json("plugin", "grants", "probe", "--set", JSON.stringify(grants))).toMatchObject({
      enforced: false,
    });
    expect(await pluginHandle(bridge, "probe").row()).toMatchObject({
      state: "failed",
      error: expect.stringContaining("install bubblewrap"),
    });
    restore();
    await bridge.json("plugin", "reload", "probe");
    expect(await probe()).toEqual(CONFINED);
  });
});

test("an update that declares more, or nothing, is off until the user agrees", async () => {
  const bridge = await startBridge();
  await runPlugin(bridge, "asker", { server: " ", ...declaring({ hosts: ["a.example"] }) });
  const update = (version, needs) =>
    bridge.api.plugins.install.mutate({
      path: writePlugin(bridge, "asker", { server: " ", version, ...declaring(needs) }),
    });
  expect(await update("1.1.0", { hosts: ["a.example", "b.example"] })).toMatchObject({
    enabled: false,
    newPermissions: ["Connect to b.example"],
  });
  await bridge.json("plugin", "enable", "asker");
  const path = writePlugin(bridge, "bare", { id: "asker", server: " ", version: "1.2.0" });
  expect(await bridge.api.plugins.install.mutate({ path })).toMatchObject({
    enabled: false,
    newPermissions: [expect.stringContaining("all of your files")],
  });
});

test("a declaration as people save it is read, and a wrong one names its fault", async () => {
  const bridge = await startBridge();
  const install = (text) =>
    bridge.api.plugins.install.mutate({
      path: writePlugin(bridge, "asker", { server: " ", files: { "trestle-sandbox.json": text } }),
    });
  expect(
    (await install('\uFEFF{\r\n  "hosts": ["API.Example.com"],\r\n}\r\n')).sandbox.declared.hosts,
  ).toEqual(["api.example.com"]);
  await expect(install('{"hosts": ["https://example.com"]}')).rejects.toThrow('no "https://"');
  await expect(install('{"read": ["data"]}')).rejects.toThrow("begins with");
  await expect(install('{"host": []}')).rejects.toThrow("host");
});

test("a plugin is handed no file by a link in the place of its settings", async () => {
  const bridge = await startBridge();
  const puppet = await runPuppet(bridge);
  const target = join(bridge.home, "bridge.json");
  await puppet.inside((_, path) => require("node:fs").symlinkSync(path, "settings.json"), target);
  expect(await bridge.api.plugins.reload.mutate({ id: "puppet" })).toMatchObject({
    state: "failed",
    error: expect.stringContaining("no link"),
  });
});

test("all of Trestle's own backends are confined", async () => {
  const HOSTS = { notify: ["ntfy.sh", "hooks.slack.com"], "github-issues": ["api.github.com"] };
  const bridge = await startBridge();
  for (const { id } of await bridge.api.plugins.list.query())
    expect(await bridge.json("plugin", "grants", id), id).toMatchObject({
      enforced: true,
      write: [],
      hosts: HOSTS[id] ?? [],
    });
});
