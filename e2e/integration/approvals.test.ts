import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startBridge } from "../support/vitest.ts";

async function start(prompt, settings) {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const thread = await bridge.newThread(project, prompt, settings);
  const answer = (choice) => bridge.api.conversation.answer.mutate({ threadId: thread.id, choice });
  const lastTool = async () => (await bridge.items(thread)).findLast(({ type }) => type === "tool");
  /** Whether the prompt waits for approval. If it does, it is rejected. */
  const asks = async (text) => {
    await bridge.send(thread, text);
    if ((await bridge.settled(thread)).attention !== "approval") return false;
    await answer("reject");
    await bridge.settled(thread);
    return true;
  };
  await bridge.settled(thread);
  return { bridge, project, thread, answer, lastTool, asks };
}

test("an edit waits for approval, runs once, and lands in the worktree alone", async () => {
  const { bridge, project, thread, answer, lastTool } = await start("edit README.md");
  const readme = (folder) => readFileSync(join(folder, "README.md"), "utf8");
  expect(await lastTool()).toMatchObject({
    approval: { state: "pending" },
    call: { diffs: [{ additions: 1, hunks: [{ lines: [" Hello", "+edited"] }] }] },
  });
  expect(readme(thread.cwd)).toBe("Hello\n");
  await expect(answer({ optionId: "z" })).rejects.toThrow("does not offer");
  const answers = await Promise.allSettled([answer("approve"), answer("approve")]);
  expect(answers.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  await bridge.settled(thread);
  expect([readme(thread.cwd), readme(project.path)]).toEqual(["Hello\nedited\n", "Hello\n"]);
});

test.for([
  ["reject", "rejected", "idle", ({ answer }) => answer("reject")],
  [
    "stop",
    "cancelled",
    "idle",
    ({ bridge, thread }) => bridge.api.conversation.interrupt.mutate({ threadId: thread.id }),
  ],
  [
    "a killed bridge",
    "cancelled",
    "needs_attention",
    ({ bridge }) => bridge.cutPower().then(() => bridge.start()),
  ],
])("after %s, the request is %s and the tool has not run", async ([, state, activity, end]) => {
  const started = await start("edit new.txt");
  const { bridge, thread, lastTool } = started;
  await end(started);
  expect((await bridge.settled(thread)).activity).toBe(activity);
  expect((await lastTool()).approval.state).toBe(state);
  expect(existsSync(join(thread.cwd, "new.txt"))).toBe(false);
});

test("auto-accept-edits covers ordinary files in the thread's folder, and nothing else", async () => {
  const { bridge, thread, asks } = await start(undefined, { mode: "auto-accept-edits" });
  const outside = bridge.writeFolder("outside");
  symlinkSync(outside, join(thread.cwd, "out"));
  symlinkSync(join(outside, "absent.txt"), join(thread.cwd, "dangling"));
  expect(await asks("edit new.txt")).toBe(false);
  for (const text of ["run ls", "edit ../up.txt", "edit out/file.txt", "edit dangling", "edit .git"])
    expect(await asks(text), text).toBe(true);
});

test("full access asks nothing, unless plan is on", async () => {
  const { bridge, thread, asks, lastTool } = await start(undefined, { mode: "full-access" });
  expect(await asks("run ls")).toBe(false);
  expect((await lastTool()).call).toMatchObject({
    command: "ls",
    status: "completed",
    output: "\u001b[32mall good\u001b[0m",
  });
  await bridge.api.threads.configure.mutate({ threadId: thread.id, plan: true });
  expect(await asks("edit new.txt")).toBe(true);
});

test("the agent is told the mode, plan, model and effort", async () => {
  const { bridge, thread } = await start();
  for (const [change, expected] of [
    [{}, "default swift low"],
    [{ mode: "auto-accept-edits", model: "deep" }, "default deep low"],
    [{ mode: "full-access", effort: "high" }, "yolo deep high"],
    [{ plan: true }, "plan deep high"],
    [{ plan: false, mode: "approval-required" }, "default deep high"],
  ]) {
    await bridge.api.threads.configure.mutate({ threadId: thread.id, ...change });
    expect(await bridge.turn(thread, "settings")).toBe(expected);
  }
});
