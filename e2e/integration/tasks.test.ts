import { expect, test } from "vitest";
import { taskBoard } from "../support/tasks.ts";
import { startBridge } from "../support/vitest.ts";

const setUp = async () => taskBoard(await startBridge());

test("the CLI adds, lists, shows, edits, moves and deletes tasks", async () => {
  const { bridge, project } = await setUp();
  const add = (...flags) => bridge.json("task", "add", "--project", project.id, ...flags);
  expect(await add("--title", "Parent")).toMatchObject({
    key: "APP-1",
    title: "Parent",
    description: "",
    status: "todo",
    priority: 0,
    tags: [],
    parentKey: null,
    projectId: project.id,
  });
  expect(
    await add("--title", "Café", "--priority", "high", "--tags", "ui, bug,ui", "--parent", "app-1"),
  ).toMatchObject({ key: "APP-2", priority: 4, tags: ["ui", "bug"], parentKey: "APP-1" });

  await bridge.cli(["task", "edit", "APP-2", "--description", "-", "--parent", "", "--blocked-by", "APP-1"], {
    input: "\uFEFFOne\r\n\u001b[31mTwo",
  });
  expect(await bridge.json("task", "move", "app-2", "in_review")).toMatchObject({
    description: "One\n\u001b[31mTwo",
    status: "in_review",
    parentKey: null,
    blockedBy: ["APP-1"],
  });
  expect((await bridge.cli(["task", "show", "APP-2"])).stdout).toMatch(/Blocked by +APP-1.*One\n\[31mTwo$/s);
  expect((await bridge.cli(["task", "list"])).stdout).toMatch(/APP-2 +in_review +high +ui, bug +Café/);
  expect(await bridge.json("task", "list", "--tag", "ui", "--search", "CAFÉ")).toMatchObject([
    { key: "APP-2" },
  ]);

  await bridge.json("task", "delete", "APP-1");
  expect(await bridge.json("task", "list")).toMatchObject([{ key: "APP-2", blockedBy: [] }]);
  expect(await bridge.cli(["task", "show", "APP-1"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("No task has the key APP-1"),
  });
  expect((await bridge.cli(["task", "move", "APP-2", "later"])).exitCode).toBe(2);
});

test("a key is never given twice: across projects, after a delete, or after a kill", async () => {
  const { bridge, add } = await setUp();
  const other = await taskBoard(bridge, "apple");
  expect([(await add("a")).key, (await other.add("b")).key]).toEqual(["APP-1", "APP-2"]);
  await bridge.api.tasks.remove.mutate({ key: "APP-2" });
  await bridge.stop("SIGKILL");
  await bridge.start();
  expect((await add("c")).key).toBe("APP-3");
  expect((await bridge.api.tasks.list.query()).map(({ title }) => title)).toEqual(["a", "c"]);
});

test("bad input is refused with its cause, and changes nothing", async () => {
  const { bridge, add, edit } = await setUp();
  const other = await taskBoard(bridge, "web");
  await add("one");
  await add("two", { parentKey: "APP-1", blockedBy: ["APP-1"] });
  const before = await bridge.api.tasks.list.query();
  for (const [attempt, cause] of [
    [() => add("  "), "A title cannot be empty"],
    [() => add("x".repeat(256)), "at most 255 characters"],
    [() => add("a\0b"), "NUL"],
    [() => add("x", { description: "x".repeat(65_537) }), "at most 65536 characters"],
    [() => add("x", { priority: 6 }), "from 0 (none) to 5"],
    [() => add("x", { tags: Array.from({ length: 21 }, (_, index) => `t${index}`) }), "at most 20 tags"],
    [() => add("x", { parentKey: "APP-9" }), "No task has the key APP-9"],
    [() => add("x", { projectId: "nope" }), "No project has the id"],
    [() => other.add("x", { parentKey: "APP-1" }), "in another project"],
    [() => edit("APP-1", { title: "new", parentKey: "APP-2" }), "cannot be a subtask of itself"],
    [() => edit("APP-1", { blockedBy: ["APP-2"] }), "APP-2 waits for APP-1 already"],
    [() => edit("APP-1", { blockedBy: ["APP-1"] }), "cannot block itself"],
  ])
    await expect(attempt()).rejects.toThrow(cause);
  expect(await bridge.api.tasks.list.query()).toEqual(before);
  expect((await add("three")).key).toBe("APP-3");
});

test("tasks leave with their project, and return with it", async () => {
  const { bridge, project, add } = await setUp();
  await add("kept");
  const updates = [];
  bridge.api.tasks.watch.subscribe(undefined, { onData: (update) => updates.push(update) });
  await expect.poll(() => updates).toMatchObject([{ type: "all", rows: [{ id: "APP-1" }] }]);
  await bridge.api.projects.remove.mutate({ projectId: project.id });
  await expect.poll(() => updates.at(-1).removed).toEqual(["APP-1"]);
  await bridge.api.projects.add.mutate({ path: project.path });
  await expect.poll(() => updates.at(-1).rows).toMatchObject([{ title: "kept" }]);
});

test("a guest only reads, and a guest of one thread reads only its task", async () => {
  const { bridge, project, add, edit, start } = await setUp();
  await add("secret");
  await add("shared", { parentKey: "APP-1", blockedBy: ["APP-1"] });
  const thread = await start("APP-2");
  const guest = async (terms) =>
    bridge.connect((await bridge.api.access.createToken.mutate({ role: "guest", ...terms })).token).tasks;
  const [wide, narrow] = [await guest({}), await guest({ threadId: thread.id })];

  expect(await wide.list.query()).toHaveLength(2);
  for (const tasks of [wide, narrow]) {
    const request = { key: "APP-2", projectId: project.id, threadId: thread.id, title: "x", status: "done" };
    for (const call of ["create", "edit", "move", "start", "remove", "complete"])
      await expect(tasks[call].mutate(request)).rejects.toThrow("this session's is guest");
  }

  expect(await narrow.list.query()).toMatchObject([{ key: "APP-2", parentKey: null, blockedBy: [] }]);
  expect(await narrow.titles.query()).toEqual([{ key: "APP-2", title: "shared" }]);
  await expect(narrow.get.query({ key: "APP-1" })).rejects.toThrow("No task has the key");
  const description = new Promise((onData, onError) =>
    narrow.watchDescription.subscribe({ key: "APP-1" }, { onData, onError }),
  );
  await expect(description).rejects.toThrow("No task has the key");
  let heard = "";
  narrow.watch.subscribe(undefined, { onData: (update) => (heard += JSON.stringify(update)) });
  await edit("APP-1", { title: "still secret" });
  await edit("APP-2", { title: "renamed" });
  await expect.poll(() => heard).toContain("renamed");
  expect(heard).not.toMatch(/APP-1|secret/);
});
