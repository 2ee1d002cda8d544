import { expect, test } from "vitest";
import { gate, said } from "../support/agent.ts";
import { addBareRemote, configureGit, startReview } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

/** As it is stored, without the fresh look at git that "thread show" takes. */
const stored = (bridge, { id }) => expect.poll(() => bridge.api.threads.get.query({ threadId: id }));

test("a thread has its turn's start while it works, and its line counts afterwards", async () => {
  const bridge = await startBridge();
  const { thread, review } = await startReview(bridge);
  const { prompt, open } = gate(bridge);
  const sentAt = Date.now();
  await bridge.send(thread, prompt);
  await said(bridge, thread, /^Waiting/);
  expect((await bridge.json("thread", "show", thread.id)).turn.startedAt).toBeGreaterThanOrEqual(sentAt);
  open();
  await bridge.turn(thread, "shell echo Bye > README.md; seq 3 > new");
  await stored(bridge, thread).toMatchObject({ changedFiles: 2, additions: 4, deletions: 1 });
  await review.undo();
  await stored(bridge, thread).toMatchObject({ changedFiles: 0, additions: 0, deletions: 0 });
  await review.redo();
  await stored(bridge, thread).toMatchObject({ changedFiles: 2 });
  const [{ path, version }] = (await review.diff()).files;
  await review.discard({ path, version });
  await stored(bridge, thread).toMatchObject({ changedFiles: 1 });
});

test("a pin and a snooze outlast a restart, and news ends a snooze", async () => {
  const bridge = await startBridge();
  const { thread } = await startReview(bridge);
  const run = (command, ...flags) => bridge.json("thread", command, thread.id, ...flags);
  await run("pin");
  const { snoozedUntil } = await run("snooze", "--for", "2h");
  expect((snoozedUntil - Date.now()) / 3_600_000).toBeCloseTo(2, 1);
  await bridge.stop();
  await bridge.start();
  expect(await run("show")).toMatchObject({ pinned: true, snoozedUntil });
  expect((await bridge.cli(["thread", "list"])).stdout).toContain("idle, pinned, snoozed");
  expect(await run("wake")).toMatchObject({ pinned: true, snoozedUntil: null });

  for (const prompt of ["say done", "run make"]) {
    await run("snooze", "--for", "3d");
    await bridge.turn(thread, prompt);
    await stored(bridge, thread).toMatchObject({ snoozedUntil: null });
  }
  expect(await run("unpin")).toMatchObject({ pinned: false });
});

test("a branch follows its thread's title until it is pushed", async () => {
  const bridge = await startBridge();
  configureGit(bridge);
  const { project, thread, landing } = await startReview(bridge);
  addBareRemote(bridge, project);
  await bridge.turn(thread, "showcase");
  await stored(bridge, thread).toMatchObject({ branch: "trestle/named-by-the-agent" });

  bridge.git(project.path, "branch", "trestle/plums");
  await bridge.json("thread", "rename", thread.id, "Plums");
  await stored(bridge, thread).toMatchObject({ branch: "trestle/plums-2" });
  expect(bridge.git(thread.cwd, "branch", "--show-current")).toBe("trestle/plums-2");

  await bridge.turn(thread, "shell echo a > a; git add a; git commit -qm A");
  await landing.push();
  await bridge.json("thread", "rename", thread.id, "Pears");
  expect(await bridge.json("thread", "show", thread.id)).toMatchObject({ branch: "trestle/plums-2" });
});

test("a branch keeps a name that the user gave it, and a thread that builds on another follows its new name", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const asked = await bridge.newThread(project, undefined, { branch: "mine" });
  const moved = await bridge.newThread(project);
  bridge.git(moved.cwd, "branch", "--move", "by-hand");
  const below = await bridge.newThread(project);
  const above = await bridge.newThread(project, undefined, { baseBranch: below.branch });
  const branches = [];
  for (const { id } of [asked, moved, below]) {
    await bridge.json("thread", "rename", id, "Plums");
    branches.push((await bridge.json("thread", "show", id)).branch);
  }
  expect(branches).toEqual(["mine", "by-hand", "trestle/plums"]);
  await bridge.newThread(project, undefined, { branch: below.branch });
  expect(await bridge.json("thread", "show", above.id)).toMatchObject({ base: "trestle/plums" });
});

test("prompts are saved, listed and removed, and earlier messages are recalled", async () => {
  const bridge = await startBridge();
  await bridge.json("prompt", "add", "tidy", "Tidy up");
  await bridge.cli(["prompt", "add", "check", "-"], { input: "\ufeffRun the tests.\r\nFix them.\r\n" });
  for (const [args, problem] of [
    [["add", "tidy", "Other"], "saved as /tidy already"],
    [["add", "two words", "Text"], "A name has up to 40"],
    [["add", "empty", " "], "The prompt is empty"],
    [["remove", "unknown"], "No prompt is saved as /unknown"],
  ])
    expect(await bridge.cli(["prompt", ...args])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(problem),
    });
  expect((await bridge.cli(["prompt", "list"])).stdout.split("\n")).toHaveLength(3);
  await bridge.json("prompt", "remove", "tidy");
  expect(await bridge.json("prompt", "list")).toEqual([{ name: "check", text: "Run the tests.\nFix them." }]);

  const { thread } = await startReview(bridge);
  for (const text of ["say a", "say b", "say a", "say c"]) await bridge.turn(thread, text);
  expect(await bridge.api.prompts.recent.query({ threadId: thread.id })).toEqual(["say c", "say a", "say b"]);
  expect(await bridge.api.prompts.recent.query({})).toEqual(["say a"]);
});
