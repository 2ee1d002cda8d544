import { randomBytes } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { gate, said } from "../support/agent.ts";
import { commit, stateOf } from "../support/repositories.ts";
import { configureGit, read, startReview, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

async function start(files) {
  const bridge = await startBridge();
  configureGit(bridge);
  const started = await startReview(bridge, {
    ".gitignore": "node_modules/\ndist/\ndata/\n.env\n",
    ...files,
  });
  const run = (command, ...args) => bridge.json("thread", command, started.thread.id, ...args);
  return { bridge, run, ...started, shelf: join(started.thread.cwd, "../.shelved", started.thread.id) };
}

test("destroy leaves out only large build folders, names them first, and puts no ignored file in the repository", async () => {
  const { bridge, project, thread, run } = await start();
  const large = Buffer.alloc(21 * 2 ** 20, 1);
  write(thread.cwd, { "dist/small.js": "s", "data/set.bin": large, ".env": "THE-SECRET" }, { mode: 0o600 });
  await bridge.turn(thread, "shell mkdir empty; echo a > a");
  const kept = stateOf(bridge, thread.cwd);
  write(thread.cwd, { "node_modules/big.js": large });
  const { stderr } = await bridge.cli(["thread", "destroy", thread.id]);
  expect(stderr).toMatch(
    /Ignored files \(saved\):\n {2}\.env\n {2}data\/\n {2}dist\/\n.*left out\):\n {2}node_modules\/$/,
  );
  expect(bridge.git(project.path, "cat-file", "--batch-all-objects", "--batch")).not.toContain("THE-SECRET");
  expect(bridge.git(project.path, "show", `refs/trestle/saved/${thread.id}:a`)).toBe("a");
  await run("restore");
  expect(stateOf(bridge, thread.cwd)).toEqual(kept);
});

test("freeing gives the disk back, keeps the branch, and is reversed by restore", async () => {
  const { bridge, project, thread, run } = await start({ "asset.bin": randomBytes(3_000_000) });
  commit(bridge, thread.cwd, { a: "a\n" }, "A");
  const use = async () => (await bridge.json("thread", "disk"))[0];
  expect(await use()).toMatchObject({ spare: null, bytes: expect.toSatisfy((bytes) => bytes > 3_000_000) });
  const { prompt, open } = gate(bridge);
  await bridge.send(thread, prompt);
  await said(bridge, thread, /Waiting/);
  await expect(run("free")).rejects.toThrow("is at work");
  open();
  await bridge.settled(thread);
  await run("merge");
  expect(await use()).toMatchObject({ spare: "landed" });

  const before = stateOf(bridge, thread.cwd);
  expect(await run("free")).toMatchObject({ status: "archived", freed: true, landed: true });
  expect((await use()).bytes).toBeLessThan(200_000);
  bridge.git(project.path, "switch", thread.branch);
  commit(bridge, project.path, { b: "b\n" }, "The user's");
  expect(await run("restore")).toMatchObject({
    status: "active",
    freed: false,
    branch: `${thread.branch}-2`,
  });
  expect(stateOf(bridge, thread.cwd)).toEqual({ ...before, status: expect.stringContaining("clean") });
});

test("a worktree comes back whichever step of its removal the bridge died in", async () => {
  const { bridge, thread, run, shelf } = await start();
  write(thread.cwd, { ".env": "secret", draft: "d\n" });
  const before = stateOf(bridge, thread.cwd);
  await run("destroy");
  // As a restore that was cut off leaves a file.
  write(join(shelf, "files"), { draft: "" });
  await run("restore");
  expect(stateOf(bridge, thread.cwd)).toEqual(before);

  await run("destroy");
  await bridge.stop();
  const database = new Sqlite(join(bridge.home, "trestle.db"));
  database.exec("UPDATE threads SET status = 'archived'").close();
  await bridge.start();
  await run("restore");
  expect([stateOf(bridge, thread.cwd), existsSync(shelf)]).toEqual([before, false]);
});

test("work that is saved in its ref alone is restored from that", async () => {
  const { bridge, thread, run, shelf } = await start();
  commit(bridge, thread.cwd, { a: "a\n" }, "A");
  write(thread.cwd, { a: "staged\n" });
  bridge.git(thread.cwd, "add", "a");
  write(thread.cwd, { a: "edited\r\n", draft: "d\n" });
  const before = stateOf(bridge, thread.cwd);
  await run("destroy");
  rmSync(shelf, { recursive: true });
  await run("restore");
  expect([stateOf(bridge, thread.cwd), read(thread.cwd, "a")]).toEqual([before, "edited\r\n"]);
});

test("a locked worktree is not removed", async () => {
  const { bridge, thread, run } = await start();
  bridge.git(thread.cwd, "worktree", "lock", thread.cwd);
  await expect(run("destroy")).rejects.toThrow("git worktree unlock");
  expect(await run("restore")).toMatchObject({ status: "active" });
});
