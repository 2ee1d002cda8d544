import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI } from "../support/bridge.ts";
import { runSidecar, withProvider } from "../support/sidecars.ts";
import { taskBoard } from "../support/tasks.ts";
import { openShell, terminalFor, terminalsOf } from "../support/terminals.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

const provider = "host:agent";
const LIMIT = 48 * 1024;

async function setUp(...parts) {
  const board = await taskBoard(await startBridge());
  const { bridge, project } = board;
  const plugin = await runSidecar(bridge, "host", withProvider(...parts));
  const get = ({ id }) => bridge.api.threads.get.query({ threadId: id });
  const ask = (verb, { id }, text) => bridge.api.pluginAgents[verb].mutate({ threadId: id, text });
  return {
    ...board,
    plugin,
    ask,
    /** Resolves once the plugin has started it. */
    async open(prompt, more) {
      const thread = await bridge.newThread(project, prompt, { provider, ...more });
      expect(await ask("open", thread)).toBe(null);
      return thread;
    },
    verbs: async () => (await plugin.call("provided")).map(({ method }) => method.split(".").at(-1)),
    report: (method, { id }, params) =>
      plugin.call("notify", { method, params: { session_id: id, ...params } }),
    expectThread: (thread, fields) => expect.poll(() => get(thread)).toMatchObject(fields),
    async crash() {
      const pid = await plugin.pid();
      process.kill(pid, "SIGKILL");
      await expect.poll(() => plugin.pid().catch(() => pid)).not.toBe(pid);
    },
  };
}

function followEvents(bridge, { id }, lastEventId) {
  return new Promise((resolve, onError) => {
    const feed = { events: [], restarts: 0 };
    const onData = ({ id: place, data: { fresh, events } }) => {
      feed.events.push(...events.map((json) => JSON.parse(json)));
      Object.assign(feed, { place, restarts: feed.restarts + Number(fresh), stop: subscription.unsubscribe });
      resolve(feed);
    };
    const subscription = bridge.api.pluginAgents.follow.subscribe(
      { threadId: id, lastEventId },
      { onData, onError },
    );
  });
}

test("a task's thread starts in its worktree, takes prompts from every path, and follows the lifecycle", async () => {
  const { bridge, plugin, add, start, status, verbs, ask } = await setUp("", [
    "sessions.prompt",
    "sessions.read",
  ]);
  expect(await bridge.json("provider", "list")).toContainEqual(
    expect.objectContaining({ key: provider, label: "Scripted agent", kind: "plugin", available: true }),
  );
  const { key } = await add("Tidy");
  const thread = await start(key, { provider, mode: "full-access" });
  await expect
    .poll(() => plugin.received("provider.session.start"))
    .toMatchObject([
      {
        session_id: thread.id,
        provider_id: "agent",
        cwd: thread.cwd,
        auto_approve: true,
        initial_prompt: expect.stringContaining("Tidy"),
      },
    ]);
  const [{ env }] = await plugin.received("provider.session.start");
  expect(env).toMatchObject({ PLANEAI_SESSION_ID: thread.id, PATH: expect.stringContaining("/usr/bin") });
  expect([thread.worktree, existsSync(env.PLANEAI_SOCKET)]).toEqual([true, true]);
  expect((await plugin.host("sessions.list")).sessions).toMatchObject([{ provider, backend: "plugin" }]);

  await bridge.json("thread", "send", thread.id, "from the CLI");
  await plugin.host("sessions.prompt", { session_id: thread.id, text: "from a plugin" });
  await ask("send", thread, "from the frame");
  const texts = (await plugin.received("provider.session.send")).map(({ text }) => text);
  expect(texts).toEqual(["from the CLI", "from a plugin", "from the frame"]);
  await expect.poll(() => status(key)).toBe("in_review");

  for (const command of ["stop", "archive", "restore"]) await bridge.json("thread", command, thread.id);
  await ask("open", thread);
  await bridge.json("thread", "destroy", thread.id);
  expect(await verbs()).toEqual([
    "reconcile",
    "start",
    "send",
    "send",
    "send",
    "interrupt",
    "stop",
    "resume",
    "stop",
  ]);
  expect(await plugin.received("provider.session.stop")).toMatchObject([
    { reason: "archive" },
    { reason: "destroy" },
  ]);
});

test("a provider is given Trestle's tools at each start, resume and handback, and each token ends the last", async () => {
  const { plugin, open, ask, crash } = await setUp();
  const given = async (verb) =>
    (await plugin.call("provided")).findLast(({ method }) => method.endsWith(verb))?.params;
  const works = async ({ mcp: { url, token } }) =>
    (await fetch(url, { method: "POST", headers: { authorization: `Bearer ${token}` } })).status !== 401;
  const thread = await open();
  const start = await given(".start");
  expect([await works(start), start.env.PLANEAI_MCP_URL]).toEqual([true, start.mcp.url]);
  expect(await works({ mcp: { url: start.mcp.url, token: start.env.PLANEAI_MCP_TOKEN } })).toBe(true);
  await ask("handOff", thread);
  await crash();
  await ask("open", thread);
  expect(await given(".resume")).toSatisfy(({ handed_off, mcp }) => handed_off && !mcp);
  await ask("handBack", thread);
  await expect.poll(() => given(".handback")).toBeDefined();
  expect([await works(start), await works(await given(".handback"))]).toEqual([false, true]);
});

test("a provider gets only the features that it supports", async () => {
  const { plugin, open, ask } = await setUp("", ["sessions.start"], ["telepathy"]);
  const thread = await open(undefined, { mode: "full-access" });
  expect(await plugin.received("provider.session.start")).toMatchObject([{ auto_approve: false }]);
  expect(await ask("handOff", thread)).toMatchObject({ code: "unsupported" });
  expect((await plugin.host("sessions.providers")).providers.at(-1)).toEqual({
    key: provider,
    label: "Scripted agent",
    auto_approve: false,
  });
  await expect(plugin.call("provider.session.stop", {})).rejects.toThrow("reserved");
});

test("reconcile comes first and lists every thread that still exists, and no other", async () => {
  const { bridge, project, plugin, open, verbs, ask, report, expectThread } = await setUp();
  const [active, exited, archived, destroyed] = [await open(), await open(), await open(), await open()];
  const removed = await bridge.addProject("removed");
  const orphan = await open(undefined, { projectId: removed.id });
  await bridge.newThread(project);
  await report("status", exited, { status: "exited" });
  await expectThread(exited, { status: "exited" });
  await expect
    .poll(() => plugin.received("provider.session.stop"))
    .toEqual([{ session_id: exited.id, reason: "exit" }]);
  await bridge.api.plugins.disable.mutate({ id: "host" });
  expect(await ask("send", active, "Hello")).toMatchObject({ code: "not_running" });
  await bridge.json("thread", "archive", archived.id);
  await bridge.json("thread", "destroy", destroyed.id);
  await bridge.api.projects.remove.mutate({ projectId: removed.id });

  await bridge.api.plugins.enable.mutate({ id: "host" });
  await ask("open", active);
  expect(await verbs()).toEqual(["reconcile", "resume"]);
  const listed = (thread, status) => ({ session_id: thread.id, provider_id: "agent", status });
  expect(await plugin.received("provider.sessions.reconcile")).toEqual([
    {
      sessions: [
        listed(active, "active"),
        listed(exited, "exited"),
        listed(archived, "archived"),
        listed(orphan, "archived"),
      ],
    },
  ]);
});

test("48 KiB, as JSON, is the limit on every path", async () => {
  const { bridge, project, plugin, open, ask, add, start } = await setUp("", ["sessions.prompt"]);
  const thread = await open();
  const fits = '"'.repeat(LIMIT / 2);
  const tooLarge = `${fits}x`;
  expect(await ask("send", thread, fits)).toBe(null);
  expect(await ask("send", thread, tooLarge)).toMatchObject({ code: "prompt_too_large" });
  await expect(bridge.send(thread, tooLarge)).rejects.toThrow("48 KiB");
  await expect(bridge.newThread(project, tooLarge, { provider })).rejects.toThrow("48 KiB");
  const { key } = await add("Long", { description: "é".repeat(LIMIT / 2) });
  await expect(start(key, { provider })).rejects.toThrow("48 KiB");
  const other = await runSidecar(bridge, "other", { capabilities: ["sessions.prompt"] });
  expect(await other.host("sessions.prompt", { session_id: thread.id, text: tooLarge })).toMatchObject({
    code: -32602,
  });
  expect(await plugin.received("provider.session.send")).toHaveLength(1);
  expect(await bridge.api.threads.list.query()).toHaveLength(1);
});

test("a plugin's errors become codes, and an unknown session is resumed and retried once", async () => {
  const { bridge, plugin, open, ask, verbs, expectThread } = await setUp(`
    const deliver = methods["provider.session.send"];
    methods["provider.session.send"] = (params) => Number(params.text) ? refuse(Number(params.text), "Sign in first") : deliver(params);`);
  const thread = await open();
  await plugin.call("forget");
  expect(await ask("send", thread, "Hello")).toBe(null);
  await ask("send", thread, "-32010");
  expect((await verbs()).slice(2)).toEqual(["send", "resume", "send", "send", "resume", "send"]);
  const codes = {
    "-32010": "not_running",
    "-32011": "handed_off",
    "-32012": "prompt_too_large",
    "-32013": "unavailable",
    "-1": "plugin_error",
  };
  for (const [text, code] of Object.entries(codes))
    expect(await ask("send", thread, text)).toEqual({ code, message: "Sign in first" });

  await bridge.send(thread, "-32013");
  await expectThread(thread, { activity: "needs_attention", attention: "error" });
  expect((await bridge.items(thread)).at(-1).text).toContain("not delivered. Sign in first");
});

test("statuses count at any time, and a dead sidecar or bridge leaves no thread busy", async () => {
  const { bridge, plugin, open, ask, report, expectThread, crash, verbs } = await setUp();
  const thread = await open();
  await report("status", thread, { status: "idle" });
  await expectThread(thread, { activity: "idle", unread: false });
  await report("status", thread, { status: "busy" });
  await expectThread(thread, { activity: "busy" });
  // The agent's own hooks count for nothing. The refusal of the second line shows that the first has been read.
  const [{ env }] = await plugin.received("provider.session.start");
  const hook = connect(env.PLANEAI_SOCKET);
  hook.write('{"event":"stop"}\n{\n');
  await once(hook, "data");
  hook.destroy();
  await expectThread(thread, { activity: "busy" });
  await report("status", thread, { status: "needs_attention" });
  await expectThread(thread, { activity: "needs_attention", unread: true });

  await ask("send", thread, "stay busy");
  await crash();
  await expectThread(thread, { activity: "needs_attention", halt: "cut-off" });
  await bridge.send(thread, "stay busy");
  await expect.poll(verbs).toEqual(["reconcile", "resume", "send"]);
  await expectThread(thread, { activity: "busy" });
  await bridge.stop("SIGKILL");
  await bridge.start();
  await expectThread(thread, { activity: "needs_attention", halt: "cut-off" });
  expect(await verbs()).toEqual(["reconcile"]);
});

test("events pass only in rising order, across restarts, and a follower resumes where it was", async () => {
  const { bridge, plugin, open, ask, report } = await setUp();
  const thread = await open();
  const emit = async (...numbers) => {
    for (const seq of numbers) await report("event", thread, { seq, payload: { seq } });
  };
  const seen = (feed) => expect.poll(() => feed.events.map(({ payload }) => payload.seq));
  const first = await followEvents(bridge, thread);
  await emit(0, 1, 1, 1.5, 5, 4, 2 ** 53);
  await seen(first).toEqual([1, 5]);
  first.stop();
  await emit(6, 7);
  const second = await followEvents(bridge, thread, first.place);
  await seen(second).toEqual([6, 7]);
  expect(second.restarts).toBe(0);

  await bridge.stop("SIGKILL");
  await bridge.start();
  const third = await followEvents(bridge, thread, second.place);
  await emit(8);
  await ask("open", thread);
  await emit(7, 9);
  await seen(third).toEqual([9]);
  expect(third.restarts).toBe(1);
  expect(await plugin.log()).toMatch(/not started or resumed.*not above the session's last, 7/s);
});

test("a handoff runs its argv with no shell, outlives the bridge, and hands back when it ends", async () => {
  const argv = ["/bin/sh", "-c", 'printf "<%s>" "$1"; read line', "sh", "$(touch made); *"];
  const { bridge, plugin, open, ask, verbs } = await setUp(
    `methods["provider.session.handoff"] = () => ({ argv: ${JSON.stringify(argv)} });`,
  );
  const thread = await open();
  expect(await Promise.all([ask("handOff", thread), ask("handOff", thread)])).toEqual([null, null]);
  const terminal = await terminalFor(bridge, thread, "handoff");
  await expect.poll(terminal.text).toContain("<$(touch made); *>");
  expect(await terminalsOf(bridge, thread)).toHaveLength(1);
  await expect(bridge.api.terminals.restart.mutate(terminal.target)).rejects.toThrow("hand off again");

  await bridge.stop("SIGKILL");
  await bridge.start();
  await ask("open", thread);
  expect(await plugin.received("provider.session.resume")).toMatchObject([{ handed_off: true }]);
  expect(await ask("send", thread, "Hello")).toMatchObject({ code: "handed_off" });
  await expect(bridge.send(thread, "Hello")).rejects.toThrow("continues in a terminal");
  await terminal.run("done");
  await expect.poll(() => terminalsOf(bridge, thread)).toEqual([]);
  expect(await ask("send", thread, "Hello")).toBe(null);
  await ask("handOff", thread);
  await ask("handBack", thread);
  expect(await verbs()).toEqual(["reconcile", "resume", "handback", "send", "handoff", "handback"]);
});

test.each([[[]], [["cat", ""]], [Array(65).fill("cat")], [["no-such-program"]]])(
  "a handoff that cannot run is handed back (%#)",
  async (argv) => {
    const { bridge, open, ask, verbs } = await setUp(
      `methods["provider.session.handoff"] = () => ({ argv: ${JSON.stringify(argv)} });`,
    );
    const thread = await open();
    await ask("handOff", thread);
    await expect.poll(verbs).toEqual(["reconcile", "start", "handoff", "handback"]);
    await expect.poll(() => terminalsOf(bridge, thread)).toEqual([]);
    expect(await ask("send", thread, "Hello")).toBe(null);
  },
);

test("stopping from a terminal asks first while an agent is at work", async () => {
  const { bridge, project } = await taskBoard(await startBridge());
  const thread = await bridge.newThread(project);
  const [serving, stopping] = [await openShell(bridge, thread), await openShell(bridge, thread)];
  const other = scratchBridge();
  const trestle = `"${process.execPath}" "${CLI}" --home "${other.home}"`;
  const serve = async (round) => {
    await serving.run(`${trestle} serve --no-open --port 0; echo "ended" ${round}`);
    await expect.poll(async () => (await serving.text()).split("is ready").length).toBe(round + 1);
    const { id } = await other.json("project", "add", other.makeRepository(`app-${round}`));
    await other.json(
      "thread",
      "new",
      "--project",
      id,
      "--provider",
      "test",
      "--title",
      "Long job",
      "--prompt",
      "wait",
    );
  };

  await serve(1);
  await stopping.run(`${trestle} stop`);
  await expect.poll(stopping.text).toMatch(/An agent is at work:\s+Long job\s+Stop Trestle all the same\?/);
  await stopping.run("n");
  await expect.poll(stopping.text).toContain("still running");
  await stopping.run(`${trestle} stop`);
  await expect.poll(async () => (await stopping.text()).split("[y/N]").length).toBe(3);
  await stopping.run("y");
  await expect.poll(serving.text).toContain("ended 1");

  await serve(2);
  await serving.type("\x03");
  await expect.poll(serving.text).toContain("press Ctrl+C again");
  await other.json("status");
  await expect
    .poll(() => serving.type("\x03").then(() => existsSync(join(other.home, "bridge.json"))))
    .toBe(false);
});
