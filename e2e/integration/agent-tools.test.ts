import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { outsideAgent } from "../support/mcp.ts";
import { TITLE_AS_PROMPT, taskBoard } from "../support/tasks.ts";
import { startBridge } from "../support/vitest.ts";

const setUp = async () => taskBoard(await startBridge(TITLE_AS_PROMPT));

test("an agent creates, lists, starts and moves tasks", async () => {
  const { bridge, project, add } = await setUp();
  const { call } = await outsideAgent(bridge, "full-access");
  expect(await call("project_list")).toMatchObject({ projects: [{ id: project.id }] });
  await expect(call("task_create", { title: "x" })).rejects.toThrow("Give a projectId");
  await expect(call("task_list", { state: "todo" })).rejects.toThrow("state");
  await call("task_create", { projectId: project.id, title: "say hi", description: "Why", tags: ["a"] });
  await call("task_create", { title: "Child", parentKey: "app-1" });

  const { id: threadId } = await call("task_start", { key: "APP-1" });
  expect(await call("thread_wait", { threadId })).toMatchObject({ activity: "idle", timedOut: false });
  expect(await call("task_show", { key: "APP-1" })).toMatchObject({
    description: "Why",
    status: "in_review",
    subtasks: [{ key: "APP-2" }],
    threads: [{ id: threadId }],
  });
  await call("task_move", { key: "APP-2", status: "done" });
  expect(await call("task_list", { status: "done" })).toMatchObject({ total: 2 });
  expect([(await call("thread_list")).total, (await call("thread_list", { all: true })).total]).toEqual([
    0, 1,
  ]);

  await Promise.all(Array.from({ length: 99 }, () => add("More")));
  expect((await call("task_list")).tasks).toHaveLength(100);
  expect(await call("task_list", { offset: 100 })).toMatchObject({ total: 101, tasks: [{ key: "APP-101" }] });
});

test("an agent starts, prompts, waits for and reads a thread", async () => {
  const { bridge, project } = await setUp();
  const { call } = await outsideAgent(bridge, "full-access");
  const {
    id: threadId,
    cwd,
    mode,
  } = await call("thread_start", { projectId: project.id, prompt: "wait gate" });
  expect(mode).toBe("approval-required");
  await call("thread_prompt", { threadId, text: "many 70" });
  await call("thread_prompt", { threadId, text: `say ${"x".repeat(60_000)}!` });
  expect(await call("thread_wait", { threadId, timeoutSeconds: 0 })).toMatchObject({ timedOut: true });
  writeFileSync(join(cwd, "gate"), "");
  await call("thread_wait", { threadId });

  const texts = [];
  for (let before = Number.MAX_SAFE_INTEGER; before !== null; ) {
    const page = await call("thread_read", { threadId, before });
    expect(JSON.stringify(page).length).toBeLessThan(55_000);
    texts.unshift(...page.messages.map(({ text }) => text));
    before = page.before;
  }
  const numbered = Array.from({ length: 70 }, (_, index) => `Message ${index + 1}`);
  expect(texts.slice(0, -2)).toEqual(["wait gate", "Waiting.", "many 70", ...numbered]);
  expect(texts.at(-1)).toMatch(/^x+\n\[10001 characters left out]\nx+!$/);
});

test("every tool is listed for every agent, and those that write need full access", async () => {
  const { bridge } = await setUp();
  for (const mode of ["read-only", "auto-accept-edits"]) {
    const { call, client } = await outsideAgent(bridge, mode);
    const { tools } = await client.listTools();
    const writers = tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name);
    expect(writers).toEqual([
      "task_create",
      "task_move",
      "task_start",
      "thread_start",
      "thread_prompt",
      "check_run",
      "plugin_test",
      "plugin_link",
    ]);
    for (const name of writers) await expect(call(name)).rejects.toThrow("Full access");
    expect(await call("task_list")).toEqual({ total: 0, tasks: [] });
  }
});

test("a thread's agent writes under the thread's mode, and may complete its own task", async () => {
  const { bridge, add, start, status, threadStatus } = await setUp();
  const thread = await start((await add("say hi")).key);
  const configure = (settings) => bridge.api.threads.configure.mutate({ threadId: thread.id, ...settings });
  const create = () => bridge.turn(thread, 'mcp task_create {"title":"Follow-up"}');
  expect(await create()).toMatch(/^Refused/);
  await configure({ mode: "full-access", plan: true });
  expect(await create()).toMatch(/^Refused/);
  await configure({ plan: false });
  expect(await create()).toContain('"key":"APP-2"');
  expect(await bridge.turn(thread, `mcp thread_wait {"threadId":"${thread.id}"}`)).toContain(
    "your own thread",
  );

  expect(await bridge.turn(thread, 'mcp task_move {"key":"APP-1","status":"done"}')).toMatch(/^Result/);
  await expect.poll(() => threadStatus(thread)).toBe("archived");
  expect(await status("APP-1")).toBe("done");
});

test("with an agent's token the CLI does what the tools do, under the same rule, and nothing else", async () => {
  const { bridge, project, add } = await setUp();
  const elsewhere = await bridge.settled(await bridge.newThread(await bridge.addProject("web"), "say hi"));
  const thread = await bridge.newThread(project);
  await add("say hi");
  const { TRESTLE_URL, TRESTLE_TOKEN } = JSON.parse(await bridge.turn(thread, "session")).env;
  const env = { ...bridge.env, TRESTLE_URL, TRESTLE_TOKEN };
  const run = (line) => bridge.cli(line.split(" "), { env });
  const expectAll = async (lines, outcome) => {
    for (const result of await Promise.all(lines.map(run)))
      expect(result, result.command).toMatchObject(outcome);
  };
  const writes = [
    `task add --project ${project.id} --title x`,
    "task move APP-1 in_review",
    "task start APP-1",
    `thread new --project ${project.id} --provider test`,
    `thread send ${elsewhere.id} hello`,
  ];
  const reads = ["show", "transcript", "wait"].map((name) => `thread ${name} ${elsewhere.id}`);
  await expectAll([...reads, "task list", "task show APP-1", "thread list"], { exitCode: 0 });
  expect((await run("project list")).stdout).toMatch(/app.*web/s);
  await expectAll(writes, { exitCode: 1, stderr: expect.stringContaining("Full access") });

  await bridge.api.threads.configure.mutate({ threadId: thread.id, mode: "full-access" });
  await expectAll(writes, { exitCode: 0 });
  const steps = ["approve", "stop", "archive", "destroy", "set"].map(
    (name) => `thread ${name} ${elsewhere.id}`,
  );
  await expectAll([...steps, "task edit APP-1 --title y", "task delete APP-1", "access list", "stop"], {
    exitCode: 1,
    stderr: expect.stringContaining("this session's is agent"),
  });
});
