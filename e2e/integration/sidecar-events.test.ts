import { expect, test } from "vitest";
import { runSidecar } from "../support/sidecars.ts";
import { taskBoard } from "../support/tasks.ts";
import { startBridge } from "../support/vitest.ts";

const BOTH = ["task-events", "session-events"];

test("lifecycle events need both the capability and the subscription", async () => {
  const { bridge, project, add, move } = await taskBoard(await startBridge());
  const listener = await runSidecar(bridge, "listener", { capabilities: BOTH });
  const deaf = [
    await runSidecar(bridge, "not-granted"),
    await runSidecar(bridge, "not-asking", {
      capabilities: BOTH,
      script: `methods["plugin.handshake"] = () => identity;`,
    }),
  ];
  await add("Parent");
  await add("Child", { parentKey: "APP-1" });
  await bridge.json("task", "move", "APP-2", "done");
  const thread = await bridge.newThread(project);
  await bridge.api.threads.archive.mutate({ threadId: thread.id });
  await move("APP-1", "todo");

  await expect.poll(() => listener.received("plugin.taskLifecycle")).toHaveLength(3);
  const [assigned, done] = await listener.received("plugin.taskLifecycle");
  expect(assigned).toEqual({
    batch: {
      batch_id: expect.any(String),
      occurred_at: expect.stringMatching(/Z$/),
      origin: "ui",
      project: { project_id: project.id, project_prefix: "APP" },
      events: [
        { type: "child_assigned", child_key: "APP-2", parent_key: "APP-1", is_first_child_assignment: true },
      ],
    },
  });
  const moved = { type: "status_changed", previous_status: "todo", new_status: "done" };
  expect([done.batch.origin, done.batch.events]).toEqual([
    "cli",
    [
      { ...moved, task_key: "APP-2", parent_key: "APP-1", cause: "direct" },
      { ...moved, task_key: "APP-1", parent_key: null, cause: "automatic_parent_completion" },
    ],
  ]);
  expect(await listener.received("plugin.sessionLifecycle")).toEqual([
    {
      event: {
        type: "status_changed",
        session_id: thread.id,
        project_id: project.id,
        branch: thread.branch,
        linked_task_key: null,
        previous_status: "active",
        status: "archived",
      },
    },
  ]);
  for (const plugin of deaf)
    for (const topic of ["task", "session"])
      expect(await plugin.received(`plugin.${topic}Lifecycle`)).toEqual([]);
});

test("a sidecar that hangs on an event holds up no commit, and one that causes its own event does not deadlock", async () => {
  const { bridge, add, start, move, status } = await taskBoard(await startBridge());
  await runSidecar(bridge, "stuck", {
    capabilities: BOTH,
    script: `methods["plugin.taskLifecycle"] = never;`,
  });
  await add("One");
  const thread = await bridge.settled(await start("APP-1"));
  const mover = await runSidecar(bridge, "mover", {
    capabilities: [...BOTH, "tasks.transition"],
    script: `methods["plugin.taskLifecycle"] = ({ batch }) => batch.events[0].new_status === "todo" &&
      callback("host.sessions.transitionLinkedTask", { session_id: "${thread.id}", status: "done" });`,
  });
  await move("APP-1", "todo");
  await expect.poll(() => mover.received("plugin.sessionLifecycle")).toHaveLength(1);
  expect(await mover.received("plugin.taskLifecycle")).toHaveLength(2);
  expect(await status("APP-1")).toBe("done");
});

test("the background method runs at the start, after the user's settings, and at the interval that those give", async () => {
  const bridge = await startBridge();
  const plugin = await runSidecar(bridge, "ticker", {
    capabilities: ["settings"],
    background_service: { method: "tick", interval_setting: "every", default_interval_ms: 2 ** 40 },
    script: `let answers = [];
      methods.script = (next) => void (answers = next);
      methods.tick = () => { const answer = answers.shift(); if (answer === "fail") throw Error("offline"); return answer ?? { changed: false }; };`,
  });
  const ticks = () => plugin.received("tick");
  await plugin.host("settings.replace", { every: "soon" });
  expect(await ticks()).toEqual([null]);
  await plugin.ui("settings.replace", { every: -1 });
  await expect.poll(ticks).toHaveLength(2);

  const signals = [];
  await new Promise((following) => {
    const onData = (batch) => following(signals.push(...batch));
    bridge.api.plugins.follow.subscribe({ id: "ticker", channel: "data-changed" }, { onData });
  });
  await plugin.call("script", ["fail", {}]);
  await plugin.ui("settings.replace", { every: 10 });
  await expect.poll(async () => (await ticks()).length).toBeGreaterThan(8);
  await expect.poll(() => signals).toHaveLength(1);
  expect(await plugin.log()).toContain("tick failed: plugin RPC error -32000: offline");
  expect(await plugin.row()).toMatchObject({ state: "running", error: null });
});
