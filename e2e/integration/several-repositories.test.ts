import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { becomes } from "../support/checks.ts";
import { addHook, configureGit, forThread, read, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

const NAMES = ["api", "libs/café", "web"];
const EDIT = "shell echo edited >> api/a.txt; echo new > web/new.txt; echo secret > web/.env";

async function start(recipe) {
  const bridge = await startBridge();
  configureGit(bridge);
  for (const name of NAMES)
    bridge.makeRepository(`shop/${name}`, { "a.txt": `${name}\n`, ".gitignore": ".env\n" });
  const path = bridge.writeFolder("shop", recipe && { "trestle.json": JSON.stringify(recipe) });
  bridge.git(join(path, "web"), "branch", "--move", "trunk");
  const add = (...names) => bridge.json("project", "add", path, ...names.flatMap((name) => ["--repo", name]));
  const project = await add(...NAMES);
  const each = (folder, ...args) => NAMES.map((name) => bridge.git(join(folder, name), ...args));
  const changed = async ({ id }, ...flags) =>
    (await bridge.json("thread", "diff", id, ...flags)).files.map(({ path }) => path);
  return { bridge, project, path, add, each, changed };
}

test("a thread has a worktree of each under one name, and changes, search and undo span them", async () => {
  const { bridge, project, path, add, each, changed } = await start();
  expect(project.repositories).toEqual(NAMES);
  for (const wrong of ["libs", "../shop/nowhere", ".."]) await expect(add("api", wrong)).rejects.toThrow();
  bridge.git(join(path, "web"), "branch", "trestle/work");
  const thread = await bridge.newThread(project, undefined, { title: "Work" });
  expect(each(thread.cwd, "branch", "--show-current")).toEqual(Array(3).fill("trestle/work-2"));

  await bridge.turn(thread, EDIT);
  expect(await changed(thread)).toEqual(["api/a.txt", "web/new.txt"]);
  expect(await changed(thread, "--turn", "1")).toEqual(["api/a.txt", "web/new.txt"]);
  expect(await bridge.json("thread", "show", thread.id)).toMatchObject({ additions: 2, changedFiles: 2 });
  const grep = async (...flags) =>
    (await bridge.json("thread", "grep", thread.id, "e", ...flags)).map(({ path }) => path);
  expect(await grep("--path", "*.txt")).toEqual(["api/a.txt", "web/a.txt", "web/new.txt"]);
  expect(await grep("--path", "web", "--path", "!web/a.txt")).toEqual(["web/.gitignore", "web/new.txt"]);

  write(thread.cwd, { "web/new.txt": "later\n" });
  await expect(bridge.json("thread", "undo", thread.id)).rejects.toThrow("web/new.txt");
  expect(read(thread.cwd, "api/a.txt")).toBe("api\nedited\n");
  write(thread.cwd, { "web/new.txt": "new\n" });
  await bridge.json("thread", "undo", thread.id);
  expect(await changed(thread)).toEqual([]);
  await bridge.json("thread", "redo", thread.id);
  await bridge.json("thread", "discard", thread.id, "api/a.txt");
  expect(await changed(thread)).toEqual(["web/new.txt"]);

  const guest = bridge.connect((await bridge.api.access.createToken.mutate({ role: "guest" })).token);
  const files = forThread(guest.files, thread);
  expect((await files.read({ path: "libs/café/a.txt" })).text).toBe("libs/café\n");
  await expect(files.read({ path: "web/.env" })).rejects.toThrow();
});

test("commit, push and merge go by repository, and skip those with no change", async () => {
  const { bridge, project, path, each } = await start();
  const remotes = bridge.writeFolder("remotes");
  for (const name of NAMES) {
    bridge.git(path, "clone", "--quiet", "--bare", name, join(remotes, name));
    bridge.git(join(path, name), "remote", "add", "origin", join(remotes, name));
    bridge.git(join(path, name), "fetch", "--quiet");
  }
  const thread = await bridge.settled(await bridge.newThread(project, EDIT, { title: "Work" }));
  const run = (name, ...flags) => bridge.json("thread", name, thread.id, ...flags);
  await run("commit", "--message", "Only the API", "--repo", "api");
  await run("commit", "--message", "The rest");
  expect(each(thread.cwd, "log", "-1", "--format=%s")).toEqual(["Only the API", "First", "The rest"]);
  await expect(run("commit", "--message", "Nothing")).rejects.toThrow("No repository");
  await expect(run("commits")).rejects.toThrow("several: api");
  await run("push");
  expect(each(remotes, "branch", "--list", "trestle/*").map(Boolean)).toEqual([true, false, true]);

  expect(await run("merge", "--repo", "web")).toMatchObject({ landed: false });
  expect(await run("merge")).toMatchObject({ landed: true });
  expect(each(path, "log", "-1", "--format=%s")).toEqual(["Only the API", "First", "The rest"]);
  await expect(bridge.json("land", "add", thread.id)).rejects.toThrow("several repositories");
});

test("a start, a destroy and a restore are whole or not at all", async () => {
  const { bridge, project, path, each, changed } = await start();
  const worktrees = () => each(path, "worktree", "list").map((list) => list.split("\n").length);
  addHook({ path: join(path, "web") }, "reference-transaction", '[ "$1" != prepared ]');
  await expect(bridge.newThread(project)).rejects.toThrow();
  await expect.poll(worktrees).toEqual([1, 1, 1]);
  await expect.poll(() => each(path, "branch", "--list", "trestle/*")).toEqual(["", "", ""]);
  addHook({ path: join(path, "web") }, "reference-transaction", "true");

  const thread = await bridge.settled(await bridge.newThread(project, EDIT));
  write(thread.cwd, { "notes.md": "Beside the repositories\n" });
  bridge.git(thread.cwd, "init", "--quiet", "web/nested");
  bridge.git(join(thread.cwd, "web/nested"), "commit", "--allow-empty", "--message", "Only here");
  await expect(bridge.json("thread", "destroy", thread.id)).rejects.toThrow("nested");
  expect(worktrees()).toEqual([2, 2, 2]);
  renameSync(join(thread.cwd, "web/nested"), join(bridge.folder, "nested"));
  await bridge.json("thread", "destroy", thread.id);
  expect([worktrees(), readdirSync(thread.cwd)]).toEqual([[1, 1, 1], ["notes.md"]]);

  renameSync(join(path, "web"), join(path, "away"));
  await expect(bridge.json("thread", "restore", thread.id)).rejects.toThrow();
  renameSync(join(path, "away"), join(path, "web"));
  expect(worktrees()).toEqual([1, 1, 1]);
  await bridge.json("thread", "restore", thread.id);
  expect(await changed(thread)).toEqual(["api/a.txt", "web/new.txt"]);
  expect([read(thread.cwd, "web/.env"), read(thread.cwd, "notes.md")]).toEqual([
    "secret\n",
    "Beside the repositories\n",
  ]);

  renameSync(path, `${path}-moved`);
  await bridge.json("project", "move", project.id, `${path}-moved`);
  expect(await changed(thread)).toEqual(["api/a.txt", "web/new.txt"]);
});

test("the folder's own trestle.json copies into each, and checks them together", async () => {
  const { bridge, project, path } = await start({
    copy: [".env"],
    check: "test -e web/new.txt -a -e api/.env",
  });
  write(path, { "api/.env": "key" });
  const thread = await bridge.newThread(project);
  expect(readdirSync(thread.cwd)).toEqual(["api", "libs", "web"]);
  await expect(bridge.json("thread", "check", thread.id, "--allow")).rejects.toThrow("exited with 1");
  await bridge.turn(thread, EDIT);
  expect(await becomes(bridge, thread, ({ check }) => check === "passed")).toMatchObject({ changedFiles: 2 });
});
