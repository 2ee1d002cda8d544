import { expect, test } from "vitest";
import { outsideAgent } from "../support/mcp.ts";
import { writePlugin } from "../support/plugins.ts";
import { startBridge } from "../support/vitest.ts";

const NOTES = {
  name: "Notes",
  permissions: ["Keeps notes"],
  settingsSchema: {
    type: "object",
    properties: { limit: { type: "integer", default: 3 }, token: { type: "string", format: "t3-secret" } },
  },
  server: `
    api.log.info("ready");
    method("echo", (input) => input);
    method("settings", () => api.settings.get());
    api.mcp.registerTool({ name: "hi", description: "Greets.", inputSchema: { type: "object" }, access: "read" }, () => "Hi");`,
};

test("the plugin commands take a folder from install to removal", async () => {
  const bridge = await startBridge();
  const plugin = (...args) => bridge.json("plugin", ...args);
  const run = (...args) => bridge.cli(["plugin", ...args]);
  const folder = writePlugin(bridge, "notes", NOTES);

  const row = { id: "notes", name: "Notes", version: "1.0.0", format: "t3", error: null };
  expect(await plugin("install", folder)).toMatchObject({ ...row, state: "disabled" });
  expect(await run("call", "notes", "echo")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/Turn it on/),
  });
  expect(await plugin("enable", "notes")).toMatchObject({ ...row, state: "running" });
  expect(await plugin("call", "notes", "echo", '{"a":["é"]}')).toEqual({ a: ["é"] });
  expect(await plugin("call", "notes", "echo")).toBe(null);
  expect(await (await outsideAgent(bridge, "read-only")).call("plg_notes_hi")).toBe("Hi");
  expect(await plugin("settings", "notes", "--set", '{"token":"hunter22"}')).toEqual({ token: "••••••••" });
  expect(await plugin("call", "notes", "settings")).toEqual({ limit: 3, token: "hunter22" });
  expect((await run("logs", "notes")).stdout).toMatch(/info +ready/);
  expect((await run("list")).stdout).toMatch(/notes +Notes +1\.0\.0 +t3 +running/);

  const mistakes = [
    [["settings", "notes", "--set", '{"limit":"many"}'], 1, '"limit" must be integer'],
    [["settings", "notes", "--set", "[]"], 2, "JSON object"],
    [["call", "notes", "echo", "{"], 2, "not valid JSON"],
    [["call", "notes", "absent"], 1, "no such method"],
    [["enable", "absent"], 1, 'No plugin has the id "absent"'],
    [["link", folder], 1, "belongs to an installed plugin"],
    [["unlink", "notes"], 1, "installed, not linked"],
  ];
  for (const [args, exitCode, words] of mistakes)
    expect(await run(...args)).toMatchObject({ exitCode, stderr: expect.stringContaining(words) });

  expect(await plugin("disable", "notes")).toMatchObject({ state: "disabled" });
  expect(await plugin("remove", "notes")).toEqual({ id: "notes", dataKept: false });

  writePlugin(bridge, "notes", { server: 'throw new Error("No notebook");' });
  const linked = await bridge.cli(["plugin", "link", "."], { cwd: folder });
  expect(linked.stdout).toContain("run with your rights");
  const failed = await run("enable", "notes", "--json");
  expect(failed).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("No notebook") });
  expect(JSON.parse(failed.stdout)).toMatchObject({ state: "failed", linkedPath: folder });
  writePlugin(bridge, "notes", NOTES);
  expect(await plugin("reload", "notes")).toMatchObject({ state: "running", error: null });
  expect(await plugin("remove", "notes")).toEqual({ id: "notes", dataKept: true });
  expect((await plugin("list")).filter(({ bundled }) => !bundled)).toEqual([]);
});
