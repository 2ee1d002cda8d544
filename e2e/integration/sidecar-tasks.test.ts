import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { notices, runSidecar, writeSidecar } from "../support/sidecars.ts";
import { taskBoard } from "../support/tasks.ts";
import { startBridge } from "../support/vitest.ts";

async function setUp(capabilities = ["tasks.create", "sessions.start"]) {
  const board = await taskBoard(await startBridge());
  const plugin = await runSidecar(board.bridge, "maker", { name: "Maker", capabilities });
  const request = (fields) => ({
    project_path: board.project.path,
    title: "Tidy",
    operation_id: "one",
    ...fields,
  });
  return {
    ...board,
    plugin,
    request,
    create: (fields) => plugin.host("tasks.create", request(fields)),
    tasks: () => board.bridge.json("task", "list"),
    threads: () => board.bridge.api.threads.list.query(),
  };
}

test("an operation makes one task, across concurrent retries and restarts", async () => {
  const { bridge, project, plugin, request, create, tasks } = await setUp();
  const fields = { description: "All of it", priority: 5, tags: ["chore"] };
  const replies = await Promise.all([
    create(fields),
    ...[1, 2, 3].map(() => plugin.ui("tasks.create", request(fields))),
  ]);
  const task = expect.objectContaining({ ...fields, key: "APP-1", title: "Tidy", status: "todo", url: null });
  expect(replies).toEqual(Array(4).fill({ task }));
  await bridge.stop("SIGKILL");
  await bridge.start();
  expect(await create({ title: "Another" })).toEqual({ task });

  const child = {
    projectPath: project.path,
    parentKey: "APP-1",
    title: "Part",
    description: "",
    operationId: "two",
  };
  for (const _ of [1, 2])
    expect(await plugin.host("tasks.createChild", child)).toMatchObject({
      task: { key: "APP-2", parent_key: "APP-1" },
    });
  const other = await runSidecar(bridge, "other", { capabilities: ["tasks.create"] });
  expect(await other.host("tasks.create", request())).toMatchObject({ task: { key: "APP-3" } });
  expect(await tasks()).toHaveLength(3);
});

test("a refused request has the code that tells whether to retry, and creates nothing", async () => {
  const { bridge, plugin, request, create, tasks } = await setUp();
  const foreign = await (await taskBoard(bridge, "other")).add("Foreign");
  const hidden = await bridge.addProject("hidden");
  await bridge.api.projects.update.mutate({ projectId: hidden.id, hidden: true });
  const invalid = [
    { title: "x".repeat(256) },
    { title: "a\0b" },
    { title: " " },
    { operation_id: undefined },
    { operation_id: "x".repeat(257) },
    { priority: 6 },
    { priority: 1.5 },
    { tags: ["x".repeat(65)] },
    { tags: Array.from({ length: 21 }, (_, n) => `t${n}`) },
    { parentKey: foreign.key },
    { project_path: "/nowhere" },
    { project_path: hidden.path },
    { start: { provider: "nobody" } },
    { start: { provider: "maker:nobody" } },
    { start: true },
  ];
  for (const fields of invalid)
    expect(await create(fields), JSON.stringify(fields)).toMatchObject({ code: -32602 });
  await expect(plugin.ui("tasks.create", request({ description: "x".repeat(65_537) }))).rejects.toThrow(
    "65536",
  );
  for (const fields of [
    { parent_key: foreign.key },
    { parent_key: "APP-9" },
    { parent_key: "APP-9", start: {} },
  ])
    expect(await plugin.host("tasks.createChild", request({ description: "", ...fields }))).toMatchObject({
      code: -32602,
    });

  const chat = {
    capabilities: ["providers"],
    providers: [{ id: "echo", label: "Echo", entrypoint: "ui.js" }],
  };
  await bridge.api.plugins.install.mutate({
    path: writeSidecar(bridge, "chat", { ...chat, files: { "ui.js": "" } }),
  });
  expect(await create({ start: { provider: "chat:echo" } })).toMatchObject({ code: -32004 });
  const modest = await runSidecar(bridge, "modest", { capabilities: ["tasks.create"] });
  expect(await modest.host("tasks.create", request({ start: {} }))).toMatchObject({ code: -32003 });
  expect(await tasks()).toMatchObject([{ key: foreign.key }]);
  expect(await create({ title: "😀".repeat(255) })).toMatchObject({ task: { key: "APP-1" } });
});

test("a start defaults to a worktree and full access, and the first request decides", async () => {
  const { bridge, project, create, threads } = await setUp();
  expect(await create({ start: {} })).toMatchObject({ task: { key: "APP-1" }, session: "starting" });
  await expect.poll(() => create({ start: { use_worktree: false } })).toMatchObject({ session: "exists" });
  const [thread] = await threads();
  expect(thread).toMatchObject({
    taskKey: "APP-1",
    branch: "app-1/tidy",
    provider: "test",
    mode: "full-access",
  });
  await bridge.api.threads.archive.mutate({ threadId: thread.id });
  expect(await create({ start: {} })).toMatchObject({ session: "exists" });

  await create({ operation_id: "two", start: { provider: null, useWorktree: false, autoApprove: false } });
  await expect
    .poll(threads)
    .toContainEqual(
      expect.objectContaining({ taskKey: "APP-2", cwd: project.path, mode: "approval-required" }),
    );
  await create({ operation_id: "three" });
  expect(await create({ operation_id: "three", start: {} })).not.toHaveProperty("session");
});

test("a start that fails is told to the user and to each retry", async () => {
  const { bridge, project, create } = await setUp();
  rmSync(project.path, { recursive: true });
  await create({ start: {} });
  await expect
    .poll(() => create({ start: {} }))
    .toMatchObject({ session: "failed", session_error: expect.any(String) });
  expect(await notices(bridge)).toMatchObject([
    {
      level: "error",
      text: expect.stringMatching(/^Maker created APP-1, but its thread could not start: ./),
    },
  ]);
});

test("a start that a kill cuts short is finished by the next run, once", async () => {
  const { bridge, project, create, threads } = await setUp();
  // A filter that holds up the worktree's checkout for as long as its mark exists.
  const reached = join(bridge.folder, "reached");
  const attributes = join(project.path, ".git/info/attributes");
  writeFileSync(attributes, "* filter=slow\n");
  const hold = `touch ${reached}; while [ -e ${reached} ]; do sleep 0.05; done; cat`;
  bridge.git(project.path, "config", "filter.slow.smudge", hold);
  await create({ start: {} });
  await expect.poll(() => existsSync(reached)).toBe(true);
  expect(await create({ start: {} })).toMatchObject({ session: "starting" });
  await bridge.stop("SIGKILL");
  for (const file of [attributes, reached]) rmSync(file);
  for (const _ of [1, 2]) {
    await bridge.start();
    await expect.poll(threads).toMatchObject([{ taskKey: "APP-1", status: "active" }]);
    expect(await create({ start: {} })).toMatchObject({ session: "exists" });
    await bridge.stop();
  }
});
