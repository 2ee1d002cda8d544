import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { said } from "../support/agent.ts";
import { pluginHandle } from "../support/plugins.ts";
import { TITLE_AS_PROMPT, taskBoard } from "../support/tasks.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

const setUp = async (config) => taskBoard(await startBridge(config));

test("start makes one thread from the default templates, and links the two", async () => {
  const { bridge, add, start, status } = await setUp();
  await add("Fix the {login} page!", { description: "It is $(slow)." });
  const [thread, again] = await Promise.all([bridge.json("task", "start", "APP-1"), start("APP-1")]);
  expect(thread).toMatchObject({
    id: again.id,
    taskKey: "APP-1",
    title: "APP-1: Fix the {login} page!",
    branch: "app-1/fix-the-login-page",
    provider: "test",
    mode: "approval-required",
  });
  await bridge.settled(thread);
  expect((await bridge.items(thread))[0].text).toBe(
    "Implement task APP-1: Fix the {login} page!\n\nIt is $(slow).",
  );
  expect(await status("APP-1")).toBe("in_review");
  await expect(start("APP-1", { provider: "codex" })).rejects.toThrow("has a thread with test already");
});

test("a start that fails leaves the task where it was", async () => {
  const { bridge, add, start, status } = await setUp();
  await add("x", { baseBranch: "gone" });
  await expect(start("APP-1")).rejects.toThrow('has no branch "gone"');
  await expect(start("APP-1", { provider: "nope" })).rejects.toThrow('no provider "nope"');
  expect([await status("APP-1"), await bridge.api.threads.list.query()]).toEqual(["todo", []]);
});

test("a new branch starts from the task's base, or main, whatever the title", async () => {
  const { bridge, project, add, start } = await setUp();
  bridge.git(project.path, "switch", "--quiet", "--create", "release");
  bridge.git(project.path, "commit", "--allow-empty", "--message", "Release");
  const tip = (thread) => bridge.git(thread.cwd, "log", "-1", "--format=%s");
  const plain = await start((await add("日本語")).key);
  const based = await start((await add("x".repeat(255), { baseBranch: "release" })).key);
  expect([plain.branch, tip(plain), tip(based)]).toEqual(["app-1", "First", "Release"]);
  expect(based.branch).toMatch(/^app-2\/x+$/);
});

test("an existing branch is reused and outlasts the thread; one in use is forked", async () => {
  const { bridge, project, add, start } = await setUp();
  await add("Work");
  bridge.git(project.path, "branch", "app-1/work");
  const first = await start("APP-1");
  expect(first.branch).toBe("app-1/work");
  writeFileSync(join(first.cwd, "progress.txt"), "");
  bridge.git(first.cwd, "add", "--all");
  bridge.git(first.cwd, "commit", "--message", "Progress");
  await bridge.api.threads.archive.mutate({ threadId: first.id });

  const second = await start("APP-1");
  expect([second.branch, existsSync(join(second.cwd, "progress.txt"))]).toEqual(["app-1/work-2", true]);
  for (const { id } of [first, second]) await bridge.api.threads.destroy.mutate({ threadId: id });
  expect(bridge.git(project.path, "branch", "--format=%(refname:short)")).toBe("app-1/work\nmain");
});

test("the thread's progress moves the task", async () => {
  const { bridge, add, start, status } = await setUp(TITLE_AS_PROMPT);
  await add("run make");
  const thread = await start("APP-1");
  const threadId = thread.id;
  expect(await status("APP-1")).toBe("in_progress");
  expect([(await bridge.settled(thread)).attention, await status("APP-1")]).toEqual([
    "approval",
    "in_progress",
  ]);
  await bridge.api.conversation.answer.mutate({ threadId, choice: "approve" });
  await expect.poll(() => status("APP-1")).toBe("in_review");
  await bridge.turn(thread, "crash");
  expect(await status("APP-1")).toBe("in_progress");
});

test.for([
  ["its plugin", (bridge) => bridge.api.plugins.reload.mutate({ id: "echo" })],
  ["the bridge", (bridge) => bridge.stop("SIGKILL").then(() => bridge.start())],
])("a turn that %s cuts off leaves the task in progress", async ([, cutOff]) => {
  const { bridge, add, start, status } = await setUp();
  await bridge.json("plugin", "enable", "echo");
  await add("Work", { description: "word ".repeat(5000) });
  const thread = await start("APP-1", { provider: "echo:chat" });
  const transcript = () =>
    pluginHandle(bridge, "echo").call("transcript", { session_id: thread.id, after: 0 });
  await expect.poll(async () => (await transcript()).events.length).toBeGreaterThan(1);
  await cutOff(bridge);
  await bridge.settled(thread);
  expect((await bridge.items(thread)).at(-1).text).toContain("Interrupted");
  expect(await status("APP-1")).toBe("in_progress");
});

test("archiving completes the task only when told to, and restoring reopens it", async () => {
  const { bridge, add, start, status } = await setUp();
  await add("Work");
  const thread = await bridge.settled(await start("APP-1"));
  expect((await bridge.cli(["thread", "archive", thread.id])).stderr).toContain("APP-1 was left as it is");
  expect(await status("APP-1")).toBe("in_review");
  for (const ending of ["archive", "destroy"]) {
    await bridge.json("thread", ending, thread.id, "--complete-task");
    expect(await status("APP-1")).toBe("done");
    await bridge.json("thread", "restore", thread.id);
    expect(await status("APP-1")).toBe("in_progress");
  }
});

test("done archives the task's thread, but lets a parent's agent finish its turn", async () => {
  const { add, move, start, status, threadStatus } = await setUp(TITLE_AS_PROMPT);
  await add("wait gate");
  await add("wait", { parentKey: "APP-1" });
  const [parent, child] = [await start("APP-1"), await start("APP-2")];
  await move("APP-2", "done");
  expect([await threadStatus(child), await status("APP-1"), await threadStatus(parent)]).toEqual([
    "archived",
    "done",
    "active",
  ]);
  writeFileSync(join(parent.cwd, "gate"), "");
  await expect.poll(() => threadStatus(parent)).toBe("archived");
  expect([await status("APP-1"), await status("APP-2")]).toEqual(["done", "done"]);
});

test("a thread whose task was done during its turn is archived after a crash too", async () => {
  const { bridge, add, move, start, threadStatus } = await setUp(TITLE_AS_PROMPT);
  await add("wait");
  await add("Child", { parentKey: "APP-1" });
  const thread = await start("APP-1");
  await said(bridge, thread, /Waiting/);
  await move("APP-2", "done");
  expect(await threadStatus(thread)).toBe("active");
  await bridge.cutPower();
  await bridge.start();
  await expect.poll(() => threadStatus(thread)).toBe("archived");
});

test("deleting a task keeps its thread", async () => {
  const { bridge, add, start } = await setUp();
  const thread = await start((await add("Work")).key);
  await bridge.api.tasks.remove.mutate({ key: "APP-1" });
  expect(await bridge.settled(thread)).toMatchObject({ status: "active", taskKey: null });
});

test("task_management is taken as PlaneAI writes it, and read again at each start", async () => {
  const { bridge, add, start, status } = await setUp();
  bridge.writeConfig({
    task_management: {
      templates: {
        branch: "work/{key}",
        name: "{title:upper} p{priority}",
        prompt: "run {blocked_by}{nothing}",
      },
      on_start: { move_to: "in_review" },
      on_notify: null,
      on_complete: { move_to: "todo" },
      auto_dispatch: { poll_interval_ms: 30_000, max_concurrent: 3 },
    },
  });
  await add("First");
  await add("Second", { priority: 2, blockedBy: ["APP-1"] });
  const thread = await bridge.settled(await start("APP-2"));
  expect(thread).toMatchObject({ branch: "work/APP-2", title: "SECOND p2" });
  expect([(await bridge.items(thread))[0].text, await status("APP-2")]).toEqual(["run APP-1", "in_review"]);
  await bridge.api.conversation.interrupt.mutate({ threadId: thread.id });
  await bridge.turn(thread, "say more");
  expect(await status("APP-2")).toBe("in_progress");
  await bridge.json("thread", "archive", thread.id, "--complete-task");
  expect(await status("APP-2")).toBe("todo");

  bridge.writeConfig({ task_management: null });
  const { id: threadId } = await bridge.settled(await start("APP-1"));
  expect([await status("APP-1"), await bridge.api.tasks.completion.query({ threadId })]).toEqual([
    "todo",
    null,
  ]);
});

test("a move to a status that does not exist is named at start-up", async () => {
  const bridge = scratchBridge({ task_management: { on_start: { move_to: "doing" } } });
  await expect(bridge.start()).rejects.toThrow("task_management.on_start.move_to");
});
