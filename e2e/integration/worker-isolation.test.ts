import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gate } from "../support/agent.ts";
import { isRunning, ROOT } from "../support/bridge.ts";
import { followChannel, pluginHandle, runPlugin, runPuppet, writePlugin } from "../support/plugins.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

/** A thread in mid-turn and another plugin. `expectUnharmed` shows that both went on. */
async function withBystanders(config) {
  const bridge = await startBridge(config);
  const other = await runPuppet(bridge, "bystander");
  const before = await other.pid();
  const { prompt, open } = gate(bridge);
  const thread = await bridge.newThread(await bridge.addProject(), prompt);
  const expectUnharmed = async () => {
    expect(await other.pid()).toBe(before);
    open();
    expect(await bridge.turn(thread, "say still here")).toBe("still here");
    expect((await bridge.items(thread)).map(({ type }) => type)).not.toContain("notice");
  };
  return { bridge, expectUnharmed };
}

const CRASHES = {
  "Uncaught exception: Late": () =>
    setTimeout(() => {
      throw new Error("Late");
    }),
  "Uncaught exception: spawn /no/such/program ENOENT": () =>
    require("node:child_process").spawn("/no/such/program"),
  "exited with code 3": () => process.exit(3),
  "killed by SIGKILL": () => process.kill(process.pid, "SIGKILL"),
  "ran out of memory": () => {
    const kept = new Map();
    while (true) kept.set(kept.size, new Array(1_000_000).fill(0.5));
  },
};

test("a crash fails the calls in flight with its reason, and the plugin comes back alone", async () => {
  const { bridge, expectUnharmed } = await withBystanders();
  const { id, inside, pid, row } = await runPuppet(bridge);
  for (const [reason, crash] of Object.entries(CRASHES)) {
    const child = await pid(() => require("node:child_process").spawn("sleep", ["300"]).pid);
    const waiting = expect(inside(() => new Promise(() => {}))).rejects.toThrow(reason);
    await expect(inside(`() => new Promise(${crash})`)).rejects.toThrow(reason);
    await waiting;
    expect(await inside(() => "back")).toBe("back");
    expect(await row()).toMatchObject({ state: "running", error: expect.stringContaining(reason) });
    expect(isRunning(child)).toBe(false);
    await bridge.api.plugins.reload.mutate({ id });
  }
  await expectUnharmed();
});

test("the third crash leaves a plugin off, across a restart, until the user turns it on", async () => {
  const bridge = await startBridge();
  const { id, inside, row } = await runPuppet(bridge);
  for (let crash = 0; crash < 3; crash++)
    await expect(inside(() => process.exit(1))).rejects.toThrow("code 1");
  const halted = { state: "failed", error: expect.stringMatching(/three times.*code 1/) };
  expect(await row()).toMatchObject(halted);
  await bridge.stop();
  await bridge.start();
  await expect.poll(row).toMatchObject(halted);
  await expect(inside(() => {})).rejects.toThrow("three times");
  expect(await bridge.api.plugins.enable.mutate({ id })).toMatchObject({ state: "running", error: null });
});

// One test, so that the deadlines are waited out together.
test("what spins or hangs meets its deadline, and what only blocks does not", async () => {
  const deadlines = { plugin_start: 8000, plugin_call: 8000, plugin_hang: 2000 };
  const { bridge, expectUnharmed } = await withBystanders({ deadlines });
  const { plugins } = bridge.api;
  const block = (ms) => `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${ms})`;
  const start = async (id, server) => {
    await plugins.install.mutate({ path: writePlugin(bridge, id, { server }) });
    return plugins.enable.mutate({ id });
  };
  const scenes = {
    async activation() {
      const error = expect.stringContaining("did not finish within 8 seconds");
      expect(await start("starter", "await new Promise(() => {});")).toMatchObject({
        state: "failed",
        error,
      });
    },
    async abandonedActivation() {
      const starting = start("quitter", `console.log("blocking"); ${block(Infinity)};`);
      await expect.poll(pluginHandle(bridge, "quitter").log).toContain("blocking");
      expect(await plugins.disable.mutate({ id: "quitter" })).toMatchObject({
        state: "disabled",
        error: null,
      });
      await starting;
    },
    async method() {
      const { inside, log } = await runPuppet(bridge, "silent");
      const never = (api, _, { signal }) =>
        new Promise(() => signal.addEventListener("abort", () => api.log.info("aborted")));
      await expect(inside(never)).rejects.toThrow("did not answer within 8 seconds");
      await expect.poll(log).toBe("aborted");
    },
    async spin() {
      const { inside, pid, row } = await runPuppet(bridge, "spinner");
      const spinner = await pid();
      await inside(() => {
        require("node:os").setPriority(19);
        setTimeout(() => {
          while (true);
        });
      });
      await expect.poll(row).toMatchObject({
        state: "running",
        error: expect.stringContaining("stopped responding"),
      });
      expect(isRunning(spinner)).toBe(false);
    },
    async longBlock() {
      const { inside } = await runPuppet(bridge, "blocker");
      expect(await inside(`() => ${block(3000)}`)).toBe("timed-out");
    },
    async cleanup() {
      const server = "api.onDeactivate(() => new Promise(() => {}));";
      const { id, pid, log } = await runPuppet(bridge, "lingerer", { server });
      const lingerer = await pid();
      expect(await plugins.disable.mutate({ id })).toMatchObject({ state: "disabled" });
      expect([await log(), isRunning(lingerer)]).toEqual([
        expect.stringContaining("within 5 seconds"),
        false,
      ]);
    },
  };
  await Promise.all(Object.values(scenes).map((scene) => scene()));
  await expectUnharmed();
});

test("a flood of log lines, output, rejections, values and writes harms nothing", async () => {
  const { bridge, expectUnharmed } = await withBystanders();
  const { id, inside } = await runPuppet(bridge);
  const values = await followChannel(bridge.api, id, "flood");
  await inside((api) => {
    let number = 0;
    const flood = async () => {
      for (let line = 0; line < 200; line++) {
        api.log.info("x".repeat(5000));
        api.rpc.publish("flood", ++number);
        console.log("output");
      }
      Promise.reject(new Error("Again"));
      await api.storage.set("number", number);
      setImmediate(flood);
    };
    void flood();
  });
  await expect.poll(() => values.at(-1)).toBeGreaterThan(2000);
  await expectUnharmed();
  expect(await inside(() => "answering")).toBe("answering");
  const entries = await bridge.api.plugins.log.query({ id });
  expect([entries.length, Math.max(...entries.map(({ text }) => text.length)) <= 2000]).toEqual([500, true]);
  expect(await bridge.api.plugins.disable.mutate({ id })).toMatchObject({ state: "disabled" });
});

test("50 reloads leave no process, timer or listener", { timeout: 120_000 }, async () => {
  const bridge = scratchBridge();
  bridge.env.NODE_OPTIONS = `--require "${join(ROOT, "e2e/fixtures/probes/census.cjs")}"`;
  const server = `
    const child = require("node:child_process").spawn("sleep", ["300"]);
    setInterval(() => api.rpc.publish("tick", 1), 50);
    api.mcp.registerTool({ name: "a", description: "", inputSchema: { type: "object" }, access: "read" }, () => 1);
    method("pids", () => [process.pid, child.pid]);`;
  const { id, call, outerPid } = await runPlugin(await bridge.start(), "busy", { server }, "link");
  await followChannel(bridge.api, id, "tick");
  // A listener that was left would keep its worker alive, and with that a ChildProcess and its sockets.
  const census = async () => {
    bridge.child.kill("SIGUSR2");
    return JSON.parse((await once(bridge.child.stdout, "data"))[0]);
  };
  const before = await census();
  expect(before.ChildProcess).toBeGreaterThan(0);
  const pids = [];
  for (let reload = 0; reload < 50; reload++) {
    pids.push(...(await call("pids")).map(outerPid));
    await bridge.api.plugins.reload.mutate({ id });
  }
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  // Timers and signals come and go with ordinary work, a few at a time.
  for (const [kind, count] of Object.entries(await census()))
    expect(count, kind).toBeLessThan(before[kind] + 5);
  expect(readdirSync(join(bridge.home, "processes"))).toHaveLength(1);
});
