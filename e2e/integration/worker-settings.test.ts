import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { SECRET_MARKER } from "@trestle/protocol/plugin";
import { expect, test } from "vitest";
import { connectAs, runPuppet } from "../support/plugins.ts";
import { startBridge } from "../support/vitest.ts";

const SECRET = "hunter2-of-the-north";
const secret = { type: "string", format: "t3-secret" };
const schemaOf = (properties, more) => ({ settingsSchema: { type: "object", properties, ...more } });
const get = (api) => api.settings.get();

async function setUp(properties, more) {
  const bridge = await startBridge();
  return { bridge, ...(await runPuppet(bridge, "puppet", schemaOf(properties, more))) };
}

function filesHolding({ home }, text) {
  const files = readdirSync(home, { recursive: true }).map((name) => join(home, name));
  return files
    .filter(
      (path) => statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(text),
    )
    .map((path) => relative(home, path));
}

test("a save merges, and is checked with the defaults filled in but never stores them", async () => {
  const limit = { type: "integer", minimum: 1, default: 3 };
  const { inside, save } = await setUp({ limit, city: { type: "string" } }, { required: ["limit"] });
  expect(await inside(get)).toEqual({ limit: 3 });
  expect((await save({ city: "Oslo" })).values).toEqual({ city: "Oslo" });
  await save({ limit: 5 });
  await expect(save({ limit: 0, city: "Bergen" })).rejects.toThrow('"limit" must be >= 1');
  await expect(save({ city: "x".repeat(256 * 1024) })).rejects.toThrow("at most 256 KiB");
  await inside(async (api) => Object.assign(await api.settings.get(), { city: "Changed by the plugin" }));
  expect(await inside(get)).toEqual({ limit: 5, city: "Oslo" });
  await save({ limit: null });
  expect(await inside(get)).toEqual({ limit: 3, city: "Oslo" });
});

test("a default that its field rejects refuses saves, and so does a pattern that never ends", async () => {
  const { save, row } = await setUp({
    size: { type: "integer", default: "big" },
    word: { pattern: "^(a+)+$" },
  });
  expect((await row()).notes).toEqual([expect.stringMatching(/default.*"size" must be integer/)]);
  await expect(save({ word: "a" })).rejects.toThrow('"size" must be integer');
  await expect(save({ size: 1, word: `${"a".repeat(60)}!` })).rejects.toThrow("never finishes");
});

test("changes() gives the whole object after each save, nothing first, and ends with the plugin", async () => {
  const { bridge, id, inside, save, log } = await setUp({ limit: { default: 3 } });
  await inside((api) => {
    const following = (async () => {
      for await (const settings of api.settings.changes()) api.log.info(JSON.stringify(settings));
    })();
    api.onDeactivate(() => following.then(() => api.log.info("ended")));
  });
  await save({ a: 1 });
  await save({ b: 2 });
  await bridge.api.plugins.reload.mutate({ id });
  expect((await log()).split("\n")).toEqual(['{"limit":3,"a":1}', '{"limit":3,"a":1,"b":2}', "ended"]);
});

test("a secret reaches the plugin and its own private file, and nothing else", async () => {
  const nested = { type: "object", properties: { inner: secret } };
  const { bridge, id, inside, save, log, row, call } = await setUp({
    token: { ...secret, default: "ignored", minLength: 10 },
    nested,
  });
  expect(await inside(get)).toEqual({});
  await expect(save({ token: "too-short" })).rejects.toThrow(
    /^"token" must NOT have fewer than 10 characters\.$/,
  );
  await save({ token: SECRET });
  await save({ token: SECRET_MARKER, nested: { inner: "in the clear" } });
  expect(await inside(get)).toEqual({ token: SECRET, nested: { inner: "in the clear" } });
  const guest = await connectAs(bridge, { role: "guest" });
  const { values } = await guest.plugins.settings.query({ id });
  expect(values).toEqual({ token: SECRET_MARKER, nested: { inner: "in the clear" } });
  await expect(guest.plugins.saveSettings.mutate({ id, patch: {} })).rejects.toThrow("guest");

  await inside(async (api) => {
    const { token } = await api.settings.get();
    api.log.info("Fields", { token });
    console.error(`Console ${token}`);
    api.rpc.register("fail", () => Promise.reject(new Error(`Bad ${token}`)), { access: "read" });
    Promise.reject(new Error(token));
  });
  await expect(call("fail")).rejects.toThrow(`Bad ${SECRET_MARKER}`);
  await expect.poll(log).toContain(`Console ${SECRET_MARKER}`);
  expect(await row()).toMatchObject({ error: `Unhandled rejection: ${SECRET_MARKER}` });
  await bridge.stop();
  const file = "plugins/secrets/puppet/settings.json";
  expect(filesHolding(bridge, SECRET)).toEqual([file]);
  expect(statSync(join(bridge.home, file)).mode & 0o777).toBe(0o600);
});

test("an update may make a setting secret, or drop one", async () => {
  const { bridge, inside, save } = await setUp({ token: { type: "string" }, old: { type: "string" } });
  await save({ token: SECRET, old: "obsolete" });
  await runPuppet(bridge, "puppet", schemaOf({ token: secret, added: {} }, { additionalProperties: false }));
  expect(filesHolding(bridge, SECRET).sort()).toEqual([
    expect.stringContaining("plugins/secrets/.snapshots/puppet/"),
    "plugins/secrets/puppet/settings.json",
  ]);
  await expect(save({ old: "again" })).rejects.toThrow('"old" is not a setting');
  await save({ added: 1 });
  expect(await inside(get)).toEqual({ token: SECRET, added: 1 });
});
