import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addColleague, commit, history, stateOf } from "../support/repositories.ts";
import { addHook, configureGit, numbered, read, startReview, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

async function start(files, settings) {
  const bridge = await startBridge();
  configureGit(bridge);
  const started = await startReview(bridge, files, settings);
  const run = (command, ...args) => bridge.json("thread", command, started.thread.id, ...args);
  return { bridge, run, ...started, git: (...args) => bridge.git(started.thread.cwd, ...args) };
}

const edited = (...lines) =>
  lines.reduce((text, line) => text.replace(`line ${line}\n`, `edit ${line}\n`), numbered(40));

test("files and hunks are committed apart, and what else is staged stays staged", async () => {
  const { thread, review, landing, run, git } = await start({
    list: numbered(40),
    old: numbered(9),
    other: "o\n",
  });
  write(thread.cwd, { list: edited(2, 20, 39), "dir/a *": "a\n", "dir/b": "b\n", other: "staged\n" });
  git("add", "other");
  git("mv", "old", "new");
  await run("commit", "--message", "Files", "--path", "dir", "--path", "new");
  expect(git("show", "--name-status", "--format=")).toBe("A\tdir/a *\nA\tdir/b\nR100\told\tnew");
  await expect(run("commit", "--message", "None", "--path", "dir")).rejects.toThrow("dir is not among");

  const { version } = await review.file({ path: "list", uncommitted: true });
  await landing.commit({ message: "Hunks", parts: [{ path: "list", version, hunks: [0, 2] }] });
  expect([`${git("show", "HEAD:list")}\n`, read(thread.cwd, "list")]).toEqual([
    edited(2, 39),
    edited(2, 20, 39),
  ]);
  expect(git("status", "--short")).toBe(" M list\nM  other");
  await expect(
    landing.commit({ message: "Stale", parts: [{ path: "list", version, hunks: [1] }] }),
  ).rejects.toThrow("has changed since");

  const [last, first] = await run("commits");
  expect((await run("diff", "--commit", last.id)).files).toMatchObject([{ path: "list", additions: 2 }]);
  await expect(run("diff", "--commit", git("rev-parse", "main"))).rejects.toThrow(
    "not among this thread's commits",
  );
  await expect(landing.commit({ message: "Late", amend: first.id })).rejects.toThrow(
    "no longer the last commit",
  );
  await run("commit", "--amend", "--message", "All");
  expect([git("log", "--format=%s"), git("status", "--short")]).toEqual(["All\nFiles\nFirst", ""]);
  await expect(run("commit", "--message", "Empty")).rejects.toThrow("nothing to commit");
});

test("the base's own commit is never amended", async () => {
  const { run } = await start();
  await expect(run("commit", "--amend", "--message", "Mine now")).rejects.toThrow("the base's");
});

test("a discard keeps the file's permissions and line endings, and leaves nothing half staged", async () => {
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  const { bridge, thread, run, git } = await start({ list: crlf(numbered(40)), old: numbered(9) });
  const clean = stateOf(bridge, thread.cwd);
  git("mv", "old", "new");
  const renamed = stateOf(bridge, thread.cwd);
  await run("discard", "new");
  expect(stateOf(bridge, thread.cwd)).toEqual(clean);
  await run("undo");
  expect(stateOf(bridge, thread.cwd)).toEqual(renamed);

  await bridge.turn(thread, "shell chmod 600 list");
  write(thread.cwd, { list: crlf(edited(2, 20, 39)) });
  await run("discard", "list", "--hunk", "2");
  expect(read(thread.cwd, "list")).toBe(crlf(edited(2, 39)));
  await expect(run("discard", "list", "--hunk", "3")).rejects.toThrow("no hunk 3");
  await run("discard", "list");
  expect([read(thread.cwd, "list"), statSync(join(thread.cwd, "list")).mode & 0o777]).toEqual([
    crlf(numbered(40)),
    0o600,
  ]);
});

test("a commit says so when its hooks are nowhere to be found", async () => {
  const { bridge, thread, git } = await start();
  git("config", "core.hooksPath", ".husky/_");
  write(thread.cwd, { a: "a\n" });
  const { exitCode, stderr } = await bridge.cli(["thread", "commit", thread.id, "--message", "A"]);
  expect([exitCode, stderr]).toEqual([
    0,
    expect.stringContaining("No hook has run: core.hooksPath names .husky/_"),
  ]);
});

test.for([
  ["merge", ["Merge branch 'trestle/feature'", "Meanwhile", "First"]],
  ["squash", ["Feature", "Meanwhile", "First"]],
  ["rebase", ["Two", "One", "Meanwhile", "First"]],
])("work lands by %s, which the project remembers", async ([method, subjects]) => {
  const { bridge, project, thread, run } = await start(undefined, { title: "Feature" });
  commit(bridge, thread.cwd, { a: "1\n" }, "One");
  commit(bridge, thread.cwd, { a: "2\n" }, "Two");
  commit(bridge, project.path, { b: "b\n" }, "Meanwhile");
  expect(await run("merge", `--${method}`)).toMatchObject({ landed: true });
  expect([history(bridge, project.path), read(project.path, "a")]).toEqual([subjects, "2\n"]);
  expect(await bridge.json("project", "list")).toMatchObject([{ landBy: method }]);
  commit(bridge, thread.cwd, { a: "3\n" }, "Three");
  await run("merge");
  expect(history(bridge, project.path)).toEqual(["Three", ...subjects]);
});

test("a squash that a hook refuses, or that cannot land, leaves the commits as they were", async () => {
  const { bridge, project, thread, run } = await start();
  commit(bridge, thread.cwd, { a: "1\n" }, "One");
  commit(bridge, thread.cwd, { a: "2\n" }, "Two");
  const before = stateOf(bridge, thread.cwd);
  write(project.path, { a: "mine\n" });
  await expect(run("merge", "--squash")).rejects.toThrow("overwritten");
  addHook(project, "commit-msg", "echo bad message; exit 1");
  await expect(run("merge", "--squash")).rejects.toThrow("bad message");
  expect([stateOf(bridge, thread.cwd), history(bridge, project.path)]).toEqual([before, ["First"]]);
});

test("an update replaces no ignored file, and a rebase drops nothing that a merge commit holds", async () => {
  const { bridge, project, thread, run, git } = await start({ ".gitignore": ".env\n" });
  commit(bridge, thread.cwd, { a: "a\n" }, "A");
  commit(bridge, project.path, { b: "b\n" }, "B");
  await run("update");
  write(thread.cwd, { extra: "e\n" });
  await run("commit", "--amend", "--message", "Merge and more");
  const merged = git("rev-parse", "HEAD");
  await expect(run("merge", "--rebase")).rejects.toThrow("would drop changes");
  expect([git("rev-parse", "HEAD"), read(thread.cwd, "extra")]).toEqual([merged, "e\n"]);

  write(thread.cwd, { ".env": "secret" });
  commit(bridge, project.path, { ".env": "tracked" }, "Track it");
  for (const flags of [[], ["--rebase"]])
    await expect(run("update", ...flags)).rejects.toThrow("ignored files with tracked ones: .env");
  expect(read(thread.cwd, ".env")).toBe("secret");
});

test("a rebased branch is pushed only when asked, under a lease, and never over a colleague's commit", async () => {
  const { bridge, project, thread, landing, run } = await start();
  const { clone, remote, push } = addColleague(bridge, project);
  commit(bridge, thread.cwd, { a: "a\n" }, "A");
  await run("push");
  push({ b: "b\n" }, "B");
  await run("update", "--rebase");
  await expect(run("push")).rejects.toThrow(/replaces 1 commit on origin.*--force-with-lease/s);
  await run("push", "--force-with-lease");
  expect(history(bridge, remote, thread.branch)).toEqual(["A", "B", "First"]);

  await run("commit", "--amend", "--message", "Better");
  const { lease } = await landing.push();
  bridge.git(clone, "fetch");
  bridge.git(clone, "switch", thread.branch);
  push({ c: "c\n" }, "Colleague");
  bridge.git(thread.cwd, "fetch");
  expect(await landing.push({ lease })).toMatchObject({ ok: false, remedy: "pull" });
  await expect(run("push", "--force-with-lease")).rejects.toThrow("thread pull");
  await run("pull");
  await run("push");
  expect(bridge.git(remote, "show", `${thread.branch}:c`)).toBe("c");
});

test("a commit takes nothing that came after its list was shown", async () => {
  const { thread, review, landing, run, git } = await start();
  write(thread.cwd, { a: "a\n", b: "b\n" });
  const { version: shown } = await review.diff({ uncommitted: true });
  write(thread.cwd, { "secret.key": "k" });
  await expect(landing.commit({ message: "All", shown })).rejects.toThrow("changed since they were listed");
  await run("commit", "--message", "Two", "--path", "./a", "--path", join(thread.cwd, "b"));
  expect(git("status", "--short")).toBe("?? secret.key");
});

test("a merge commit that Trestle makes passes the user's hooks", async () => {
  const { bridge, project, thread, run, git } = await start();
  commit(bridge, thread.cwd, { a: "a\n" }, "A");
  git("config", "merge.ff", "false");
  addHook(project, "pre-merge-commit", "echo no merges today; exit 1");
  await expect(run("merge")).rejects.toThrow("no merges today");
  addHook(project, "pre-merge-commit", "exit 0");
  addHook(project, "commit-msg", 'echo Checked > "$1"');
  await run("merge");
  expect(history(bridge, project.path)).toEqual(["Checked", "First"]);
});
