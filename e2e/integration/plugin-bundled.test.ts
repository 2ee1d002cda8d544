import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/bridge.ts";
import { pluginHandle, runPlugin, writePlugin } from "../support/plugins.ts";
import { startBridge } from "../support/vitest.ts";

test("a new home lists each of our plugins switched off but for the radar, and each can be turned on", async () => {
  const bridge = await startBridge();
  const ids = readdirSync(join(ROOT, "plugins")).sort();
  const listed = await bridge.json("plugin", "list");
  expect(listed).toMatchObject(
    ids.map((id) => ({
      id,
      bundled: true,
      state: id === "conflict-radar" ? "waiting" : "disabled",
      error: null,
    })),
  );
  expect(await bridge.json("plugin", "settings", "scheduler")).toEqual({});
  for (const { id, permissions, description } of listed) {
    expect(description, id).toMatch(/\.$/);
    const running = { state: "running", error: null, notes: [], permissions, description };
    expect(await bridge.api.plugins.enable.mutate({ id })).toMatchObject(running);
  }
});

test("the radar starts once two threads have changes, unless it was turned off", async () => {
  for (const [choose, state] of [
    [() => {}, "running"],
    [(bridge) => bridge.json("plugin", "disable", "conflict-radar"), "disabled"],
    [(bridge) => bridge.json("plugin", "remove", "conflict-radar"), "disabled"],
  ]) {
    const bridge = await startBridge();
    await choose(bridge);
    await bridge.stop();
    await bridge.start();
    const project = await bridge.addProject();
    const radar = pluginHandle(bridge, "conflict-radar");
    for (const word of ["one", "two"]) {
      expect((await radar.row()).state).not.toBe("running");
      const { id } = await bridge.settled(await bridge.newThread(project, `shell echo ${word} > README.md`));
      await bridge.api.threads.report.query({ threadId: id });
    }
    await expect.poll(radar.row).toMatchObject({ state });
    if (state === "running")
      await expect.poll(radar.row).toMatchObject({ ui: { badges: Array(2).fill({ label: "Clash" }) } });
  }
});

test("one keeps its switch and data over a restart, and removing it resets it", async () => {
  const bridge = await startBridge();
  const notes = pluginHandle(bridge, "notes");
  const kept = async () => (await notes.call("list", { threadId: "t" })).notes;
  await bridge.json("plugin", "enable", "notes");
  await notes.call("add", { threadId: "t", text: "Milk" });
  await bridge.stop();
  await bridge.start();
  expect(await kept()).toMatchObject([{ text: "Milk" }]);

  expect((await bridge.cli(["plugin", "remove", "notes"])).stdout).toContain("stays listed");
  expect(await notes.row()).toMatchObject({ bundled: true, state: "disabled" });
  await bridge.json("plugin", "enable", "notes");
  expect(await kept()).toEqual([]);
});

test("while it is off, it gives its id to another plugin, and comes back afterwards", async () => {
  const bridge = await startBridge();
  await bridge.json("plugin", "enable", "scheduler");
  const path = writePlugin(bridge, "scheduler", { server: 'method("who", () => "theirs");' });
  await expect(bridge.api.plugins.install.mutate({ path })).rejects.toThrow("comes with Trestle. Turn off");
  await bridge.json("plugin", "disable", "scheduler");

  const theirs = await runPlugin(bridge, "scheduler", {}, "link");
  await bridge.stop();
  await bridge.start();
  expect(await theirs.row()).toMatchObject({ bundled: false, format: "t3", linkedPath: path });
  await bridge.json("plugin", "unlink", "scheduler");
  expect(await theirs.row()).toMatchObject({ bundled: true, format: "planeai", state: "disabled" });
});
