import { HomePaths } from "@trestle/system/home";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { runSidecar, withProvider } from "../support/sidecars.ts";
import { startBridge } from "../support/vitest.ts";

/** Making that many for real would take minutes. */
function copyThread(bridge, { id }, count) {
  const database = new Sqlite(new HomePaths(bridge.home).database);
  database.prepare("CREATE TEMP TABLE copy AS SELECT * FROM threads WHERE id = ?").run(id);
  for (let made = 0; made < count; made++)
    database.exec(`UPDATE copy SET id = '${crypto.randomUUID()}'; INSERT INTO threads SELECT * FROM copy`);
  database.close();
}

test("with more threads than fit a frame, no list is sent, and only the destroyed ones are stopped", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const plugin = await runSidecar(bridge, "host", withProvider());
  const start = () => bridge.newThread(project, undefined, { provider: "host:agent" });
  const [active, archived, destroyed] = [await start(), await start(), await start()];
  await bridge.json("plugin", "disable", "host");
  await bridge.json("thread", "archive", archived.id);
  await bridge.json("thread", "destroy", destroyed.id);
  await bridge.stop();
  copyThread(bridge, archived, 800);
  await bridge.start();

  await bridge.json("plugin", "enable", "host");
  await expect
    .poll(() => plugin.call("provided"))
    .toMatchObject([
      { method: "provider.session.stop", params: { session_id: destroyed.id, reason: "destroy" } },
    ]);
  expect(await bridge.api.pluginAgents.send.mutate({ threadId: active.id, text: "Hello" })).toBe(null);
  expect(await plugin.received("provider.session.stop")).toHaveLength(1);
  expect(await plugin.log()).toContain("Its 802 threads do not fit");
});
