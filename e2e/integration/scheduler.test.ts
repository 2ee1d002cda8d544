import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sidecarHandle } from "../support/sidecars.ts";
import { startBridge } from "../support/vitest.ts";

async function setUp() {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  await bridge.api.plugins.enable.mutate({ id: "scheduler" });
  const { call } = sidecarHandle(bridge, "scheduler");
  const draft = { id: "a", name: "Tidy", prompt: "Sweep\u2028up", cron: "0 9 1 1 *", timeZone: "Asia/Tokyo" };
  return {
    bridge,
    call,
    file: join(bridge.home, "plugins/data/scheduler/schedules.json"),
    save: (fields) => call("save", { ...draft, projectPath: project.path, ...fields }),
  };
}

test("a schedule that was missed many times runs once, and a paused one not at all", async () => {
  const { bridge, call, file, save } = await setUp();
  await save();
  await save({ id: "b", name: "Paused" });
  await call("setPaused", { id: "b", paused: true });
  const [{ nextAt }] = await call("list");
  expect(new Date(nextAt).toISOString()).toMatch(/-01-01T00:00:00/);

  await bridge.stop();
  writeFileSync(file, `\uFEFF${readFileSync(file, "utf8").replace(nextAt, "1").replaceAll("\n", "\r\n")}`);
  await bridge.start();
  await expect
    .poll(() => call("history"))
    .toMatchObject([{ name: "Tidy", taskKey: "APP-1", state: "started" }]);
  expect(await call("tick")).toEqual({ changed: false });
  expect(await call("list")).toMatchObject([{ nextAt }, { nextAt: null }]);
  const threads = await bridge.api.threads.list.query();
  expect(threads).toMatchObject([{ taskKey: "APP-1", mode: "approval-required", worktree: true }]);
  await bridge.settled(threads[0]);
  expect((await bridge.items(threads[0]))[0].text).toContain("Sweep\u2028up");
});

test("mistakes are explained, a refused run is given up, and a damaged file is left alone", async () => {
  const { bridge, call, file, save } = await setUp();
  const mistakes = [
    [{ cron: "* * * * * *" }, "five fields"],
    [{ cron: "61 * * * *" }, "minute"],
    [{ cron: "0 0 30 2 *" }, "never comes"],
    [{ timeZone: "Mars/Olympus" }, "Mars/Olympus"],
    [{ name: " " }, /Fill in the name\.$/],
    [{ prompt: "x".repeat(10_001) }, "at most 10000"],
  ];
  for (const [fields, words] of mistakes) await expect(save(fields)).rejects.toThrow(words);
  await expect(call("absent")).rejects.toThrow("plugin RPC error -32601");

  await save({ provider: "nobody" });
  await call("runNow", { id: "a" });
  expect(await call("history")).toMatchObject([
    { state: "failed", problem: 'There is no provider "nobody".' },
  ]);

  expect(await bridge.api.plugins.disable.mutate({ id: "scheduler" })).toMatchObject({ error: null });
  writeFileSync(file, "{");
  await bridge.api.plugins.enable.mutate({ id: "scheduler" });
  await expect(save()).rejects.toThrow("schedules.json cannot be read");
  expect(readFileSync(file, "utf8")).toBe("{");
});
