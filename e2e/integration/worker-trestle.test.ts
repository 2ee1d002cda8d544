import { expect, test } from "vitest";
import { gate, said, texts } from "../support/agent.ts";
import { connectAs, runPuppet, writePlugin } from "../support/plugins.ts";
import { notices } from "../support/sidecars.ts";
import { taskBoard } from "../support/tasks.ts";
import { terminalConfig, terminalFor } from "../support/terminals.ts";
import { startBridge } from "../support/vitest.ts";

const granted = (capabilities, server) => ({ trestle: { capabilities }, server });

/** A plugin that keeps each of these events. */
async function listener(bridge, capabilities, names) {
  const server = `globalThis.heard = [];
    for (const name of ${JSON.stringify(names)}) api.trestle.on(name, (event) => heard.push({ name, ...event }));`;
  const plugin = await runPuppet(bridge, "ears", granted(capabilities, server));
  return { ...plugin, heard: () => plugin.inside(() => globalThis.heard) };
}

test("api.trestle exists only with the key, and each operation needs its capability", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const plain = await runPuppet(bridge, "plain");
  expect(await plain.inside((api) => "trestle" in api)).toBe(false);

  const plugin = await runPuppet(bridge, "reader", granted(["projects.read", "tasks.read"]));
  const ask = (...call) => plugin.outcome((api, call) => api.trestle.call(...call), call);
  expect(await ask("projects.list")).toMatchObject({ value: { projects: [{ path: project.path }] } });
  const refusals = [
    [["sessions.list"], "TrestleNotGranted"],
    [["settings.replace", {}], "TrestleNotGranted"],
    [["tasks.read", { key: 7 }], "TrestleInvalidParams"],
    [["constructor"], "TrestleUnknownOperation"],
  ];
  for (const [call, code] of refusals)
    expect(await ask(...call)).toMatchObject({ rejected: { name: "PluginApiError", code } });
  const huge = await plugin.outcome((api) => api.trestle.call("tasks.read", { key: "k".repeat(5e6) }));
  expect(huge.rejected.message).toContain("too large");
  expect((await plugin.outcome((api) => api.trestle.on("task", () => {}))).threw.message).toContain(
    "task-events",
  );
  expect((await plugin.outcome((api) => api.trestle.on("rain", () => {}))).threw.name).toBe("TypeError");
  expect(await plugin.row()).toMatchObject({
    notes: [],
    permissions: ["See your projects and their folders (projects.read)", "Read tasks (tasks.read)"],
  });

  for (const trestle of [{ capabilities: ["settings"] }, ["tasks.read"], {}]) {
    const path = writePlugin(bridge, "wrong", { trestle, server: " " });
    await expect(bridge.api.plugins.install.mutate({ path })).rejects.toThrow(/"trestle.*It must be/);
  }
});

test("it creates a task, prompts a thread, advises it and asks to wrap it up", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const thread = await bridge.newThread(project);
  const capabilities = ["tasks.create", "sessions.prompt", "sessions.advisories", "sessions.complete"];
  const plugin = await runPuppet(bridge, "doer", granted(capabilities));
  const ask = (...call) => plugin.inside((api, call) => api.trestle.call(...call), call);

  const request = { project_path: project.path, title: "Sweep", operation_id: "once" };
  expect((await ask("tasks.create", request)).task.key).toBe((await ask("tasks.create", request)).task.key);
  await expect(ask("tasks.create", { ...request, start: {} })).rejects.toThrow(
    '"sessions.start" is not granted',
  );
  await ask("sessions.prompt", { session_id: thread.id, text: "say hello" });
  await said(bridge, thread, /hello/);
  await ask("sessions.advisory", { session_id: thread.id, message: "Mind the gap", severity: "warning" });
  expect(await texts(bridge, thread, "notice")).toEqual(["doer: Mind the gap"]);
  await ask("sessions.complete", { session_id: thread.id });
  expect(await notices(bridge)).toMatchObject([{ kind: "completion", threadId: thread.id }]);
});

test("a guest's call can read the workbench, and change nothing in it", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const thread = await bridge.newThread(project);
  const capabilities = ["sessions.read", "sessions.prompt", "sessions.start", "tasks.create"];
  const server = `method("ask", async (call) => {
    await new Promise((resolve) => setTimeout(resolve));
    return api.trestle.call(...call).then(() => "done", ({ code }) => code);
  });`;
  await runPuppet(bridge, "careless", granted(capabilities, server));
  const calls = [
    ["sessions.list"],
    ["sessions.providers"],
    ["sessions.prompt", { session_id: thread.id, text: "say hello" }],
    ["tasks.create", { project_path: project.path, title: "Sweep", operation_id: "once" }],
  ];
  const tryAll = (api) =>
    Promise.all(calls.map((input) => api.plugins.invoke.mutate({ id: "careless", method: "ask", input })));

  const guest = await connectAs(bridge, { role: "guest" });
  expect(await tryAll(guest)).toEqual(["done", ...Array(3).fill("TrestleNotGranted")]);
  expect([await bridge.items(thread), await bridge.api.tasks.list.query()]).toEqual([[], []]);
  expect(await tryAll(bridge.api)).toEqual(Array(4).fill("done"));
});

test("it hears of tasks, threads and each turn, queued ones too", async () => {
  const bridge = await startBridge();
  const board = await taskBoard(bridge);
  const plugin = await listener(bridge, ["task-events", "session-events"], ["task", "thread", "turn-ended"]);
  await plugin.inside((api) => {
    api.trestle.on("task", () => Promise.reject(new Error("Bad ear")));
    api.trestle.on("task", () => globalThis.heard.push("removed"))();
  });
  const { key } = await board.add("Private words");
  await board.move(key, "in_review");
  const { prompt, open } = gate(bridge);
  const thread = await bridge.newThread(board.project, prompt);
  await bridge.send(thread, "say two");
  open();
  await said(bridge, thread, /two/);
  await bridge.settled(thread);
  await bridge.api.threads.archive.mutate({ threadId: thread.id });

  const of = { session_id: thread.id, project_id: board.project.id, branch: thread.branch };
  await expect.poll(plugin.heard).toMatchObject([
    { name: "task", type: "created", task_key: key, status: "todo" },
    { name: "task", type: "status_changed", previous_status: "todo", status: "in_review" },
    { name: "thread", type: "created", ...of },
    { name: "turn-ended", ...of },
    { name: "turn-ended", ...of },
    { name: "thread", type: "status_changed", previous_status: "active", status: "archived" },
  ]);
  expect(JSON.stringify(await plugin.heard())).not.toContain("Private");
  expect(await plugin.log()).toMatch(/listener for "task" failed: Error: Bad ear\n\s+at /);
  expect(await plugin.row()).toMatchObject({ state: "running", error: null });
});

test("a turn that the user types into a terminal agent ends too", async () => {
  const bridge = await startBridge(terminalConfig());
  const thread = await bridge.newThread(await bridge.addProject(), undefined, { provider: "cli" });
  const terminal = await terminalFor(bridge, thread, "agent");
  await expect.poll(terminal.text).toMatch(/^[$#]/m);
  await bridge.settled(thread);
  const plugin = await listener(bridge, ["session-events"], ["turn-ended"]);
  await terminal.run("echo typed");
  await expect.poll(plugin.heard).toContainEqual(expect.objectContaining({ session_id: thread.id }));
});

test("a turn of a plugin's agent ends too", async () => {
  const bridge = await startBridge();
  await bridge.json("plugin", "enable", "echo");
  const plugin = await listener(bridge, ["session-events"], ["turn-ended"]);
  const thread = await bridge.newThread(await bridge.addProject(), "Hello", { provider: "echo:chat" });
  await expect.poll(plugin.heard).toMatchObject([{ name: "turn-ended", session_id: thread.id }]);
});

test("an action that it offers reaches its listener, from an owner only", async () => {
  const bridge = await startBridge();
  const plugin = await listener(bridge, ["sessions.actions"], ["action"]);
  await plugin.inside((api) =>
    api.trestle.call("sessions.actions", { actions: [{ id: "go", label: "Go" }] }),
  );
  expect((await plugin.row()).ui.actions).toMatchObject([{ id: "go", label: "Go" }]);
  const call = { id: "ears", method: "plugin.sessionAction", input: { action_id: "go", session_id: "t" } };
  const guest = await connectAs(bridge, { role: "guest" });
  await expect(guest.plugins.invoke.mutate(call)).rejects.toThrow("needs write access");
  await bridge.api.plugins.invoke.mutate(call);
  expect(await plugin.heard()).toEqual([{ name: "action", ...call.input }]);
});
