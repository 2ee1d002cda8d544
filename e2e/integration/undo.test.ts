import { existsSync, readdirSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test, vi } from "vitest";
import { gate, said } from "../support/agent.ts";
import { commit, stateOf } from "../support/repositories.ts";
import { configureGit, forThread, numbered, read, startReview, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

const replace = (from, to) => `sed 's/^${from}$/${to}/' list > next && mv next list`;

test("undo keeps later edits, refuses a clash by name, and can be taken back", async () => {
  const bridge = await startBridge();
  const { thread, review } = await startReview(bridge, { list: numbered(30), gone: "g\n" });
  await bridge.turn(thread, `shell ${replace("line 2", "two")}; rm gone; echo n > new`);
  await bridge.turn(thread, `shell ${replace("line 29", "last")}`);
  await bridge.turn(thread, "say nothing changed");
  write(thread.cwd, { mine: "m\n", new: "edited\n" });
  const gitState = () =>
    ["rev-parse HEAD", "ls-files -s", "stash list"].map((line) => bridge.git(thread.cwd, ...line.split(" ")));
  const before = gitState();
  const both = read(thread.cwd, "list");

  const refused = await bridge.cli(["thread", "undo", thread.id, "--turn", "1"]);
  expect(refused).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("clash with this undo in new."),
  });
  expect(read(thread.cwd, "list")).toBe(both);

  write(thread.cwd, { new: "n\n" });
  await review.undo({ turn: 1 });
  expect(read(thread.cwd, "list")).toBe(numbered(30).replace("line 29", "last"));
  expect([read(thread.cwd, "gone"), read(thread.cwd, "mine"), existsSync(join(thread.cwd, "new"))]).toEqual([
    "g\n",
    "m\n",
    false,
  ]);
  expect(await bridge.json("thread", "undo", thread.id)).toMatchObject({ id: thread.id });
  expect(read(thread.cwd, "list")).toBe(numbered(30));
  await expect(review.undo()).rejects.toThrow("no turn left");

  await bridge.json("thread", "redo", thread.id);
  await review.redo();
  expect([read(thread.cwd, "list"), read(thread.cwd, "new")]).toEqual([both, "n\n"]);
  expect(
    (await bridge.json("thread", "turns", thread.id)).map((turn) => [turn.fileCount, turn.undone]),
  ).toEqual([
    [0, false],
    [1, false],
    [3, false],
  ]);
  expect(gitState()).toEqual(before);
});

test("an undo, a redo and a discard leave no gap among the turns' numbers", async () => {
  const bridge = await startBridge();
  const { thread, review } = await startReview(bridge);
  await bridge.turn(thread, "shell echo one > one");
  await review.undo();
  await review.redo();
  const discard = await review.discard({ path: "one" });
  await bridge.turn(thread, "shell echo two > two");
  expect(await bridge.json("thread", "turns", thread.id)).toMatchObject([
    { kind: "turn", number: 2 },
    { kind: "discard", number: discard },
    { kind: "turn", number: 1 },
  ]);
  await bridge.json("thread", "undo", thread.id, "--turn", `${discard}`);
  expect([read(thread.cwd, "one"), read(thread.cwd, "two")]).toEqual(["one\n", "two\n"]);
});

test("files come back byte for byte, also after git has collected its garbage", async () => {
  const bridge = await startBridge();
  configureGit(bridge, "[core]\nautocrlf = input");
  const { thread, review } = await startReview(bridge, { ".gitattributes": "* text=auto eol=lf\n" });
  write(thread.cwd, { "mixed.txt": "\uFEFFa\r\nb\nc", "run.sh": "#!/bin/sh\n" }, { mode: 0o755 });
  await bridge.turn(thread, "shell ln -s run.sh link");
  await review.diff();
  await bridge.turn(thread, "shell echo z > mixed.txt; chmod -x run.sh; rm link");
  bridge.git(thread.cwd, "gc", "--quiet", "--prune=now");
  await review.undo();
  expect(read(thread.cwd, "mixed.txt")).toBe("\uFEFFa\r\nb\nc");
  expect(statSync(join(thread.cwd, "run.sh")).mode & 0o100).toBe(0o100);
  expect(readlinkSync(join(thread.cwd, "link"))).toBe("run.sh");
  expect((await review.diff()).fileCount).toBe(3);
});

test("undo leaves alone what was only ignored, unignored or too large", async () => {
  const bridge = await startBridge();
  const { thread, review } = await startReview(bridge, { ".gitignore": ".env\n" });
  write(thread.cwd, { ".env": "secret", notes: "old" });
  await bridge.turn(thread, "shell echo notes > .gitignore; dd if=/dev/zero of=big bs=1048576 count=21 2>&1");
  write(thread.cwd, { notes: "newer" });
  await review.undo();
  expect([".gitignore", ".env", "notes"].map((path) => read(thread.cwd, path))).toEqual([
    ".env\n",
    "secret",
    "newer",
  ]);
  expect((await bridge.items(thread)).at(-1).text).toMatch(/Left alone.*: big\.$/);
});

test("in a shared folder, undo takes only what that thread's agent reported", async () => {
  const bridge = await startBridge();
  const { project, thread, review } = await startReview(bridge, undefined, { worktree: false });
  const other = await bridge.newThread(project, undefined, { worktree: false, mode: "full-access" });
  await bridge.send(thread, "edit ours.txt");
  await bridge.settled(thread);
  await expect(review.undo()).rejects.toThrow("still at work");
  await bridge.turn(other, "edit theirs.txt");
  write(project.path, { "users.txt": "u\n" });
  await bridge.api.conversation.answer.mutate({ threadId: thread.id, choice: "approve" });
  await bridge.settled(thread);

  await expect(review.undo()).rejects.toThrow("another thread's: theirs.txt, users.txt.");
  await review.undo({ unclaimed: "keep" });
  expect((await review.diff()).files.map(({ path }) => path)).toEqual(["theirs.txt", "users.txt"]);
  await forThread(bridge.api.review, other).undo();
  expect((await review.diff()).files.map(({ path }) => path)).toEqual(["users.txt"]);
});

test("a turn that the bridge died in can be undone", async () => {
  const bridge = await startBridge();
  const { thread } = await startReview(bridge);
  await bridge.send(thread, gate(bridge).prompt);
  await said(bridge, thread, /Waiting/);
  write(thread.cwd, { half: "done" });
  await bridge.cutPower();
  await bridge.start();
  await forThread(bridge.api.review, thread).undo();
  expect(existsSync(join(thread.cwd, "half"))).toBe(false);
});

test("a destroyed thread's work is kept for 30 days, and an archived one has a size", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const threads = [];
  for (const title of ["old", "recent"]) {
    const thread = await bridge.settled(await bridge.newThread(project, "shell seq 50000 > work", { title }));
    expect((await bridge.api.threads.diskUse.query({ threadId: thread.id })).bytes).toBeGreaterThan(0);
    bridge.writeFolder(`../home/attachments/${thread.id}`, { "shot.png": "bytes" });
    threads.push(await bridge.api.threads.destroy.mutate({ threadId: thread.id }));
  }
  const [old, recent] = threads;
  await bridge.stop();
  const database = new Sqlite(join(bridge.home, "trestle.db"));
  database.exec("UPDATE threads SET updated_at = updated_at - 86400000 * iif(title = 'old', 31, 29)").close();
  await bridge.start();

  await vi.waitFor(
    () => expect(bridge.git(project.path, "for-each-ref", "refs/trestle")).not.toContain(old.id),
    20_000,
  );
  expect(readdirSync(join(bridge.home, "attachments"))).toEqual([recent.id]);
  const shelves = join(recent.cwd, "../.shelved");
  await expect
    .poll(() => [shelves, join(bridge.home, "vaults")].map((each) => readdirSync(each)))
    .toEqual([[recent.id], [recent.id]]);
  await expect(bridge.api.threads.restore.mutate({ threadId: old.id })).rejects.toThrow("only 30 days");
  await bridge.api.threads.restore.mutate({ threadId: recent.id });
  await forThread(bridge.api.review, recent).undo();
  expect(existsSync(join(recent.cwd, "work"))).toBe(false);
});

test("undo moves a renamed folder back, with what is ignored in it and whatever its times say", async () => {
  const bridge = await startBridge();
  const { thread, review } = await startReview(bridge, {
    ".gitignore": "node_modules/\n.env\n",
    "old/a": "a\n",
  });
  write(thread.cwd, { "old/node_modules/lib.js": "l\n", "old/.env": Buffer.alloc(2_000_000) });
  const before = stateOf(bridge, thread.cwd);
  await bridge.turn(thread, "shell mv old new; echo b > new/b; touch -t 200101010000 new/a new/b");
  await review.undo();
  expect(stateOf(bridge, thread.cwd)).toEqual(before);
});

test("in the checkout, undo asks before it takes a file that the user has edited too", async () => {
  const bridge = await startBridge();
  const { project, thread, review } = await startReview(bridge, undefined, { worktree: false });
  await bridge.send(thread, "edit README.md");
  await bridge.settled(thread);
  write(project.path, { "README.md": "Mine\nHello\n" });
  await bridge.api.conversation.answer.mutate({ threadId: thread.id, choice: "approve" });
  await bridge.settled(thread);
  await expect(review.undo()).rejects.toThrow("yours or another thread's: README.md.");
  expect(read(project.path, "README.md")).toBe("Mine\nHello\nedited\n");
});

test("a large file is undone from the home folder, and adds nothing to the repository", async () => {
  const bridge = await startBridge();
  const { project, thread, review } = await startReview(bridge);
  const states = [];
  for (let turn = 0; turn < 2; turn++) {
    await bridge.turn(thread, "shell head -c 5000000 /dev/urandom > model.bin");
    states.push(stateOf(bridge, thread.cwd));
    await review.diff();
  }
  expect(Number(/^size: (\d+)/m.exec(bridge.git(project.path, "count-objects", "-v"))[1])).toBeLessThan(500);
  await review.undo();
  expect(stateOf(bridge, thread.cwd)).toEqual(states[0]);
});

test("an undo that the user's own git is in the way of changes nothing", async () => {
  const bridge = await startBridge();
  const { thread, review } = await startReview(bridge);
  await bridge.turn(thread, "shell echo a > a; git add a");
  const before = stateOf(bridge, thread.cwd);
  const lock = bridge.git(thread.cwd, "rev-parse", "--git-path", "index.lock");
  writeFileSync(lock, "");
  await expect(review.undo()).rejects.toThrow(/Nothing was changed.*index\.lock/s);
  rmSync(lock);
  expect(stateOf(bridge, thread.cwd)).toEqual(before);
  await review.undo();
  expect(bridge.git(thread.cwd, "status", "--short")).toBe("");
});

test("undo asks before it takes back what a turn merged in from the base", async () => {
  const bridge = await startBridge();
  configureGit(bridge);
  const { project, thread, review } = await startReview(bridge);
  commit(bridge, project.path, { theirs: "t\n" }, "Theirs");
  await bridge.turn(thread, "shell git merge main; echo o > ours");
  await expect(review.undo()).rejects.toThrow("the base's, yours or another thread's: theirs.");
  await review.undo({ unclaimed: "keep" });
  expect(bridge.git(thread.cwd, "status", "--short")).toBe("");
});
