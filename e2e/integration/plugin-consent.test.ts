import { expect, test } from "vitest";
import { pluginHandle, runPlugin, writePlugin } from "../support/plugins.ts";
import { runSidecar, writeSidecar } from "../support/sidecars.ts";
import { startBridge } from "../support/vitest.ts";

const asking = (...capabilities) => ({ trestle: { capabilities }, server: 'method("hi", () => "hi");' });
const PROMPTING = "Send messages to the agent of any thread (sessions.prompt)";

test("an update that asks for more stays off, across a restart, until it is turned on", async () => {
  const bridge = await startBridge();
  const plugin = await runPlugin(bridge, "asker", asking("tasks.read", "projects.read"));
  const update = (parts) => bridge.cli(["plugin", "install", writePlugin(bridge, "asker", parts)]);

  await update(asking("tasks.read"));
  expect(await plugin.row()).toMatchObject({ state: "running", newPermissions: [] });
  const { stdout } = await update(asking("tasks.read", "sessions.prompt"));
  expect(stdout).toContain(
    `asks for more, so it is off:\n  ${PROMPTING}\nTo agree: trestle plugin enable asker`,
  );

  await bridge.stop();
  await bridge.start();
  const waiting = await bridge.json("plugin", "reload", "asker");
  expect(waiting).toMatchObject({ state: "disabled", enabled: false, newPermissions: [PROMPTING] });
  await expect(plugin.call("hi")).rejects.toThrow("not running");
  expect(await bridge.json("plugin", "enable", "asker")).toMatchObject({
    state: "running",
    newPermissions: [],
  });
});

test("turning on a plugin whose manifest cannot be read agrees to nothing new", async () => {
  const bridge = await startBridge();
  const { row } = await runPlugin(bridge, "asker", asking("tasks.read"), "link");
  await bridge.json("plugin", "disable", "asker");
  bridge.writeFolder("plugins/asker", { "t3-plugin.json": "{" });
  expect(await bridge.api.plugins.enable.mutate({ id: "asker" })).toMatchObject({ state: "failed" });
  writePlugin(bridge, "asker", asking("tasks.read", "sessions.prompt"));
  await expect.poll(row).toMatchObject({ enabled: false, newPermissions: [PROMPTING] });
});

test("the same holds for a sidecar, and for an edit to a linked plugin", async () => {
  const bridge = await startBridge();
  await runSidecar(bridge, "car", { capabilities: ["tasks.read"] });
  const path = writeSidecar(bridge, "car", { capabilities: ["sessions.prompt"] });
  const waiting = { state: "disabled", enabled: false, newPermissions: [PROMPTING] };
  expect(await bridge.api.plugins.install.mutate({ path })).toMatchObject(waiting);

  await runPlugin(bridge, "asker", asking(), "link");
  writePlugin(bridge, "asker", asking("sessions.prompt"));
  await expect.poll(pluginHandle(bridge, "asker").row).toMatchObject(waiting);
});
