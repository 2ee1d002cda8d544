import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRunning } from "../support/bridge.ts";
import { connectAs, pluginHandle, runPlugin, writePlugin } from "../support/plugins.ts";
import { runSidecar, writeSidecar } from "../support/sidecars.ts";
import { startBridge } from "../support/vitest.ts";

const id = "weather";
const TEXT = { type: "string" };
const SECRET = { type: "string", format: "t3-secret" };
const SAVED = { city: "Oslo", units: "metric", token: "hunter22" };
const WORKS = 'method("settings", () => api.settings.get());';
const THROWS = 'throw new Error("Too new");';
const EXITS = "setTimeout(() => process.exit(3), 300);";
const HANGS = 'api.log.info("pid " + process.pid); await new Promise(() => {});';

const FIRST = {
  server: WORKS,
  trestle: { capabilities: ["tasks.read"] },
  settingsSchema: { type: "object", properties: { city: TEXT, units: TEXT, token: SECRET } },
};
/** Its schema drops the token and the units, and makes a secret of the city. */
const later = (version, server, more) => ({
  version,
  server,
  settingsSchema: { type: "object", properties: { city: SECRET }, additionalProperties: false },
  ...more,
});
const GREEDY = { trestle: { capabilities: ["sessions.prompt"] } };

async function setUp(how) {
  const bridge = await startBridge();
  const plugin = await runPlugin(bridge, id, FIRST, how);
  await plugin.save(SAVED);
  const folder = (part) => join(bridge.home, "plugins", part);
  const count = (part) => (existsSync(folder(part)) ? readdirSync(folder(part)).length : 0);
  const stored = () => ["data", "secrets"].map((part) => readFileSync(folder(`${part}/${id}/settings.json`)));
  const before = stored();
  return {
    bridge,
    plugin,
    plugins: bridge.api.plugins,
    update: (parts) => bridge.api.plugins.install.mutate({ path: writePlugin(bridge, id, parts) }),
    kept: () => ({ copies: count("packages"), snapshots: count(`secrets/.snapshots/${id}`) }),
    async expectFirstVersion() {
      expect(await plugin.call("settings")).toEqual(SAVED);
      expect(stored()).toEqual(before);
      expect(await plugin.row()).toMatchObject({
        version: "1.0.0",
        state: "running",
        error: null,
        capabilities: ["tasks.read"],
        newPermissions: [],
        previousVersion: null,
      });
      await expect.poll(() => [count("packages"), count(`secrets/.snapshots/${id}`)]).toEqual([1, 0]);
    },
  };
}

test.each([
  ["throws", THROWS, "Too new"],
  ["exits soon after it starts", EXITS, "code 3"],
])("an update that %s changes nothing", async (_, server, reason) => {
  const { plugin, update, expectFirstVersion } = await setUp();
  const before = await plugin.row();
  await expect(update(later("2.0.0", server))).rejects.toThrow(
    new RegExp(`2.0.0 could not start, so 1.0.0 is kept.*${reason}`),
  );
  await expectFirstVersion();
  expect(await plugin.row()).toEqual(before);
});

test("a bridge killed during an update comes back as it was, and leaves no worker", async () => {
  const { bridge, plugin, expectFirstVersion } = await setUp();
  const updating = bridge.cli(["plugin", "install", writePlugin(bridge, id, later("2.0.0", HANGS))]);
  await expect.poll(plugin.log).toMatch(/pid \d+/);
  const pid = plugin.outerPid(Number(/pid (\d+)/.exec(await plugin.log())[1]));
  await bridge.stop("SIGKILL");
  await updating;
  await bridge.start();
  await expectFirstVersion();
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("rolling back restores the code, settings, secrets and capabilities, even after a restart", async () => {
  const { bridge, plugin, update, expectFirstVersion } = await setUp();
  await update(later("2.0.0", WORKS));
  await plugin.save({ city: "Bergen" });
  await update(later("2.0.0", WORKS));
  await bridge.stop();
  await bridge.start();
  expect(await plugin.call("settings")).toEqual({ city: "Bergen" });
  expect(await plugin.row()).toMatchObject({ version: "2.0.0", previousVersion: "1.0.0", capabilities: [] });

  const guest = await connectAs(bridge, { role: "guest" });
  await expect(guest.plugins.rollBack.mutate({ id, to: "1.0.0" })).rejects.toThrow(/owner/i);
  await expect(bridge.api.plugins.rollBack.mutate({ id, to: "0.9.0" })).rejects.toThrow("has changed");
  expect(await bridge.json("plugin", "rollback", id)).toMatchObject({ version: "1.0.0" });
  await expectFirstVersion();
  expect(await bridge.cli(["plugin", "rollback", id])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("no earlier version"),
  });
});

test("a version that asks for more and then fails gives way to the one before", async () => {
  const { bridge, plugin, update, expectFirstVersion } = await setUp();
  expect(await update(later("2.0.0", THROWS, GREEDY))).toMatchObject({ enabled: false });
  expect(await bridge.cli(["plugin", "enable", id])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/2.0.0 could not start, so 1.0.0 is back.*Too new/),
  });
  await expectFirstVersion();
  expect((await plugin.row()).notes).toEqual([expect.stringContaining("2.0.0 could not start")]);
  expect(await plugin.log()).toContain("Too new");

  // What was agreed to went with that version, and declining it turns the old one on again.
  expect(await update(later("2.0.0", WORKS, GREEDY))).toMatchObject({ enabled: false, notes: [] });
  await bridge.json("plugin", "rollback", id);
  await expectFirstVersion();
});

test("a plugin that is updated while off has its trial when it first runs", async () => {
  const { bridge, plugin, plugins, update, expectFirstVersion } = await setUp();
  await plugins.disable.mutate({ id });
  await update(later("2.0.0", EXITS));
  expect(await bridge.json("plugin", "rollback", id)).toMatchObject({ version: "1.0.0", enabled: false });
  await update(later("2.0.0", EXITS));
  await bridge.stop();
  await bridge.start("--no-plugins");
  expect(await bridge.json("plugin", "enable", id)).toMatchObject({ version: "2.0.0" });
  await bridge.stop();
  await bridge.start();
  await expect.poll(plugin.row).toMatchObject({ version: "1.0.0" });
  await expectFirstVersion();
});

test("a version that was never on does not come on by itself", async () => {
  const bridge = await startBridge();
  await bridge.json("plugin", "install", writePlugin(bridge, id, { server: WORKS, ...GREEDY }));
  await bridge.json("plugin", "install", writePlugin(bridge, id, later("2.0.0", THROWS)));
  expect(await bridge.api.plugins.enable.mutate({ id })).toMatchObject({ version: "2.0.0", state: "failed" });
  expect(await bridge.json("plugin", "rollback", id)).toMatchObject({
    version: "1.0.0",
    enabled: false,
    newPermissions: [expect.stringContaining("sessions.prompt")],
  });
});

test("updates on top of unproven ones keep the last version that worked", async () => {
  const { plugin, plugins, update, kept, expectFirstVersion } = await setUp();
  const report = async (failure) =>
    plugins.reportUiStart.mutate({ id, revision: (await plugin.row()).ui.revision, failure });
  const withWeb = (version, server = WORKS) => later(version, server, { web: ";" });
  const { ui } = await update(withWeb("2.0.0"));
  await update(withWeb("3.0.0"));
  await update(withWeb("4.0.0"));
  await expect(update(withWeb("5.0.0", THROWS))).rejects.toThrow("4.0.0 is kept");
  expect(kept()).toEqual({ copies: 3, snapshots: 2 });

  await plugins.reportUiStart.mutate({ id, revision: ui.revision, failure: "About an older version" });
  expect(await plugin.row()).toMatchObject({ version: "4.0.0", previousVersion: "3.0.0" });
  expect(await report("Broken")).toContain("3.0.0 is back");
  expect(await report("Broken")).toContain("1.0.0 is back");
  await expectFirstVersion();

  await update(withWeb("2.0.0"));
  await update(withWeb("3.0.0"));
  expect([await report(null), await report("Too late")]).toEqual([null, null]);
  expect(kept()).toEqual({ copies: 2, snapshots: 1 });
  await plugins.remove.mutate({ id });
  expect(kept()).toEqual({ copies: 0, snapshots: 0 });
});

test("a crash after the trial is only restarted", async () => {
  const { plugin, update } = await setUp();
  await update(later("2.0.0", `${WORKS} method("exit", () => process.exit(3));`));
  await expect(plugin.call("exit")).rejects.toThrow();
  await plugin.call("settings");
  expect(await plugin.row()).toMatchObject({ version: "2.0.0", previousVersion: "1.0.0" });
});

test("a broken edit to a linked plugin costs it no setting", async () => {
  const { bridge, plugin } = await setUp("link");
  writePlugin(bridge, id, later("2.0.0", THROWS, { trestle: FIRST.trestle }));
  await expect.poll(plugin.row).toMatchObject({ state: "failed", previousVersion: null });
  writePlugin(bridge, id, FIRST);
  await expect.poll(() => plugin.call("settings")).toEqual(SAVED);
});

test("a sidecar's settings and secrets folder return too", async () => {
  const bridge = await startBridge();
  const capabilities = ["settings"];
  await runSidecar(bridge, "car", { capabilities });
  const car = pluginHandle(bridge, "car");
  await car.save({ team: "Core" });
  const secrets = join(bridge.home, "plugins/secrets/car/sidecar");
  writeFileSync(join(secrets, "token"), "old", { mode: 0o600 });
  const spoil = `
    for (const name of ["token", "more"]) require("node:fs").writeFileSync(process.env.PLANEAI_PLUGIN_SECRETS_DIR + "/" + name, "new");
    require("node:fs").writeFileSync(process.env.PLANEAI_PLUGIN_DATA_DIR + "/settings.json", "{}");`;
  const update = (script) =>
    bridge.json("plugin", "install", writeSidecar(bridge, "car", { version: "2.0.0", capabilities, script }));
  const expectAsBefore = async () => {
    expect(await car.row()).toMatchObject({ version: "1.0.0", state: "running" });
    expect(await bridge.json("plugin", "settings", "car")).toEqual({ team: "Core" });
    expect([readdirSync(secrets), readFileSync(join(secrets, "token"), "utf8")]).toEqual([["token"], "old"]);
  };

  await expect(update(spoil + EXITS)).rejects.toThrow("1.0.0 is kept");
  await expectAsBefore();
  await update(spoil);
  await bridge.json("plugin", "rollback", "car");
  await expectAsBefore();
});
