import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { isRunning, TestBridge } from "../support/bridge.ts";
import { api, runSidecar, trySidecar } from "../support/sidecars.ts";

const FRAME = 64 * 1024;

const bridge = new TestBridge({ extra_path_dirs: ["~/shims"] });
beforeAll(() => bridge.start());
afterAll(() => bridge.dispose());

test.for([1, 4])("the handshake of a v%i plugin names that version", async (version) => {
  const capabilities = ["settings", "tasks.read"];
  const plugin = await runSidecar(bridge, `v${version}`, { host_api_version: api(version), capabilities });
  expect(await plugin.call("received", { method: "plugin.handshake" })).toEqual([
    {
      jsonrpc: "2.0",
      id: 1,
      method: "plugin.handshake",
      params: {
        host_api_version: api(version),
        host_capabilities: capabilities,
        host_features: ["provider_sessions.reconcile"],
      },
    },
  ]);
});

test.for(["plugin_id", "plugin_name", "plugin_version", "host_api_version"])(
  "a handshake with another %s is refused",
  async (field) => {
    const row = await trySidecar(bridge, field.replaceAll("_", "-"), { script: `identity.${field} = "x";` });
    expect(row).toMatchObject({ state: "failed", error: expect.stringContaining(`must give "${field}"`) });
  },
);

test("results, errors and missing params cross as they are", async () => {
  const plugin = await runSidecar(bridge, "plain", {
    script: `methods.refuse = () => { throw { code: 7, message: "not today" }; };`,
  });
  expect(await plugin.call("echo", { text: "é😀\n\u2028" })).toEqual({ text: "é😀\n\u2028" });
  expect(await plugin.call("echo")).toBe(null);
  expect((await plugin.received("echo")).at(-1)).toBe(null);
  await expect(plugin.call("refuse")).rejects.toThrow("plugin RPC error 7: not today");
  expect(await bridge.json("plugin", "call", "plain", "echo", "[1]")).toEqual([1]);
  const reserved = ["handshake", "shutdown", "taskLifecycle", "sessionLifecycle"].map(
    (name) => `plugin.${name}`,
  );
  for (const method of [...reserved, "$/cancelRequest", "tool.call", "provider.session.send"])
    await expect(plugin.call(method)).rejects.toThrow("is reserved");
  expect(await plugin.call("plugin.sessionAction")).toBe(null);
  expect(await plugin.row()).toMatchObject({ state: "running", error: null });
});

test("a frame holds 64 KiB with its newline, in both directions", async () => {
  const plugin = await runSidecar(bridge, "frames", {
    capabilities: ["settings"],
    script: `
      methods.size = () => Buffer.byteLength(JSON.stringify(received.at(-1))) + 1;
      methods.full = (_, id) => "x".repeat(${FRAME} - JSON.stringify({ jsonrpc: "2.0", id, result: "" }).length - 1);`,
  });
  const room = FRAME - (await plugin.call("size", ""));
  const filling = "é".repeat(1000) + "x".repeat(room - 2000);
  expect(await plugin.call("size", filling)).toBe(FRAME);
  await expect(plugin.call("size", `${filling}x`)).rejects.toThrow("at most 64 KiB");
  expect((await plugin.call("full")).length).toBeGreaterThan(FRAME - 50);

  await plugin.ui("settings.replace", { large: "x".repeat(FRAME), small: 1 });
  expect(await plugin.host("settings.get")).toMatchObject({ code: -32000 });
  expect(await plugin.host("settings.get", { path: ["small"] })).toEqual({ settings: 1 });
});

test("a frame may come a byte at a time, and end in CRLF", async () => {
  const plugin = await runSidecar(bridge, "drip", {
    script: `methods.drip = async (result, id) => {
      for (const byte of Buffer.from(JSON.stringify({ jsonrpc: "2.0", id, result }) + "\\r\\n")) {
        process.stdout.write(Buffer.of(byte));
        await new Promise((resolve) => setTimeout(resolve, 1));
      }
      return never();
    };`,
  });
  expect(await plugin.call("drip", "é€😀")).toBe("é€😀");
});

test("one request is in flight at a time, in order", async () => {
  const plugin = await runSidecar(bridge, "queue", {
    script: `let open = 0;
      methods.work = async (n) => { open++; await new Promise((r) => setTimeout(r, 10)); return [n, open--]; };`,
  });
  const numbers = [0, 1, 2, 3, 4];
  expect(await Promise.all(numbers.map((n) => plugin.call("work", n)))).toEqual(numbers.map((n) => [n, 1]));
  expect(await plugin.received("work")).toEqual(numbers);
});

test("callbacks are answered in the handshake and between requests, whatever their id", async () => {
  const plugin = await runSidecar(bridge, "eager", {
    capabilities: ["settings"],
    script: `
      methods["plugin.handshake"] = async () => {
        await callback("host.settings.replace", { early: true });
        setImmediate(() => {
          send({ method: "host.fromTheFuture", params: {} });
          callback("host.settings.patch", { idle: true });
        });
        return identity;
      };`,
  });
  await expect.poll(() => plugin.ui("settings.get")).toEqual({ settings: { early: true, idle: true } });
  for (const id of [2, "2", 0.5])
    expect(await plugin.call("callback", { method: "host.settings.get", id })).toMatchObject({
      id,
      result: {},
    });
  expect(await plugin.log()).toContain('Ignored the notification "host.fromTheFuture"');
});

test("a sidecar has its two folders, the wider PATH, no arguments and no token", async () => {
  const plugin = await runSidecar(bridge, "places", {
    script: "methods.env = () => ({ ...process.env, args: process.argv.slice(2) });",
  });
  const env = await plugin.call("env");
  for (const folder of [env.PLANEAI_PLUGIN_DATA_DIR, env.PLANEAI_PLUGIN_SECRETS_DIR]) {
    expect(folder.startsWith(bridge.home)).toBe(true);
    expect(statSync(folder).mode & 0o777).toBe(0o700);
  }
  const [shims, ...usual] = ["shims", ".local/bin", ".cargo/bin", "go/bin"].map((name) =>
    join(bridge.userHome, name),
  );
  const folders = [shims, "/usr/bin", ...usual, "/opt/homebrew/bin"];
  expect(env.PATH.split(":").filter((folder) => folders.includes(folder))).toEqual(folders);
  expect([env.args, env.TRESTLE_TOKEN, env.HOME]).toEqual([[], undefined, bridge.userHome]);
});

test("stderr reaches the log, and its file stays bounded", async () => {
  const plugin = await runSidecar(bridge, "chatty", {
    script: `methods.chat = () => void process.stderr.write(("x".repeat(9999) + "\\n").repeat(350) + "the end\\n");`,
  });
  await plugin.call("chat");
  await expect.poll(plugin.log).toMatch(/the end$/);
  const { log_path: file } = await bridge.api.sidecars.describe.query({ id: "chatty" });
  expect(file).toMatch(/\/stderr\.log$/);
  expect(readFileSync(file, "utf8")).toMatch(/the end\n$/);
  for (const kept of [file, `${file}.1`]) expect(statSync(kept).size).toBeLessThanOrEqual(1024 * 1024);
});

test("turning it off cancels the call in flight, sends shutdown, and ends what it started", async () => {
  const plugin = await runSidecar(bridge, "polite", {
    script: `
      const child = require("node:child_process").spawn("sleep", ["600"]);
      methods.pids = () => [process.pid, child.pid];
      methods.hang = () => { console.error("hanging"); return never(); };
      methods["plugin.shutdown"] = (params) => { console.error("shutdown", params); setImmediate(process.exit); };`,
  });
  const pids = (await plugin.call("pids")).map(plugin.outerPid);
  const hanging = expect(plugin.call("hang")).rejects.toThrow("was stopped");
  await expect.poll(plugin.log).toContain("hanging");
  expect(await bridge.api.plugins.disable.mutate({ id: "polite" })).toMatchObject({ error: null });
  await hanging;
  expect(await plugin.log()).toContain("shutdown null");
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});

test("a guest can call no sidecar", async () => {
  await runSidecar(bridge, "private");
  const guest = bridge.connect((await bridge.api.access.createToken.mutate({ role: "guest" })).token);
  await expect(guest.plugins.invoke.mutate({ id: "private", method: "echo" })).rejects.toThrow(
    "only an owner",
  );
});
