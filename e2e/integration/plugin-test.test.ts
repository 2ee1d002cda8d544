import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRunning, ROOT } from "../support/bridge.ts";
import { writePlugin } from "../support/plugins.ts";
import { api, PLATFORM, PROGRAM, withProvider, writeSidecar } from "../support/sidecars.ts";
import { scratchBridge } from "../support/vitest.ts";

const THREAD = "00000000-0000-4000-8000-000000000001";

/** `scenario` is a file's content, or its lines as objects. */
async function runTest(write, { scenario, flags = [], ...parts }) {
  const bridge = scratchBridge();
  const text = Array.isArray(scenario) ? scenario.map((line) => JSON.stringify(line)).join("\n") : scenario;
  const file = scenario && join(bridge.writeFolder("scenarios", { "calls.jsonl": text }), "calls.jsonl");
  const folder = write(bridge, "subject", parts);
  const result = await bridge.cli([
    "plugin",
    "test",
    "--package",
    folder,
    ...(file ? ["--scenario", file] : []),
    ...flags,
  ]);
  expect(readdirSync(bridge.folder).filter((name) => name.startsWith("trestle-plugin-test"))).toEqual([]);
  return { ...result, folder, bridge };
}

const passed = ({ checks }) => checks.filter(({ ok }) => ok).map(({ name }) => name);

function expectBroken({ exitCode, stdout, stderr }, rule, evidence) {
  expect(stdout.split("\n").at(-1)).toMatch(new RegExp(`^FAIL  ${rule}(:|$)`));
  expect(stderr).toContain(`Broken rule (${rule}`);
  expect(stderr).toMatch(evidence);
  expect(exitCode).toBe(1);
}

const OWN = readdirSync(join(ROOT, "plugins"), { withFileTypes: true }).filter((entry) =>
  entry.isDirectory(),
);

test.each(OWN.map(({ name }) => name))("plugins/%s passes", async (name) => {
  const { exitCode, stdout, stderr } = await scratchBridge().cli([
    "plugin",
    "test",
    "--package",
    join(ROOT, "plugins", name),
  ]);
  expect(stderr).toBe("");
  expect(stdout).toMatch(/^ok +manifest.*passed every check\.$/s);
  expect(exitCode).toBe(0);
});

test("a sidecar is taken through the whole contract, with callbacks, in folders of its own", async () => {
  const callback = (method, params) => ({ method: "callback", params: { method: `host.${method}`, params } });
  const { stdout } = await runTest(writeSidecar, {
    ...withProvider(
      `methods.folders = () => ["DATA", "SECRETS"].map((name) => fs.existsSync(process.env["PLANEAI_PLUGIN_" + name + "_DIR"]));`,
      ["settings", "task-events", "sessions.repository-context"],
    ),
    backend_entrypoints: { [PLATFORM]: PROGRAM, "windows-x64": "bin/sidecar.exe" },
    scenario: [
      callback("settings.replace", { greeting: "héllo" }),
      callback("settings.get"),
      callback("tasks.read", { key: "TEST-1" }),
      callback("sessions.repositoryContext", { session_id: THREAD }),
      { method: "folders" },
      { method: "received", params: { method: "plugin.handshake" } },
      { method: "hang", timeout_ms: 20 },
    ],
    flags: ["--provider-turn", "hello", "--json"],
  });
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({ ok: true, plugin: { id: "subject", format: "planeai" } });
  expect(passed(report).filter((name) => !name.startsWith("scenario"))).toEqual([
    ...["manifest", "handshake", "reconcile", "events: task.lifecycle", "cancellation: calls.jsonl:7 hang"],
    ...["start", "turn", "handoff", "handback", "stop"].map((name) => `${name}: agent`),
    ...[
      "interrupt after stop: agent",
      "resume unknown: agent",
      "stop unknown: agent",
      "notifications",
      "shutdown",
    ],
  ]);
  expect(report.checks[0].detail).toContain("no program yet for windows-x64");
  const results = report.checks
    .filter(({ name }) => name.startsWith("scenario"))
    .map(({ detail }) => JSON.parse(detail));
  expect(results.slice(1)).toMatchObject([
    { result: { settings: { greeting: "héllo" } } },
    { error: { code: -32003 } },
    { result: { linked_task_key: "TEST-1" } },
    [true, true],
    [
      {
        params: {
          host_capabilities: ["providers", "settings", "task-events", "sessions.repository-context"],
        },
      },
    ],
  ]);
});

test.each([
  ["is not granted them", {}],
  [
    "does not subscribe",
    { capabilities: ["task-events"], script: `methods["plugin.handshake"] = () => identity;` },
  ],
])("a sidecar that %s gets no events", async (_, parts) => {
  const { stdout } = await runTest(writeSidecar, { ...parts, flags: ["--json"] });
  expect(passed(JSON.parse(stdout))).toEqual(["manifest", "handshake", "shutdown"]);
});

const answering = (method, body) => ({ script: `methods["${method}"] = ${body};` });
const providing = (verb, body) => ({
  ...withProvider(
    `const before = methods["provider.${verb}"]; let calls = 0; methods["provider.${verb}"] = ${body};`,
  ),
  flags: ["--provider-turn", "hello"],
});
const SECOND_FAILS = "(params) => calls++ ? refuse(-1, 'not again') : before(params)";
const REFUSAL = /It wrote: \{"jsonrpc":"2.0","id":\d+,"error":\{"code":-1,/;

test.each([
  ["manifest", /"colour" is an unknown field/, { colour: "red" }],
  [
    "manifest",
    /backend_entrypoints.windows-x64/,
    { backend_entrypoints: { [PLATFORM]: PROGRAM, "windows-x64": "../x" } },
  ],
  ["manifest", /is not executable/, { backend_entrypoints: { [PLATFORM]: "planeai-plugin.json" } }],
  ["manifest", /v9, and the newest/, { host_api_version: api(9) }],
  [
    "handshake",
    /"plugin_version".*It wrote: .*"0.1"/,
    answering("plugin.handshake", `() => ({ ...identity, plugin_version: "0.1" })`),
  ],
  ["handshake", /It wrote: Starting up/, { script: `console.log("Starting up");` }],
  [
    "handshake",
    /wrong id.*"id":"1"/,
    answering("plugin.handshake", `() => send({ id: "1", result: identity }) && never()`),
  ],
  ["handshake", /exited with code 3.*no config/, { script: `console.error("no config"); process.exit(3);` }],
  [
    "events",
    REFUSAL,
    {
      ...answering("plugin.taskLifecycle", "() => { throw { code: -1, message: 'no' } }"),
      capabilities: ["task-events"],
    },
  ],
  ["scenario", /"code":-32601/, { scenario: [{ method: "missing" }] }],
  [
    "scenario",
    /more than 64 KiB/,
    { ...answering("big", `() => "x".repeat(70000)`), scenario: [{ method: "big" }] },
  ],
  [
    "cancellation",
    /other than error -32800.*"result":1/,
    {
      ...answering("$/cancelRequest", "({ id }) => send({ id, result: 1 })"),
      scenario: [{ method: "hang", timeout_ms: 10 }],
    },
  ],
  ["shutdown", /exited with code 2/, answering("plugin.shutdown", "() => void (process.exitCode = 2)")],
  ["shutdown", /exited with code 0/, answering("plugin.shutdown", "() => process.exit(0)")],
  ["shutdown", /did not exit within 3 s/, { script: "setInterval(() => {}, 1000);" }],
  ["turn", /needs a plugin that declares a provider/, { flags: ["--provider-turn", "hello"] }],
  ["reconcile", REFUSAL, providing("sessions.reconcile", "() => refuse(-1)")],
  ["start", REFUSAL, providing("session.start", "() => refuse(-1)")],
  [
    "turn",
    /0 events.*"busy","idle"/,
    providing("session.send", `({ session_id: id }) => status(id, "busy") && status(id, "idle")`),
  ],
  [
    "handoff",
    /It wrote: \{"argv":\[""\]\}/,
    providing("session.handoff", `() => ({ argv: calls++ ? [""] : ["cat"] })`),
  ],
  ["handback", REFUSAL, providing("session.handback", SECOND_FAILS)],
  ["stop", REFUSAL, providing("session.stop", SECOND_FAILS)],
  ["interrupt after stop", /It wrote: .*"result":\{\}/, providing("session.interrupt", "() => ({})")],
  ["resume unknown", REFUSAL, providing("session.resume", "() => refuse(-1)")],
  [
    "stop unknown",
    REFUSAL,
    providing("session.stop", "(params) => ++calls > 3 ? refuse(-1) : before(params)"),
  ],
  [
    "notifications",
    /not started or resumed.*"other"/,
    providing("session.send", `() => status("other", "busy")`),
  ],
  [
    "notifications",
    /It wrote: .*"thinking"/,
    providing("session.send", `({ session_id: id }) => status(id, "thinking")`),
  ],
  [
    "notifications",
    /from 1 to 2\^53 - 1.*"seq":0/,
    providing("session.send", "({ session_id: id }) => event(id, 1, 0)"),
  ],
  [
    "notifications",
    /last, 5.*"seq":5/,
    providing("session.send", "({ session_id: id }) => event(id, 1, 5) && event(id, 2, 5)"),
  ],
])("a sidecar fails %s with %s", async (rule, evidence, parts) => {
  expectBroken(await runTest(writeSidecar, parts), rule, evidence);
});

test("a scenario with a BOM, CRLF and blank lines runs like a clean one", async () => {
  const scenario = '\uFEFF{"method":"echo","params":"café"}\r\n\r\n  \r\n{"method":"echo"}\r\n';
  const { stdout, exitCode } = await runTest(writeSidecar, { scenario });
  expect(stdout).toContain('scenario: calls.jsonl:1 echo  "café"\nok    scenario: calls.jsonl:4 echo  null');
  expect(exitCode).toBe(0);
});

test.each([
  ['{"method":"echo",}', /line 3: it is not valid JSON/],
  ['{"params":1}', /line 3: "method" must be/],
  ['{"method":"echo","timeout":5}', /line 3: "timeout" is an unknown field/],
  ['{"method":"echo","timeout_ms":5001}', /line 3: "timeout_ms" must be/],
  ['{"method":"provider.session.stop"}', /line 3: "provider.session.stop" is reserved/],
])("the line %s is refused by its number, before the plugin runs", async (line, evidence) => {
  const result = await runTest(writeSidecar, { scenario: `{"method":"echo"}\r\n\r\n${line}` });
  expectBroken(result, "scenario file", evidence);
  expect(result.stdout).not.toContain("handshake");
});

test("an interrupted test leaves no process behind", async () => {
  const bridge = scratchBridge();
  const file = join(bridge.folder, "pid");
  const script = `methods["plugin.handshake"] = never; setInterval(() => {}, 1000); fs.writeFileSync("${file}", "" + process.pid);`;
  const running = bridge.cli(["plugin", "test", "--package", writeSidecar(bridge, "slow", { script })]);
  await expect.poll(() => readFileSync(file, "utf8")).toMatch(/\d/);
  running.kill("SIGINT");
  expect(await running).toMatchObject({ exitCode: 1, stderr: "The test was interrupted." });
  expect(isRunning(Number(readFileSync(file, "utf8")))).toBe(false);
});

const tool = (description) =>
  `api.mcp.registerTool({ name: "where", description: ${description}, access: "read", inputSchema: { type: "object" } }, (input, { threadId }) => ({ ...input, threadId }));`;

test("a server half is activated, called and deactivated", async () => {
  const { stdout } = await runTest(writePlugin, {
    settingsSchema: { type: "object", properties: { greeting: { type: "string", default: "Hi" } } },
    server: `${tool('"Says where"')}
      method("keep", (value) => api.storage.set("kept", value));
      method("greet", async () => (await api.settings.get()).greeting + (await api.storage.get("kept")));
      method("hang", () => new Promise(() => {}));`,
    scenario: [
      { method: "keep", params: "!" },
      { method: "greet" },
      { method: "tool.call", params: { tool: "where", arguments: { a: 1 } } },
      { method: "hang", timeout_ms: 20 },
    ],
  });
  expect(
    stdout
      .split("\n")
      .slice(0, -2)
      .map((line) => line.replace(/^ok +/, "")),
  ).toEqual([
    ...["manifest  subject 1.0.0.", "settings schema", "activation", "tools  plg_subject_where"],
    "scenario: calls.jsonl:1 keep  null",
    'scenario: calls.jsonl:2 greet  "Hi!"',
    `scenario: calls.jsonl:3 tool.call  {"a":1,"threadId":"${THREAD}"}`,
    "scenario: calls.jsonl:4 hang  It was cancelled after 20 ms.",
    "deactivation",
  ]);
});

test.each([
  ["manifest", /"version"/, { version: undefined }],
  [
    "settings schema",
    /cannot be used/,
    { settingsSchema: { type: "object", properties: { a: { type: "word" } } } },
  ],
  ["web half", /imports "react"/, { web: 'import React from "react"; export default {};' }],
  ["web half", /not a JavaScript module/, { web: "export default <p />;" }],
  ["web half", /no default export/, { web: "module.exports = { activate() {} };" }],
  ["activation", /no database/, { server: `throw new Error("no database");` }],
  ["tools", /limit of 1,000 characters/, { server: tool('"x".repeat(1001)') }],
  [
    "scenario",
    /out of ink/,
    { server: `method("print", () => { throw new Error("out of ink"); });`, scenario: [{ method: "print" }] },
  ],
  ["scenario", /no server half/, { web: "export default {}", scenario: [{ method: "print" }] }],
  ["deactivation", /still open/, { server: `api.onDeactivate(() => { throw new Error("still open"); });` }],
  ["deactivation", /exited with code 4/, { server: "api.onDeactivate(() => process.exit(4));" }],
  ["deactivation", /within 5 seconds/, { server: "api.onDeactivate(() => new Promise(() => {}));" }],
])("a T3-format plugin fails %s with %s", async (rule, evidence, parts) => {
  expectBroken(await runTest(writePlugin, parts), rule, evidence);
});
