import { expect, test } from "vitest";
import { outsideAgent } from "../support/mcp.ts";
import { followChannel } from "../support/plugins.ts";
import { api, runSidecar } from "../support/sidecars.ts";
import { taskBoard } from "../support/tasks.ts";
import { startBridge } from "../support/vitest.ts";

const tool = (name, more) => ({ name, description: name, inputSchema: { type: "object" }, ...more });

test("tools are served over MCP, and one that does not say that it only reads needs full access", async () => {
  const { bridge, project, add, start } = await taskBoard(await startBridge());
  const plugin = await runSidecar(bridge, "kit", {
    host_api_version: api(6),
    capabilities: ["tools"],
    tools: [
      tool("look", { annotations: { readOnlyHint: true, openWorldHint: true } }),
      tool("change"),
      tool("slow", { timeoutMs: 20 }),
    ],
    script: `methods["tool.call"] = ({ tool, arguments: { answer } }) => tool === "slow" ? never() : answer ?? { text: "Done" };`,
  });
  const signals = await followChannel(bridge.api, "kit", "data-changed");
  const [careful, trusted] = [
    await outsideAgent(bridge, "approval-required"),
    await outsideAgent(bridge, "full-access"),
  ];
  expect(
    (await careful.client.listTools()).tools.filter(({ name }) => name.startsWith("kit_")),
  ).toMatchObject([
    { name: "kit_look", annotations: { readOnlyHint: true, openWorldHint: true } },
    { name: "kit_change", annotations: { readOnlyHint: false } },
    { name: "kit_slow" },
  ]);
  expect((await careful.client.callTool({ name: "kit_look" })).content).toEqual([
    { type: "text", text: "Done" },
  ]);
  await expect(careful.call("kit_change")).rejects.toThrow(/full access/i);
  expect(signals).toEqual([]);
  await expect(
    trusted.call("kit_change", { answer: { text: "No such PR", is_error: true } }),
  ).rejects.toThrow("No such PR");
  await expect.poll(() => signals).toHaveLength(1);
  await expect(trusted.call("kit_change", { answer: 1 })).rejects.toThrow('no "text"');
  await expect(trusted.call("kit_slow")).rejects.toThrow("cancelled");

  const { key } = await add("Tidy");
  const thread = await start(key, { mode: "full-access" });
  await bridge.settled(thread);
  expect(await bridge.turn(thread, 'mcp kit_change {"a":1}')).toContain("Done");
  const named = { id: project.id, name: project.name };
  expect((await plugin.received("tool.call")).at(-1)).toEqual({
    tool: "change",
    arguments: { a: 1 },
    caller: { session_id: thread.id, project: named, task: { key, project: named }, auto_approve: true },
  });
});

test("a synced task belongs to its plugin and to no project, and outlasts the plugin", async () => {
  const { bridge, project, add, get } = await taskBoard(await startBridge());
  const parts = { host_api_version: api(7), capabilities: ["tasks.sync", "tasks.create"] };
  const [owner, other] = [await runSidecar(bridge, "owner", parts), await runSidecar(bridge, "other", parts)];
  const key = "APP-1";
  const first = { key, title: "Theirs", status: "in_progress", priority: 3, tags: ["bug"] };
  expect(await owner.host("task.create", first)).toMatchObject(first);
  expect(await owner.host("task.create", { key, title: "Again" })).toMatchObject({
    title: "Again",
    status: "in_progress",
    priority: 0,
    tags: [],
  });
  expect(await owner.host("task.update", { key, status: "in_review" })).toMatchObject({
    title: "Again",
    status: "in_review",
  });
  expect((await add("Ours")).key).toBe("APP-2");

  expect(await other.host("task.create", first)).toMatchObject({ code: -32005 });
  expect(await owner.host("task.update", { key: "APP-2", title: "Mine" })).toMatchObject({ code: -32005 });
  expect(await owner.host("task.update", { key: "APP-9" })).toMatchObject({ code: -32003 });
  const tags = Array.from({ length: 21 }, (_, index) => `${index}`.padEnd(80, "x"));
  const unusual = { key: "REAL-1", title: `${"long".repeat(75)} `, tags, priority: 7 };
  expect(await owner.host("task.create", unusual)).toMatchObject(unusual);
  expect(await owner.host("task.create", { key: "APP-01", title: "Odd" })).toMatchObject({ code: -32602 });
  const child = {
    project_path: project.path,
    parent_key: key,
    title: "Part",
    description: "",
    operation_id: "one",
  };
  expect(await other.host("tasks.createChild", child)).toMatchObject({ code: -32602 });
  expect(await owner.host("tasks.createChild", child)).toMatchObject({
    task: { key: "APP-3", parent_key: key },
  });

  await bridge.api.plugins.remove.mutate({ id: "owner" });
  expect(await get(key)).toMatchObject({ title: "Again", projectId: null });
});

test("background_service.timeout_ms is the deadline of a tick, and of the same call from the UI", async () => {
  const plugin = await runSidecar(await startBridge(), "slow", {
    host_api_version: api(8),
    background_service: {
      method: "hang",
      interval_setting: "every",
      default_interval_ms: 600_000,
      timeout_ms: 50,
    },
  });
  await expect.poll(plugin.log).toContain('hang failed: It did not answer "hang" within 0.05 s');
  await expect(plugin.call("hang")).rejects.toThrow("within 0.05 s");
});
