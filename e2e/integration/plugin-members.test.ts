import { createHmac } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { gate, texts } from "../support/agent.ts";
import { isRunning, ROOT, TEST_AGENT } from "../support/bridge.ts";
import { becomes, checkedProject } from "../support/checks.ts";
import { FAULTS, runHooks } from "../support/hooks.ts";
import { connectAs, runPuppet, writePlugin } from "../support/plugins.ts";
import { write } from "../support/review.ts";
import { runSidecar } from "../support/sidecars.ts";
import { startBridge } from "../support/vitest.ts";

const SECRET = "sixteen-letters-or-more";

test("threads are started, read, stopped and archived, and a key does each once", async () => {
  const bridge = await startBridge({ default_provider: "test" });
  const { project } = await checkedProject(bridge);
  const { inside } = await runHooks(
    bridge,
    "driver",
    ["threads.read", "threads.write", "threads.notify"],
    "",
  );
  const ask = (name, params) =>
    inside((api, given) => api.threads[given.name](given.params), { name, params });
  const twice = (name, params) =>
    Promise.all([1, 2].map(() => ask(name, { ...params, idempotencyKey: name })));

  const [thread, again] = await twice("create", {
    projectId: project.id,
    prompt: "shell echo second >> src/list.txt",
    title: "Driven",
  });
  const threadId = thread.id;
  expect([again.id, thread.mode]).toEqual([threadId, "approval-required"]);
  await becomes(bridge, thread, ({ check }) => check === "passed");
  expect(await ask("list")).toMatchObject([{ id: threadId, title: "Driven", activity: "idle" }]);
  expect(await ask("check", { threadId })).toMatchObject({ command: "sh check.sh", state: "passed" });
  expect(await ask("diff", { threadId, turn: 1, path: "src/list.txt" })).toEqual({
    ...{ additions: 1, deletions: 0, patch: "@@ -1,1 +1,2 @@\n first\n+second\n" },
    files: [{ path: "src/list.txt", status: "modified", additions: 1, deletions: 0 }],
  });

  await twice("sendMessage", { threadId, text: gate(bridge).prompt });
  await expect.poll(() => texts(bridge, thread, "agent")).toContain("Waiting.");
  await expect(ask("interrupt", { threadId, turn: 1 })).rejects.toThrow("Turn 1 is not running");
  await ask("interrupt", { threadId, turn: 2 });
  await bridge.settled(thread);
  await twice("notify", { threadId, message: "Look" });
  const { entries, before } = await ask("transcript", { threadId });
  expect([entries.map(({ role }) => role).join(), entries.at(-1).text, before]).toEqual([
    "user,agent,user,agent,notice,notice",
    "driver: Look",
    null,
  ]);
  expect(await ask("get", { threadId })).toMatchObject({ unread: true });

  await twice("archive", { threadId });
  expect([await ask("list"), await ask("list", { archived: true })]).toMatchObject([
    [],
    [{ status: "archived" }],
  ]);
  await bridge.api.threads.restore.mutate({ threadId });
  await twice("archive", { threadId });
  expect(await ask("get", { threadId })).toMatchObject({ status: "active" });
  expect(await ask("get", { threadId: "none" })).toBe(null);
  await expect(ask("create", { projectId: project.id, mode: "full-access" })).rejects.toThrow(
    "sessions.start",
  );
});

test("each member needs its capability, a wrong registration fails the start, and a guest gets none", async () => {
  const bridge = await startBridge();
  const start = async (server, capabilities) => {
    await bridge.api.plugins.install.mutate({
      path: writePlugin(bridge, "tried", { server, trestle: { capabilities } }),
    });
    const { error } = await bridge.api.plugins.enable.mutate({ id: "tried" });
    await bridge.api.plugins.remove.mutate({ id: "tried" });
    return error;
  };
  for (const [server, capabilities, cause] of [
    ["api.turns.beforeDispatch(() => {});", [], '"turns.intercept" is not granted'],
    ["await api.threads.list();", ["threads.write"], '"threads.read" is not granted'],
    [
      'api.schedule({ name: "a", cron: "0 0 31 2 *" }, () => {});',
      ["schedule"],
      "schedule: params: That day never comes",
    ],
    ['api.schedule({ name: "a", cron: "0 0 * * *", timeZone: "Mars" }, () => {});', ["schedule"], "Mars"],
    ['api.http.route({ path: "a", secret: "short" }, () => {});', ["http.route"], "http.route: secret"],
    [
      'for (const _ of "12") api.slashCommands.register({ name: "a", description: "A" }, () => {});',
      ["commands.register"],
      'already has "a"',
    ],
  ])
    expect(await start(server, capabilities)).toContain(cause);
  expect(await (await runPuppet(bridge)).inside((api) => "turns" in api)).toBe(false);
  await runHooks(bridge, "open", ["threads.read"], `method("list", () => api.threads.list());`);
  const guest = await connectAs(bridge, { role: "guest" });
  await expect(guest.plugins.invoke.mutate({ id: "open", method: "list" })).rejects.toThrow("a guest's call");
});

test("a registered ACP agent is a provider while its plugin runs, also right after a restart", async () => {
  const bridge = await startBridge();
  const agent = JSON.stringify({
    id: "own",
    label: "Own agent",
    command: TEST_AGENT.command,
    args: TEST_AGENT.args,
    env: { MARK: "set" },
  });
  const { id } = await runHooks(
    bridge,
    "maker",
    ["providers.register"],
    `api.providers.registerAcpAgent(${agent});`,
  );
  const listed = async () => (await bridge.api.providers.list.query()).find(({ key }) => key === "maker_own");
  expect(await listed()).toMatchObject({ label: "Own agent", kind: "acp", available: true });
  const thread = await bridge.newThread(await bridge.addProject(), undefined, { provider: "maker_own" });
  await bridge.stop();
  await bridge.start();
  const { env, pid } = JSON.parse(await bridge.turn(thread, "session"));
  expect(env.MARK).toBe("set");
  await bridge.api.plugins.disable.mutate({ id });
  await expect.poll(() => isRunning(pid)).toBe(false);
  await bridge.api.plugins.enable.mutate({ id });
  await bridge.send(thread, `wait ${bridge.folder}/gate`);
  await expect.poll(async () => (await bridge.items(thread)).at(-1).text).toBe("Waiting.");
  await bridge.send(thread, "say Too late");
  await bridge.api.plugins.disable.mutate({ id });
  writeFileSync(`${bridge.folder}/gate`, "");
  expect(await bridge.settled(thread)).toMatchObject({ halt: "failed" });
  expect((await bridge.items(thread)).slice(-2)).toMatchObject([
    { text: "Waiting." },
    { text: expect.stringContaining("maker is not running") },
  ]);
  expect(await listed()).toBeUndefined();
  await expect(
    bridge.newThread({ id: thread.projectId }, undefined, { provider: "maker_own" }),
  ).rejects.toThrow("maker is not running");
});

describe("a schedule", () => {
  const counting = (everyMs, fault = "") => `
    globalThis.stop = api.schedule({ name: "tick", everyMs: ${everyMs} }, async () => {
      const runs = ((await api.storage.get("runs")) ?? 0) + 1;
      await api.storage.set("runs", runs);
      if (runs === 1) { ${fault} }
    });
    method("runs", async () => (await api.storage.get("runs")) ?? 0);`;

  test.each(Object.keys(FAULTS))("goes on after a run that %s", async (fault) => {
    const bridge = await startBridge({ deadlines: { plugin_tool: 1000 } });
    const { call } = await runHooks(bridge, "clock", ["schedule"], counting(1000, FAULTS[fault]));
    await expect.poll(() => call("runs").catch(() => 0)).toBeGreaterThan(1);
  });

  test("that was missed runs once when the plugin is back", async () => {
    const bridge = await startBridge();
    const { call } = await runHooks(bridge, "clock", ["schedule"], counting(3_600_000));
    await runHooks(bridge, "second", ["schedule"], counting(1000));
    const ticks = () => bridge.api.plugins.invoke.mutate({ id: "second", method: "runs" });
    await expect.poll(ticks).toBeGreaterThan(0);
    expect(await call("runs")).toBe(0);
    await bridge.stop();
    new Sqlite(join(bridge.home, "trestle.db"))
      .exec("UPDATE plugin_marks SET value = value - 86400000 WHERE kind = 'schedule'")
      .close();
    await bridge.start();
    await expect.poll(() => call("runs")).toBe(1);
    const before = await ticks();
    await expect.poll(ticks).toBeGreaterThan(before);
    expect(await call("runs")).toBe(1);
  });
});

describe("a webhook", () => {
  const post = (bridge, path, headers = { authorization: `Bearer ${SECRET}` }, body = "é") =>
    fetch(`${bridge.url}/hooks/${path}`, { method: "POST", headers, body });
  const route = (body) => `api.http.route({ path: "in", secret: "${SECRET}" }, (request) => { ${body} });`;

  test("needs its secret, keeps to its limits, and goes with its plugin", async () => {
    const bridge = await startBridge();
    const { id } = await runHooks(
      bridge,
      "door",
      ["http.route"],
      route("return { status: 202, body: request };"),
    );
    const answer = await post(bridge, "door/in?a=1");
    const heard = await answer.json();
    expect([answer.status, heard.body, heard.query, heard.headers.authorization]).toEqual([
      202,
      "é",
      { a: "1" },
      undefined,
    ]);
    const signed = (body) => ({
      "x-hub-signature-256": `sha256=${createHmac("sha256", SECRET).update(body).digest("hex")}`,
    });
    const statuses = (...requests) => Promise.all(requests.map(async (request) => (await request).status));
    expect(
      await statuses(
        post(bridge, "door/in", signed("é")),
        post(bridge, "door/in", { "x-gitlab-token": SECRET }),
        post(bridge, "door/in", signed("other")),
        post(bridge, "door/in", {}),
        post(bridge, "door/out"),
        post(bridge, "nobody/in"),
      ),
    ).toEqual([202, 202, 401, 401, 401, 401]);
    const flood = await statuses(...Array.from({ length: 60 }, () => post(bridge, "door/in")));
    expect(flood.filter((status) => status === 429)).toHaveLength(3);
    await bridge.api.plugins.disable.mutate({ id });
    expect(await statuses(post(bridge, "door/in"))).toEqual([401]);
  });

  test.each(Object.keys(FAULTS))("that %s tells the sender nothing of it", async (fault) => {
    const bridge = await startBridge({ deadlines: { plugin_call: 2000 } });
    await runHooks(bridge, "door", ["http.route"], route(FAULTS[fault]));
    const answer = await post(bridge, "door/in");
    expect([answer.status, await answer.json()]).toEqual([
      502,
      { error: "The plugin failed. Its log says why." },
    ]);
  });
});

test("plugin test tries the hooks, and a scenario calls any", async () => {
  const bridge = await startBridge();
  const check = (body, ...flags) => {
    const server = `api.turns.beforeDispatch(async ({ threadId }) => { ${body} });
      api.slashCommands.register({ name: "go", description: "Goes" }, ({ args }) => ({ reply: "Went " + args }));`;
    const trestle = { capabilities: ["turns.intercept", "commands.register", "threads.read"] };
    return bridge.cli([
      "plugin",
      "test",
      "--package",
      writePlugin(bridge, "tried", { server, trestle }),
      ...flags,
    ]);
  };
  const step = {
    method: "hook.call",
    params: { member: "slashCommands.register", name: "go", event: { args: "far" } },
  };
  const scenario = join(bridge.writeFolder("scenarios", { "go.jsonl": JSON.stringify(step) }), "go.jsonl");
  const passed = await check(
    "return { append: (await api.threads.get({ threadId })).title };",
    "--scenario",
    scenario,
  );
  expect([passed.exitCode, passed.stdout]).toEqual([0, expect.stringMatching(/A sample task.*Went far/s)]);
  const failed = await check("return 'text';");
  expect([failed.exitCode, failed.stdout + failed.stderr]).toEqual([
    1,
    expect.stringContaining("{append}, {text} or {block}"),
  ]);
});

test("an agent reads the reference, tests and links what it says with the user's leave, and cannot turn it on", async () => {
  const bridge = await startBridge();
  const thread = await bridge.newThread(await bridge.addProject());
  const page = await bridge.turn(thread, "mcp plugin_reference");
  expect(page).toBe(`Result: ${readFileSync(join(ROOT, "docs/plugins-by-agents.md"), "utf8")}`);
  const files = [...page.matchAll(/^`([\w.-]+)`[^\n]*\n\n```\w+\n(.*?)```/gms)].map(([, name, text]) => [
    `top/${name}`,
    text,
  ]);
  write(thread.cwd, Object.fromEntries(files));
  const withLeave = async (tool, verdict) => {
    await bridge.send(thread, `mcp ${tool} {"path": "top"}`);
    expect(await bridge.settled(thread)).toMatchObject({ attention: "approval" });
    await bridge.json("thread", verdict, thread.id);
    await becomes(bridge, thread, ({ activity }) => activity === "idle");
    return (await texts(bridge, thread, "agent")).at(-1);
  };
  expect(await withLeave("plugin_test", "approve")).toContain('"ok":true');
  expect(await withLeave("plugin_link", "reject")).toBe("Refused: The user did not allow plugin_link.");
  expect(await withLeave("plugin_link", "approve")).toContain('"id":"top-files","state":"disabled"');
  await bridge.json("plugin", "enable", "top-files");
  expect(
    await bridge.json("plugin", "call", "top-files", "list", JSON.stringify({ threadId: thread.id })),
  ).toContainEqual({ path: "README.md", kind: "file" });
  expect(await bridge.turn(thread, 'mcp plugin_log {"id": "top-files"}')).toContain('"state":"running"');
  expect(await bridge.turn(thread, 'mcp plugin_log {"id": "notes"}')).toContain("needs Full access");
  for (const name of page.matchAll(/^\| \[`([\w-]+)`\]/gm))
    expect(await bridge.turn(thread, `mcp plugin_reference {"page": "${name[1]}"}`)).toMatch(/^Result: # /);
});

test("where a thread asks first, a sidecar's harmless tool runs and its others ask, but not in Plan", async () => {
  const bridge = await startBridge();
  const tool = (name, annotations) => ({
    name,
    description: name,
    inputSchema: { type: "object" },
    annotations,
  });
  await runSidecar(bridge, "kit", {
    ...{
      host_api_version: "planeai.plugin-host.v6",
      capabilities: ["tools"],
      script: 'methods["tool.call"] = ({ tool }) => ({ text: tool });',
    },
    tools: [tool("add", { destructiveHint: false }), tool("drop")],
  });
  const thread = await bridge.newThread(await bridge.addProject());
  expect(await bridge.turn(thread, "mcp kit_add")).toBe("Result: add");
  await bridge.send(thread, "mcp kit_drop");
  await bridge.settled(thread);
  expect(await bridge.json("thread", "requests", thread.id)).toMatchObject([
    { kind: "tool", title: "Run kit_drop" },
  ]);
  await bridge.json("thread", "approve", thread.id);
  await expect.poll(() => texts(bridge, thread, "agent")).toContain("Result: drop");
  await bridge.api.threads.configure.mutate({ threadId: thread.id, plan: true });
  await bridge.settled(thread);
  expect(await bridge.turn(thread, "mcp kit_add")).toContain("Refused");
});
