import { expect, test } from "vitest";
import { outsideAgent } from "../support/mcp.ts";
import { runPlugin, runPuppet } from "../support/plugins.ts";
import { startBridge } from "../support/vitest.ts";

const server = `
  const tool = (name, access, handler) =>
    api.mcp.registerTool({ name, description: "Does " + name, inputSchema: { type: "object", required: ["a"] }, access }, handler);
  tool("who", "read", (input, { threadId }) => ({ input, threadId }));
  tool("sized", "read", ({ size }) => "x".repeat(size - 2));
  tool("fail", "read", () => { throw new Error("No luck"); });
  tool("change", "write", () => "changed");
  tool("wait", "read", (_, { signal }) => new Promise(() => {
    signal.onabort = () => api.log.info("aborted");
    api.log.info("waiting");
  }));`;

const isPluginTool = ({ name }) => name.startsWith("plg_");

/** MCP with sessions, and without. */
const ERAS = [{ mode: "legacy" }, { mode: { pin: "2026-07-28" } }];

test.for(ERAS)("tools come and go while an agent is connected ($mode)", async (versionNegotiation) => {
  const bridge = await startBridge();
  let told = [];
  const onChanged = (_, tools) => {
    told = tools?.filter(isPluginTool);
  };
  const listChanged = { tools: { onChanged, debounceMs: 50 } };
  const { call } = await outsideAgent(bridge, "read-only", { versionNegotiation, listChanged });
  const { id, inside } = await runPuppet(bridge, "kit", { server });
  await expect.poll(() => told).toHaveLength(5);
  expect(told[0]).toEqual({
    name: "plg_kit_who",
    description: "Does who",
    inputSchema: { type: "object", required: ["a"] },
    annotations: { readOnlyHint: true },
  });
  expect(told[3]).toMatchObject({ name: "plg_kit_change", annotations: { readOnlyHint: false } });

  await inside((api) => {
    for (const name of ["who", "late"])
      api.mcp.registerTool(
        { name, description: "New", inputSchema: { type: "object" }, access: "read" },
        () => 2,
      );
  });
  await expect.poll(() => told).toHaveLength(6);
  expect(await call("plg_kit_who")).toBe(2);
  await bridge.api.plugins.disable.mutate({ id });
  await expect.poll(() => told).toEqual([]);
  await expect(call("plg_kit_who")).rejects.toThrow("no tool");
});

test("a result is JSON text of at most 1 MiB, and a throw is an error that the agent reads", async () => {
  const bridge = await startBridge();
  await runPlugin(bridge, "kit", { server });
  const { client, call } = await outsideAgent(bridge, "read-only");
  const result = { input: { unchecked: 1 }, threadId: null };
  expect(await client.callTool({ name: "plg_kit_who", arguments: result.input })).toEqual({
    content: [{ type: "text", text: JSON.stringify(result) }],
    structuredContent: result,
  });
  expect((await client.callTool({ name: "plg_kit_who" })).structuredContent.input).toEqual({});
  expect(await client.callTool({ name: "plg_kit_sized", arguments: { size: 3 } })).toEqual({
    content: [{ type: "text", text: '"x"' }],
  });
  expect((await call("plg_kit_sized", { size: 2 ** 20 })).length).toBe(2 ** 20 - 2);
  await expect(call("plg_kit_sized", { size: 2 ** 20 + 1 })).rejects.toThrow("the limit is 1 MiB");
  await expect(call("plg_kit_fail")).rejects.toThrow("No luck");
});

test("a write tool needs full access, outside plan mode, at the time of the call", async () => {
  const bridge = await startBridge();
  await runPlugin(bridge, "kit", { server });
  for (const mode of ["read-only", "approval-required", "auto-accept-edits"])
    await expect((await outsideAgent(bridge, mode)).call("plg_kit_change")).rejects.toThrow("Full access");
  expect(await (await outsideAgent(bridge, "full-access")).call("plg_kit_change")).toBe("changed");

  const thread = await bridge.newThread(await bridge.addProject());
  expect(await bridge.turn(thread, "mcp plg_kit_who")).toContain(`"threadId":"${thread.id}"`);
  const changeWith = async (settings) => {
    await bridge.api.threads.configure.mutate({ threadId: thread.id, ...settings });
    return bridge.turn(thread, "mcp plg_kit_change");
  };
  expect(await changeWith({ mode: "auto-accept-edits" })).toMatch(/^Refused.*Full access/);
  expect(await changeWith({ mode: "full-access", plan: true })).toMatch(/^Refused.*Plan mode/);
  expect(await changeWith({ plan: false })).toBe('Result: "changed"');
});

test.for(ERAS)(
  "a signal aborts when the agent cancels or the plugin stops ($mode)",
  async (versionNegotiation) => {
    const bridge = await startBridge();
    const { id, log } = await runPlugin(bridge, "kit", { server });
    const { client, call } = await outsideAgent(bridge, "read-only", { versionNegotiation });
    const cancel = new AbortController();
    const cancelled = expect(
      client.callTool({ name: "plg_kit_wait" }, { signal: cancel.signal }),
    ).rejects.toThrow();
    await expect.poll(log).toBe("waiting");
    cancel.abort();
    await cancelled;
    await expect.poll(log).toBe("waiting\naborted");

    const stopped = expect(call("plg_kit_wait")).rejects.toThrow("The plugin was stopped");
    await expect.poll(log).toMatch(/waiting$/);
    await bridge.api.plugins.reload.mutate({ id });
    await stopped;
    expect(await log()).toBe("waiting\naborted\nwaiting\naborted");
  },
);

test("a call fails and aborts at its deadline", async () => {
  const bridge = await startBridge({ deadlines: { plugin_tool: 1500 } });
  const { log } = await runPlugin(bridge, "kit", { server });
  await expect((await outsideAgent(bridge, "read-only")).call("plg_kit_wait")).rejects.toThrow("1.5 seconds");
  await expect.poll(log).toBe("waiting\naborted");
});

test("registerTool throws for each broken rule, which fails a start", async () => {
  const bridge = await startBridge();
  const { id, outcome } = await runPuppet(bridge, "kit");
  const register = async (fields) => {
    const tool = { name: "a", description: "d", inputSchema: { type: "object" }, access: "read", ...fields };
    const { threw } = await outcome((api, tool) => api.mcp.registerTool(tool, () => {}), tool);
    return threw ? `${threw.name}: ${threw.message}` : "registered";
  };
  const schemaOf = (size) => ({ type: "object", title: "t".repeat(size - 28) });
  const malformed = [
    ...["", "a.b", "a b", "n".repeat(57)].map((name) => ({ name })),
    { access: "admin" },
    { description: 1 },
    ...[undefined, {}, { type: "string" }].map((inputSchema) => ({ inputSchema })),
    ...["anyOf", "oneOf", "allOf", "properties"].map((key) => ({
      inputSchema: { type: "object", [key]: [] },
    })),
  ];
  for (const fields of malformed) expect(await register(fields)).toMatch(/^TypeError/);
  expect(await register({ description: "d".repeat(1001) })).toMatch(/^RangeError.*1,000 characters/);
  expect(await register({ inputSchema: schemaOf(4001) })).toMatch(/^RangeError.*4,000 characters/);

  const largest = { description: "d".repeat(1000), inputSchema: schemaOf(4000) };
  for (const name of ["A_1-a", "b", "c", "n".repeat(56)])
    expect(await register({ ...largest, name })).toBe("registered");
  expect(await register({ ...largest, name: "e" })).toMatch(/^RangeError.*24,000 characters/);
  const inputSchema = { type: "object", properties: { either: { anyOf: [{ type: "string" }] }, any: true } };
  for (let count = 5; count <= 32; count++)
    expect(await register({ name: `t${count}`, inputSchema })).toBe("registered");
  expect(await register({ name: "t33" })).toMatch(/^RangeError.*32 tools/);
  expect(await register({ name: "t32" })).toBe("registered");
  const { tools } = await (await outsideAgent(bridge, "read-only")).client.listTools();
  expect(tools.filter(isPluginTool)).toHaveLength(32);

  await expect(
    runPlugin(bridge, `${id}2`, { server: `${server} tool("a.b", "read", () => {});` }),
  ).rejects.toThrow(/failed.*The tool "a\.b" needs a name/);
});
