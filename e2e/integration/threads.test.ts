import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { gate, said, texts } from "../support/agent.ts";
import { isRunning } from "../support/bridge.ts";
import { startBridge } from "../support/vitest.ts";

test("a thread is named, archived, restored and destroyed, and keeps its conversation", async () => {
  const bridge = await startBridge();
  const { threads } = bridge.api;
  const thread = await bridge.newThread(await bridge.addProject(), "Tidy the  docs\nand more");
  const threadId = thread.id;
  expect(thread).toMatchObject({ title: "Tidy the docs", baseBranch: "main", mode: "approval-required" });
  expect((await threads.rename.mutate({ threadId, title: " Docs " })).title).toBe("Docs");
  await expect(threads.rename.mutate({ threadId, title: " " })).rejects.toThrow("title");
  const { pid, cwd } = JSON.parse(await bridge.turn(thread, "session"));
  expect(cwd).toBe(thread.cwd);

  expect((await threads.archive.mutate({ threadId })).status).toBe("archived");
  expect(isRunning(pid)).toBe(false);
  await expect(bridge.send(thread, "hello")).rejects.toThrow('"Docs" is archived. Restore it first.');
  expect((await threads.destroy.mutate({ threadId })).status).toBe("destroyed");
  await threads.restore.mutate({ threadId });
  expect(await bridge.turn(thread, "history")).toBe("Tidy the  docs\nand more | session | history");
});

test("the same request twice makes one thread", async () => {
  const bridge = await startBridge();
  const [project, id] = [await bridge.addProject(), randomUUID()];
  const [thread] = await Promise.all([1, 2].map(() => bridge.newThread(project, "say once", { id })));
  await bridge.settled(thread);
  expect(await bridge.api.threads.list.query()).toHaveLength(1);
  expect(await texts(bridge, thread, "agent")).toEqual(["once"]);
});

test("ten threads work at once, each in its own worktree", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const { prompt, open } = gate(bridge);
  const threads = await Promise.all(Array.from({ length: 10 }, () => bridge.newThread(project, prompt)));
  await Promise.all(threads.map((thread) => said(bridge, thread, /Waiting/)));
  expect((await bridge.api.threads.list.query()).map(({ activity }) => activity)).toEqual(
    Array(10).fill("busy"),
  );
  expect(new Set(threads.map(({ cwd }) => cwd)).size).toBe(10);
  open();
  const answers = await Promise.all(threads.map((thread) => bridge.turn(thread, `say ${thread.id}`)));
  expect(answers).toEqual(threads.map(({ id }) => id));
});

test("restoring a thread does not send what was queued when it was archived", async () => {
  const bridge = await startBridge();
  const thread = await bridge.newThread(await bridge.addProject(), "wait");
  const threadId = thread.id;
  await said(bridge, thread, /Waiting/);
  await bridge.send(thread, "say later");
  await bridge.api.threads.archive.mutate({ threadId });
  expect((await bridge.api.threads.restore.mutate({ threadId })).activity).toBe("needs_attention");
  expect(await texts(bridge, thread, "user")).toEqual(["wait"]);
  await bridge.api.conversation.retry.mutate({ threadId });
  expect(await said(bridge, thread, /later/)).toBe("later");
});

test("a worktree that was deleted by hand is reported, and the advice brings it back", async () => {
  const bridge = await startBridge();
  const thread = await bridge.newThread(await bridge.addProject(), "say first");
  const threadId = thread.id;
  await bridge.settled(thread);
  await bridge.stop();
  rmSync(thread.cwd, { recursive: true });
  await bridge.start();
  expect(await bridge.turn(thread, "say second")).toMatch(/no longer exists. Archive and restore/);
  await bridge.api.threads.archive.mutate({ threadId });
  await bridge.api.threads.restore.mutate({ threadId });
  await bridge.api.conversation.retry.mutate({ threadId });
  expect(await said(bridge, thread, /second/)).toBe("second");
});
