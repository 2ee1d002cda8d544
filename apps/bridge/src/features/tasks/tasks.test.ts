import { Refusal } from "@trestle/protocol/refusal";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Database } from "../../platform/database.ts";
import { EventStream } from "../../records/events.ts";
import { MIGRATIONS } from "../../records/migrations.ts";
import { Projects } from "../../records/projects/projects.ts";
import { ProjectStore } from "../../records/projects/store.ts";
import { ThreadStore } from "../../records/threads/store.ts";
import { Threads } from "../../records/threads/threads.ts";
import { TaskStore } from "./store.ts";
import { Tasks } from "./tasks.ts";

function setUp() {
  const database = new Database(":memory:", MIGRATIONS);
  const failures = [];
  const events = new EventStream(database, { error: ({ err }) => failures.push(err.message) });
  const projectStore = new ProjectStore(database);
  const projectId = projectStore.add("app", "/app");
  const threads = new Threads(database, new ThreadStore(database), events);
  const store = new TaskStore(database);
  const tasks = new Tasks(database, events, new Projects(projectStore), store, threads);
  const heard = [];
  events.listen((change) => heard.push(change));
  const add = (more = {}) => tasks.create({ projectId, title: "Task", ...more }, "ui");
  const column = (status) =>
    tasks
      .list({ status })
      .sort((a, b) => a.rank - b.rank)
      .map(({ key }) => key);
  return { add, column, database, events, failures, heard, projectId, store, tasks, threads };
}

test("parents complete with their last child, in the same batch", () => {
  const { add, heard, tasks } = setUp();
  add();
  add({ parentKey: "APP-1" });
  add({ parentKey: "APP-2" });
  add({ parentKey: "APP-2" });
  const assigned = heard.flatMap(({ events }) => events.filter(({ type }) => type === "child_assigned"));
  expect(assigned.map(({ isFirstChild }) => isFirstChild)).toEqual([true, true, false]);

  tasks.move({ key: "APP-3", status: "done" }, "ui");
  expect(tasks.require("APP-2").status).toBe("todo");
  tasks.move({ key: "APP-4", status: "done" }, "cli");
  expect(heard.at(-1)).toMatchObject({
    origin: "cli",
    events: [
      {
        type: "status_changed",
        task: { key: "APP-4", status: "done" },
        previousStatus: "todo",
        cause: "direct",
      },
      { task: { key: "APP-2", status: "done" }, cause: "automatic_parent_completion" },
      { task: { key: "APP-1", status: "done" }, cause: "automatic_parent_completion" },
    ],
  });
});

test("only what is committed is published, and only once it is", () => {
  const { add, database, heard, tasks } = setUp();
  const addThenFail = () =>
    database.transaction(() => {
      add({ title: "Rolled back" });
      throw new Error("no");
    });
  expect(addThenFail).toThrow("no");
  database.transaction(() => {
    add({ title: "Kept" });
    expect(addThenFail).toThrow("no");
    expect(heard).toEqual([]);
  });
  tasks.move({ key: "APP-1", status: "todo" }, "ui");
  tasks.edit("APP-1", { title: "Kept" }, "ui");
  expect(heard).toMatchObject([{ events: [{ type: "created", task: { title: "Kept" } }] }]);
});

test("listeners hear changes in commit order, whatever the others do", () => {
  const { add, database, events, failures, tasks } = setUp();
  const order = [];
  events.listen(({ events: [{ type, task }] }) => type === "created" && tasks.remove(task.key, "plugin"));
  events.listen(() => {
    throw new Error("broken listener");
  });
  events.listen(({ events: [{ type, task }] }) => order.push(`${type} ${task.key}`));
  database.transaction(() => [add(), add()]);
  expect(order).toEqual(["created APP-1", "created APP-2", "deleted APP-1", "deleted APP-2"]);
  expect(failures).toEqual(Array(4).fill("broken listener"));
});

test("a thread's changes are published with what it was before", () => {
  const { heard, projectId, threads } = setUp();
  const fields = { title: "T", provider: "p", cwd: "/app", mode: "full-access", unread: false, plan: false };
  threads.insert({
    ...fields,
    id: "t",
    projectId,
    status: "active",
    activity: "idle",
    createdAt: 1,
    updatedAt: 1,
  });
  threads.update("t", { status: "archived" });
  threads.update("t", { status: "archived", calling: true });
  expect(heard).toMatchObject([
    { type: "thread", thread: { status: "active" }, previous: null },
    { type: "thread", thread: { status: "archived" }, previous: { status: "active" } },
  ]);
});

test("a task with no project takes subtasks from any, and numbering skips its key", () => {
  const { add, store } = setUp();
  store.save({ ...add(), key: "APP-2", projectId: null });
  expect(add({ parentKey: "APP-2" })).toMatchObject({ key: "APP-3", parentKey: "APP-2" });
});

test("a gap between two tasks never fills up", () => {
  const { add, column, tasks } = setUp();
  const [, below, top] = [add(), add(), add()].map(({ key }) => key);
  const between = Array.from({ length: 120 }, () => {
    const { key } = add();
    return tasks.move({ key, status: "todo", before: below }, "ui").key;
  });
  expect(column("todo")).toEqual([top, ...between, below, "APP-1"]);
});

const anyKey = fc.integer({ min: 1, max: 6 }).map((number) => `APP-${number}`);
const anyStatus = fc.constantFrom("todo", "done");
const anyMove = fc.record({ key: anyKey, status: anyStatus, before: fc.option(anyKey) });

test("moves order a column as they would a list", () => {
  const property = fc.property(fc.array(anyMove, { maxLength: 30, size: "max" }), (moves) => {
    const { add, column, tasks } = setUp();
    const lists = { todo: Array.from({ length: 6 }, () => add().key).reverse(), done: [] };
    for (const { key, status, before } of moves.filter((move) => move.key !== move.before)) {
      tasks.move({ key, status, before }, "ui");
      for (const name of ["todo", "done"]) lists[name] = lists[name].filter((other) => other !== key);
      const list = lists[status];
      list.splice(before === null ? list.length : Math.max(0, list.indexOf(before)), 0, key);
    }
    expect({ todo: column("todo"), done: column("done") }).toEqual(lists);
  });
  fc.assert(property, { seed: 5, numRuns: 40 });
});

test("after any requests, the stream replays to the stored tasks, and no task waits for itself", () => {
  const anyRequest = fc.oneof(
    { weight: 3, arbitrary: anyMove.map((move) => (tasks) => tasks.move(move, "ui")) },
    { weight: 1, arbitrary: anyKey.map((key) => (tasks) => tasks.remove(key, "ui")) },
    {
      weight: 8,
      arbitrary: fc.tuple(anyKey, fc.option(anyKey), fc.uniqueArray(anyKey, { maxLength: 2 })).map(
        ([key, parentKey, blockedBy]) =>
          (tasks) =>
            tasks.edit(key, { parentKey, blockedBy }, "ui"),
      ),
    },
  );
  const property = fc.property(fc.array(anyRequest, { maxLength: 40, size: "max" }), (requests) => {
    const { add, heard, tasks } = setUp();
    for (let count = 0; count < 6; count++) add();
    for (const request of requests) {
      try {
        request(tasks);
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
      }
    }
    const replayed = new Map();
    for (const { type, task } of heard.flatMap(({ events }) => events)) {
      if (type === "deleted") replayed.delete(task.key);
      else replayed.set(task.key, task);
    }
    expect([...replayed.values()]).toEqual(tasks.list());
    const walk = (path, next) => {
      for (const key of next(replayed.get(path.at(-1)))) {
        expect(path).not.toContain(key);
        walk([...path, key], next);
      }
    };
    for (const key of replayed.keys()) {
      walk([key], (task) => task.blockedBy);
      walk([key], (task) => (task.parentKey ? [task.parentKey] : []));
    }
  });
  fc.assert(property, { seed: 7, numRuns: 60 });
});
