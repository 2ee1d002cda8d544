import { afterAll, beforeAll, describe, test } from "vitest";
import { isRunning, TestBridge } from "../support/bridge.ts";
import { replaceBubblewrap } from "../support/sandbox.ts";
import { PROGRAM, runSidecar, trySidecar } from "../support/sidecars.ts";

const bridge = new TestBridge();
let bystander: Awaited<ReturnType<typeof runSidecar>>;
let bystanderPid: number;

beforeAll(async () => {
  await bridge.start();
  bystander = await runSidecar(bridge, "bystander");
  bystanderPid = await bystander.pid();
});
afterAll(() => bridge.dispose());

const write = (bytes) => `process.stdout.write(${bytes})`;

// Together, because several wait out real deadlines.
describe.concurrent("a sidecar fails alone", () => {
  test.for([
    ["prints", `console.log("Loading…")`, /other than JSON-RPC to stdout.*It wrote: Loading…/],
    ["wrong-id", "send({ id: id + 1, result: 1 })", /wrong id/],
    ["text-id", "send({ id: String(id), result: 1 })", /wrong id/],
    ["both", `send({ id, result: 1, error: { code: 1, message: "x" } })`, /exactly one of/],
    ["oversize", `send({ id, result: "é".repeat(32768) })`, /more than 64 KiB/],
    ["endless", write(`"x".repeat(5e6)`), /more than 64 KiB/],
    ["latin", write("Buffer.of(0x22, 0xe9, 0x22, 10)"), /not UTF-8/],
    ["notifies", `send({ method: "progress" })`, /notification whose name/],
    [
      "never-listens",
      `input.pause();
       const flood = () => { for (let n = 0; n < 50; n++) send({ id: "x".repeat(900), method: "x".repeat(9) }); };
       setInterval(flood, 1)`,
      /reading its stdin/,
    ],
  ])("%s", async ([id, fault, cause], { expect }) => {
    const script = `methods.fail = (_, id) => { ${fault}; return never(); };`;
    const plugin = await runSidecar(bridge, id, { script });
    const pid = await plugin.pid();
    await expect(plugin.call("fail")).rejects.toThrow(cause);
    await expect.poll(plugin.row).toMatchObject({ state: "failed", error: expect.stringMatching(cause) });
    expect(isRunning(pid)).toBe(false);
    expect(await bystander.pid()).toBe(bystanderPid);
  });

  test.for([
    [
      "ignores-cancel",
      `methods["$/cancelRequest"] = never`,
      /within 5 s, and did not answer the cancellation/,
    ],
    ["stops-reading", "input.pause(); setInterval(() => {}, 1000)", /must keep reading its stdin/],
    [
      "answers-cancel",
      `methods["$/cancelRequest"] = () => send({ id, result: 1 })`,
      /something other than error -32800/,
    ],
  ])("%s, and is restarted only the first time", async ([id, fault, cause], { expect }) => {
    const plugin = await runSidecar(bridge, id, {
      script: `methods.fail = (_, id) => { ${fault}; return never(); };`,
    });
    for (const state of ["running", "failed"]) {
      const pid = await plugin.pid();
      await expect(plugin.call("fail")).rejects.toThrow(cause);
      await expect.poll(plugin.row).toMatchObject({ state, error: expect.stringMatching(cause) });
      expect(isRunning(pid)).toBe(false);
    }
  });

  // A sandbox holds the pipe open, so there it is found out only by its silence.
  test("with no sandbox, one that closes its stdout is stopped at once", async ({
    expect,
    onTestFinished,
  }) => {
    const bare = new TestBridge();
    onTestFinished(() => bare.dispose());
    replaceBubblewrap(bare);
    const script = "methods.fail = () => { fs.closeSync(1); return never(); };";
    const plugin = await runSidecar(await bare.start(), "closes", { script });
    await expect(plugin.call("fail")).rejects.toThrow("closed its stdout");
  });

  test("one that gives up a late call when asked goes on running", async ({ expect }) => {
    const plugin = await runSidecar(bridge, "slow");
    await expect(plugin.call("hang")).rejects.toThrow('did not answer "hang" within 5 s');
    expect(await plugin.received("$/cancelRequest")).toEqual([{ id: 2 }]);
    expect(await plugin.row()).toMatchObject({ state: "running", error: null });
  });

  test("a call that waits too long for its turn fails unsent", async ({ expect }) => {
    const plugin = await runSidecar(bridge, "busy", {
      background_service: { method: "tick", interval_setting: "every", default_interval_ms: 1e9 },
      script: `methods.tick = () => new Promise((resolve) => process.once("SIGUSR2", resolve).stderr.write(process.pid + "\\n"));`,
    });
    await expect(plugin.call("echo")).rejects.toThrow('still busy with "tick"');
    process.kill(plugin.outerPid(Number(await plugin.log())), "SIGUSR2");
    expect([await plugin.received("echo"), await plugin.received("$/cancelRequest")]).toEqual([[], []]);
  });

  test("one that ignores shutdown is killed", async ({ expect }) => {
    const plugin = await runSidecar(bridge, "stays", {
      script: `methods["plugin.shutdown"] = never; process.on("SIGTERM", () => {}); setInterval(() => {}, 1000);`,
    });
    const pid = await plugin.pid();
    expect(await bridge.api.plugins.disable.mutate({ id: "stays" })).toMatchObject({
      state: "disabled",
      error: expect.stringContaining('did not exit within 3 s of "plugin.shutdown"'),
    });
    expect(isRunning(pid)).toBe(false);
  });

  test("one that dies in a call is restarted, until the third time", async ({ expect }) => {
    const plugin = await runSidecar(bridge, "dies", {
      script: `methods.die = () => { setImmediate(() => { throw Error("out of luck"); }); return never(); };`,
    });
    const cause = "exited with code 1. On stderr it wrote: Error: out of luck";
    for (const state of ["running", "running", "failed"]) {
      await expect(plugin.call("die")).rejects.toThrow(cause);
      await expect.poll(plugin.row).toMatchObject({ state, error: expect.stringContaining(cause) });
    }
    expect(await bridge.api.plugins.reload.mutate({ id: "dies" })).toMatchObject({
      state: "running",
      error: null,
    });
    expect(await bystander.pid()).toBe(bystanderPid);
  });

  test.for([
    [
      "mute",
      { script: `methods["plugin.handshake"] = never;` },
      /did not answer "plugin.handshake" within 5 s/,
    ],
    ["refuses", { script: `methods["plugin.handshake"] = () => { throw Error("No"); };` }, /handshake: No$/],
    ["banner", { script: `console.log("v1.0 ready");` }, /It wrote: v1.0 ready/],
    ["crlf", { files: { [PROGRAM]: "#!/bin/sh\r\nexit\r\n" } }, /lines end in LF/],
    ["crlf-env", { files: { [PROGRAM]: "#!/usr/bin/env sh\r\nexit\r\n" } }, /lines end in LF/],
  ])("%s does not start", async ([id, parts, cause], { expect }) => {
    expect(await trySidecar(bridge, id, parts)).toMatchObject({
      state: "failed",
      error: expect.stringMatching(cause),
    });
  });
});
