import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { TestBridge } from "../support/bridge.ts";
import { notices, runSidecar } from "../support/sidecars.ts";
import { taskBoard } from "../support/tasks.ts";

const OPERATIONS = {
  settings: ["settings.get", "settings.replace", "settings.patch"],
  "projects.read": ["projects.list"],
  "sessions.read": ["sessions.list"],
  "sessions.repository-context": ["sessions.repositoryContext"],
  "sessions.start": ["sessions.providers"],
  "tasks.read": ["tasks.read", "task.get"],
  "tasks.create": ["tasks.create", "tasks.createChild"],
  "tasks.transition": ["sessions.transitionLinkedTask"],
};
const SIDECAR_ONLY = {
  "sessions.prompt": ["sessions.prompt"],
  "sessions.actions": ["sessions.actions"],
  "sessions.advisories": ["sessions.advisory", "sessions.badges", "sessions.landingOrder"],
  "sessions.complete": ["sessions.complete"],
};
const TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);

const bridge = new TestBridge();
let board: Awaited<ReturnType<typeof taskBoard>>;
let plugin: Awaited<ReturnType<typeof runSidecar>>;

beforeAll(async () => {
  board = await taskBoard(await bridge.start());
  const capabilities = Object.keys({ ...OPERATIONS, ...SIDECAR_ONLY });
  plugin = await runSidecar(bridge, "all", { name: "All", capabilities });
});
afterAll(() => bridge.dispose());

async function expectCode(code, operation, ...attempts) {
  for (const params of attempts)
    expect(await plugin.host(operation, params), JSON.stringify(params)?.slice(0, 200)).toMatchObject({
      code,
    });
}

test("each operation needs its capability, from the sidecar and from the UI alike", async () => {
  const none = await runSidecar(bridge, "none");
  for (const [capability, operations] of Object.entries({ ...OPERATIONS, ...SIDECAR_ONLY })) {
    for (const operation of operations) {
      const words = `"${capability}" is not granted`;
      expect(await none.host(operation, {})).toEqual({
        code: -32003,
        message: expect.stringContaining(words),
      });
      if (capability in OPERATIONS) await expect(none.ui(operation, {})).rejects.toThrow(words);
      else await expect(plugin.ui(operation, {})).rejects.toThrow("not for its UI");
    }
  }
  await expectCode(-32601, "constructor", {});
  expect(await plugin.call("callback", { method: "settings.get" })).toMatchObject({
    error: { code: -32601 },
  });
});

test("settings are replaced, patched and read by path", async () => {
  expect(await plugin.host("settings.get", null)).toEqual({ settings: {} });
  expect(await plugin.host("settings.replace", { a: 1 })).toEqual({ settings: { a: 1 } });
  const settings = { deep: { keep: 1, drop: 2, list: [1, 2] } };
  expect(await plugin.host("settings.replace", { settings })).toEqual({ settings });
  expect(await plugin.host("settings.patch", { patch: { deep: { drop: null } } })).toEqual({ updated: true });
  await plugin.ui("settings.patch", { deep: { list: [3] } });
  await expectCode(-32602, "settings.replace", null, [], { settings: null });
  await expectCode(-32602, "settings.get", { path: [] }, { path: [""] }, { path: Array(9).fill("a") });
  expect(await plugin.ui("settings.get")).toEqual({ settings: { deep: { keep: 1, list: [3] } } });
  expect(await plugin.host("settings.get", { path: ["deep", "list"] })).toEqual({ settings: [3] });
  expect(await plugin.host("settings.get", { path: ["deep", "toString"] })).toEqual({ settings: null });
});

test("projects, sessions and tasks have exactly their documented fields, and hidden projects stay hidden", async () => {
  const { project } = board;
  const { key } = await board.add("Shape", { tags: ["a"], priority: 2 });
  const thread = await bridge.settled(await board.start(key));
  const hidden = await bridge.addProject("hidden");
  const hiddenThread = await bridge.newThread(hidden);
  await bridge.api.projects.update.mutate({ projectId: hidden.id, hidden: true });

  expect(await plugin.host("projects.list")).toEqual({
    projects: [{ id: project.id, name: "app", path: project.path, hidden: false }],
  });
  const common = { project_id: project.id, branch: thread.branch };
  expect(await plugin.host("sessions.list")).toEqual({
    sessions: [
      {
        ...common,
        id: thread.id,
        name: thread.title,
        status: "active",
        created_at: TIME,
        provider: "test",
        backend: "local",
        task_key: key,
      },
    ],
  });
  expect(await plugin.ui("sessions.repositoryContext", { sessionId: thread.id })).toEqual({
    ...common,
    session_id: thread.id,
    working_tree_path: thread.cwd,
    base_branch: "main",
    session_status: "active",
    linked_task_key: key,
  });
  await expectCode(
    -32603,
    "sessions.repositoryContext",
    { session_id: hiddenThread.id },
    { session_id: "x" },
  );
  await expectCode(-32602, "sessions.repositoryContext", {});

  expect(await plugin.host("tasks.read", { key })).toEqual({
    task: {
      key,
      title: "Shape",
      description: "",
      status: "in_review",
      priority: 2,
      parent_key: null,
      blocked_by: [],
      tags: ["a"],
      base_branch: "main",
      created_at: TIME,
      updated_at: TIME,
    },
  });
  expect(await plugin.host("task.get", { key: "APP-999" })).toEqual({ task: null });
  expect(await plugin.host("sessions.providers")).toMatchObject({
    default: "test",
    providers: expect.arrayContaining([{ key: "test", label: "test", auto_approve: true }]),
  });
});

test("a transition moves the linked task and its parent, and done archives the thread", async () => {
  const parent = await board.add("Parent");
  const { key } = await board.add("Child", { parentKey: parent.key });
  const thread = await bridge.settled(await board.start(key));
  const unlinked = await bridge.newThread(board.project);
  const move = "sessions.transitionLinkedTask";
  await expectCode(-32602, move, { session_id: thread.id, status: "closed" });
  await expectCode(-32603, move, { session_id: unlinked.id, status: "done" });
  expect(await plugin.host(move, { session_id: thread.id, status: "done" })).toMatchObject({
    task: { key, status: "done" },
  });
  expect(await board.status(parent.key)).toBe("done");
  await expect.poll(() => board.threadStatus(thread)).toBe("archived");
});

test("a prompt reaches the agent, and an advisory the transcript", async () => {
  const thread = await bridge.newThread(board.project);
  const session_id = thread.id;
  expect(await plugin.host("sessions.prompt", { session_id, text: "Hello" })).toEqual({ delivered: true });
  await bridge.settled(thread);
  const advisory = { session_id, message: "CI is red", severity: "warning" };
  for (const _ of [1, 2])
    expect(await plugin.host("sessions.advisory", advisory)).toEqual({ accepted: true });
  expect(await bridge.items(thread)).toMatchObject([
    { type: "user", text: "Hello" },
    { type: "agent" },
    { type: "notice", level: "warning", text: "All: CI is red" },
  ]);

  await expectCode(-32602, "sessions.prompt", { session_id, text: " " }, { session_id, text: "a", more: 1 });
  await expectCode(-32603, "sessions.prompt", { session_id: randomUUID(), text: "a" });
  const invalid = [{ severity: "fatal" }, { message: "x".repeat(1001) }, { more: 1 }];
  await expectCode(-32602, "sessions.advisory", ...invalid.map((change) => ({ ...advisory, ...change })));
  await bridge.api.threads.archive.mutate({ threadId: thread.id });
  await expectCode(-32603, "sessions.prompt", { session_id, text: "a" });
});

test("actions are replaced as a whole, or not at all", async () => {
  const action = { id: "open-pr", label: "Open pull request" };
  await plugin.host("sessions.actions", { actions: [{ id: "old", label: "Old" }] });
  expect(await plugin.host("sessions.actions", { actions: [action] })).toEqual({ accepted: true });
  const invalid = [
    [action, action],
    [{ ...action, id: "Open" }],
    [{ ...action, label: "x".repeat(81) }],
    [{ ...action, providers: ["a", "a"] }],
    Array.from({ length: 33 }, (_, n) => ({ ...action, id: `a${n}` })),
  ];
  await expectCode(-32602, "sessions.actions", ...invalid.map((actions) => ({ actions })));
  expect((await plugin.row()).ui.actions).toEqual([{ ...action, providers: [] }]);
});

test("a thread has one completion prompt, which goes when the thread is archived", async () => {
  const { id } = await bridge.newThread(board.project);
  await expectCode(-32602, "sessions.complete", { session_id: id, message: "x".repeat(281) });
  expect(await plugin.host("sessions.complete", { session_id: id })).toEqual({ accepted: true });
  await plugin.host("sessions.complete", { session_id: id, message: "Merged" });
  expect(await notices(bridge)).toMatchObject([{ kind: "completion", threadId: id, text: "All: Merged" }]);
  await bridge.api.threads.archive.mutate({ threadId: id });
  expect(await notices(bridge)).toEqual([]);
});
