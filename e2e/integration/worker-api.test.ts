import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRunning } from "../support/bridge.ts";
import { connectAs, followChannel, runPlugin, runPuppet } from "../support/plugins.ts";
import { startBridge } from "../support/vitest.ts";

const KiB = 1024;
const threw = (name) => ({ threw: { name } });
const rejected = (code) => ({ rejected: { name: "PluginApiError", code } });

async function setUp(parts) {
  const bridge = await startBridge();
  return { bridge, ...(await runPuppet(bridge, "puppet", parts)) };
}

test("a server half is ordinary CommonJS, whose definition may be its default export", async () => {
  const bridge = await startBridge();
  const run = (id, code, files) =>
    runPlugin(bridge, id, { server: ";", files: { ...files, "server.cjs": code } });
  const code = `\uFEFFexports.activate = () => { throw new Error("Not this one"); };\r
    exports.default = { word: require("./lib/word.cjs"), activate(api) {
      api.rpc.register("facts", () => [this.word, api.version, api.id, api.rootDir === __dirname], { access: "read" });
    } };`;
  const { call } = await run("bundled", code, { "lib/word.cjs": 'module.exports = "é";' });
  expect(await call("facts")).toEqual(["é", 2, "bundled", true]);
  await expect(run("empty", "exports.start = 1;")).rejects.toThrow("an activate function");
  await expect(run("needy", 'require("left-pad");')).rejects.toThrow("Cannot find module 'left-pad'");
  await expect(run("wordy", 'throw new Error("x".repeat(9000));')).rejects.toThrow(/start: x{400,500}…/);
});

test("workers run on plugin_node, and only a failure that an older Node may cause names that setting", async () => {
  const bridge = await startBridge();
  const folder = bridge.writeFolder("old", {
    node: `#!/bin/sh\nexec "${process.execPath}" --require "$(dirname "$0")/age.cjs" "$@"\n`,
    "age.cjs": 'Object.defineProperty(process.versions, "node", { value: "22.1.0" });',
  });
  chmodSync(join(folder, "node"), 0o755);
  bridge.writeConfig({ plugin_node: "~/old/node" });
  expect(await (await runPuppet(bridge)).inside(() => process.versions.node)).toBe("22.1.0");
  await expect(runPlugin(bridge, "new", { server: "Map.novelty();" })).rejects.toThrow(
    /22\.1\.0.*plugin_node/,
  );
  const unrelated = ['throw new Error("No token");', "api.novelty();", "process.exit(3);", "}"];
  for (const [index, server] of unrelated.entries()) {
    const error = await runPlugin(bridge, `other${index}`, { server }).catch(({ message }) => message);
    expect(error).toContain("is failed");
    expect(error).not.toContain("plugin_node");
  }
  await expect(runPlugin(bridge, "module", { server: 'require("node:novelty");' })).rejects.toThrow(
    "plugin_node",
  );
  bridge.writeConfig({ plugin_node: "~/old/none" });
  await expect(runPlugin(bridge, "none", { server: ";" })).rejects.toThrow('Check "plugin_node"');
});

test("the log takes every level, fields and the console, and outlasts the bridge", async () => {
  const { bridge, inside, log } = await setUp();
  await inside(({ log }) => {
    const loop = {};
    loop.self = loop;
    for (const level of ["debug", "info", "warn", "error"]) log[level](level, { count: 1n, loop });
    console.log("\u001b[32mfrom the console\u001b[0m");
    Promise.reject(new Error("With a stack"));
  });
  await expect.poll(log).toMatch(/^from the console$/m);
  await bridge.stop();
  await bridge.start();
  await inside(() => {});
  const entries = await bridge.api.plugins.log.query({ id: "puppet" });
  for (const level of ["debug", "info", "warn", "error"])
    expect(entries).toContainEqual(
      expect.objectContaining({ level, text: expect.stringContaining("count: 1n") }),
    );
  expect(await log()).toMatch(/With a stack\n +at .*server\.cjs/);
  expect(await log()).not.toMatch(/worker\.cjs|node:internal/);
});

test("storage keeps JSON for each plugin, within its limits", async () => {
  const { bridge, inside, outcome } = await setUp();
  const keys = ["b", "a%", "a_", "ab", "A", "aé", "a😀", "__proto__", "k".repeat(512)];
  await inside(({ storage }, keys) => Promise.all(keys.map((key) => storage.set(key, { key }))), keys);
  const list = (prefix) => inside(({ storage }, prefix) => storage.list(prefix), prefix);
  expect(await list()).toEqual(keys.toSorted());
  expect([await list("a"), await list("a%")]).toEqual([["a%", "a_", "ab", "aé", "a😀"], ["a%"]]);
  const afterChanges = await inside(async ({ storage }) => {
    await Promise.all([storage.delete("b"), storage.delete("never"), storage.set("ab", null)]);
    await storage.set("full", "x".repeat(2 ** 20 - 2));
    const values = await Promise.all(["b", "ab", "A", "full"].map(storage.get));
    return [values[0] === undefined, values[1], values[2], values[3].length];
  });
  expect(afterChanges).toEqual([true, null, { key: "A" }, 2 ** 20 - 2]);
  expect(await (await runPuppet(bridge, "other")).inside(({ storage }) => storage.list())).toEqual([]);

  for (const key of ["", "k".repeat(513), 1])
    expect(await outcome((api, key) => api.storage.get(key), key)).toMatchObject(
      rejected("PluginStorageKeyError"),
    );
  expect(await outcome((api) => api.storage.set("k", "é".repeat(2 ** 19)))).toMatchObject(
    rejected("PluginStorageValueTooLargeError"),
  );
  for (const work of [(api) => api.storage.set("k", 1n), (api) => api.storage.set("k")])
    expect(await outcome(work)).toMatchObject({ rejected: { name: "TypeError" } });
});

test("an unhandled rejection shows on the row, unless it is the API's own", async () => {
  const { inside, pid, row } = await setUp();
  const before = await pid((api) => void api.storage.get("") || process.pid);
  await inside(() => {});
  expect(await row()).toMatchObject({ error: null });
  await inside(() => void setTimeout(() => Promise.reject(new Error("Nobody caught me"))));
  await expect.poll(row).toMatchObject({ state: "running", error: "Unhandled rejection: Nobody caught me" });
  expect(await pid()).toBe(before);
});

test("register and publish throw at once for what breaks their rules", async () => {
  const { outcome } = await setUp();
  const register = (name, access) =>
    outcome((api, { name, access }) => api.rpc.register(name, () => {}, { access }), { name, access });
  for (const name of ["", "1a", "a b", "a/b", "a".repeat(65), 5]) {
    expect(await register(name, "read")).toMatchObject(threw("TypeError"));
    expect(await outcome((api, name) => api.rpc.publish(name, 1), name)).toMatchObject(threw("TypeError"));
  }
  for (const access of [undefined, "admin"])
    expect(await register("a", access)).toMatchObject(threw("TypeError"));
  const longest = `A.b_c-9${"a".repeat(57)}`;
  expect(await register(longest, "write")).toEqual({});
  expect(await register(longest, "write")).toMatchObject(threw("Error"));
  expect(await outcome((api) => api.rpc.publish("a", 1n))).toMatchObject(threw("TypeError"));
  const publish = (size) => outcome((api, size) => api.rpc.publish("a", "x".repeat(size - 2)), size);
  expect(await publish(256 * KiB)).toEqual({});
  expect(await publish(256 * KiB + 1)).toMatchObject(threw("RangeError"));
});

test("a method takes any JSON, and its result must be JSON of at most 256 KiB", async () => {
  const { call } = await setUp({
    server: `
      method("echo", (input) => input);
      method("kind", (input) => typeof input);
      method("sized", (size) => "x".repeat(size - 2));
      method("big", () => 1n);
      method("fails", async () => { throw new Error("No luck"); });`,
  });
  for (const input of [null, false, 0, "\u2028é\n", [{ a: [] }]])
    expect(await call("echo", input)).toEqual(input);
  expect([await call("kind"), await call("echo")]).toEqual(["undefined", null]);
  expect(await call("sized", 256 * KiB)).toHaveLength(256 * KiB - 2);
  await expect(call("sized", 256 * KiB + 1)).rejects.toThrow("the limit is 256 KiB");
  await expect(call("big")).rejects.toThrow("not JSON");
  await expect(call("fails")).rejects.toThrow("puppet fails: No luck");
  await expect(call("constructor")).rejects.toThrow("no such method");
});

test("a guest may read and follow, and a thread's guest or an agent gets nothing", async () => {
  const { bridge, id, call, inside } = await setUp({ server: 'method("access", (_, call) => call.access);' });
  const guest = await connectAs(bridge, { role: "guest" });
  expect([await call("access"), await guest.plugins.invoke.mutate({ id, method: "access" })]).toEqual([
    "write",
    "read",
  ]);
  await expect(guest.plugins.invoke.mutate({ id, method: "inside" })).rejects.toThrow("needs write access");
  const values = await followChannel(guest, id, "news");
  await inside((api) => api.rpc.publish("news", "Hello"));
  await expect.poll(() => values).toEqual(["Hello"]);

  const { id: threadId } = await bridge.newThread(await bridge.addProject());
  for (const terms of [
    { role: "guest", threadId },
    { role: "agent", mode: "full-access" },
  ]) {
    const invoking = (await connectAs(bridge, terms)).plugins.invoke.mutate({ id, method: "access" });
    await expect(invoking).rejects.toMatchObject({ data: { code: "FORBIDDEN" } });
  }
});

test("a call's signal aborts when its caller goes away", async () => {
  const { bridge, id, log } = await setUp({
    server: `method("wait", async (_, { signal }) => {
      api.log.info("waiting " + (signal instanceof AbortSignal));
      await require("node:events").once(signal, "abort");
      api.log.info(signal.reason.name);
    });`,
  });
  const caller = bridge.cli(["plugin", "call", id, "wait"]);
  await expect.poll(log).toBe("waiting true");
  caller.kill();
  await expect.poll(log).toBe("waiting true\nAbortError");
});

test("a channel has no replay, outlasts a reload, and keeps the newest 64 for who falls behind", async () => {
  const { bridge, id, inside } = await setUp();
  const publish = (channel, count, padding) =>
    inside(
      (api, { channel, count, padding }) => {
        for (let number = 1; number <= count; number++)
          api.rpc.publish(channel, [number, "x".repeat(padding)]);
      },
      { channel, count, padding },
    );
  const upTo = (last, count) => Array.from({ length: count }, (_, index) => last - count + 1 + index);
  await publish("small", 3, 0);
  const [small, large] = await Promise.all(
    ["small", "large"].map((name) => followChannel(bridge.api, id, name)),
  );
  await bridge.api.plugins.reload.mutate({ id });
  await publish("small", 64, 0);
  await expect.poll(() => small.map(([number]) => number)).toEqual(upTo(64, 64));

  await publish("large", 1000, 20 * KiB);
  await expect.poll(() => large.at(-1)?.[0]).toBe(1000);
  expect(large.slice(-64).map(([number]) => number)).toEqual(upTo(1000, 64));
  expect(large.length).toBeLessThan(1000);
});

test("teardown aborts calls, runs cleanups newest first with storage, and then refuses everything", async () => {
  const { bridge, id, call, inside, pid, log } = await setUp({
    server: `
      const note = (line) => require("node:fs").appendFileSync(api.dataDir + "/order", line + "\\n");
      const tool = { name: "a", description: "", inputSchema: { type: "object" }, access: "read" };
      method("wait", (_, { signal }) => new Promise(() => {
        signal.onabort = () => note("aborted");
        api.log.info("waiting");
      }));
      api.onDeactivate(() => {
        note("oldest");
        setImmediate(() => api.storage.get("k").catch((error) => note("later " + error.code)));
      });
      api.onDeactivate(() => { throw new Error("Bad cleanup"); });
      api.onDeactivate(async () => {
        for (const late of [() => method("b", () => {}), () => api.rpc.publish("c", 1), () => api.mcp.registerTool(tool, () => {})])
          try { late(); } catch (error) { note(error.code); }
        api.onDeactivate(() => note("prompt"));
        await api.storage.set("k", await api.settings.get());
        note("newest");
      });`,
  });
  const child = await pid(() => require("node:child_process").spawn("sleep", ["300"]).pid);
  const waiting = expect(call("wait")).rejects.toThrow("The plugin was stopped");
  await expect.poll(log).toBe("waiting");
  await bridge.api.plugins.disable.mutate({ id });
  await waiting;
  expect(readFileSync(join(bridge.home, "plugins/data/puppet/order"), "utf8").trim().split("\n")).toEqual([
    "aborted",
    ...Array(3).fill("PluginDeactivated"),
    "prompt",
    "newest",
    "oldest",
    "later PluginDeactivated",
  ]);
  expect(await log()).toContain("Bad cleanup");
  await expect.poll(() => isRunning(child)).toBe(false);
  await bridge.api.plugins.enable.mutate({ id });
  expect(await inside((api) => api.storage.get("k"))).toEqual({});
});

test("cleanups also run after a failed start, on unlinking and when the bridge stops", async () => {
  const bridge = await startBridge();
  const server = 'api.onDeactivate(() => require("node:fs").writeFileSync(api.dataDir + "/done", api.id));';
  await expect(runPlugin(bridge, "failed", { server: `${server} throw 1;` })).rejects.toThrow("failed");
  await bridge.api.plugins.remove.mutate({
    id: (await runPlugin(bridge, "unlinked", { server }, "link")).id,
  });
  await runPlugin(bridge, "stopped", { server });
  await bridge.stop();
  for (const id of ["failed", "unlinked", "stopped"])
    expect(readFileSync(join(bridge.home, "plugins/data", id, "done"), "utf8")).toBe(id);
});
