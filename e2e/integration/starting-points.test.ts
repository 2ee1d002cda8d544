import { existsSync, renameSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { texts } from "../support/agent.ts";
import { addColleague, commit, history, stateOf } from "../support/repositories.ts";
import { addHook, configureGit, forThread, read, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

async function start(config) {
  const bridge = await startBridge(config);
  configureGit(bridge);
  const project = await bridge.addProject();
  const newThread = (...flags) =>
    bridge.json("thread", "new", "--project", project.id, "--provider", "test", ...flags);
  return { bridge, project, newThread };
}

test("a thread starts from the remote's newer base, and says so when it cannot", async () => {
  const { bridge, project, newThread } = await start({ deadlines: { git_fetch: 3000 } });
  addColleague(bridge, project).push({ theirs: "t\n" }, "Theirs");
  const fresh = await newThread();
  expect([read(fresh.cwd, "theirs"), history(bridge, project.path)]).toEqual(["t\n", ["First"]]);
  expect(await bridge.json("thread", "show", fresh.id)).toMatchObject({ additions: 0, landed: false });

  const silent = createServer(() => {}).listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await new Promise((resolve) => silent.once("listening", resolve));
  for (const [url, detail] of [
    [join(bridge.folder, "nowhere"), /not appear to be a git repository/],
    [`git://127.0.0.1:${silent.address().port}/app`, /did not answer within 3 seconds/],
  ]) {
    bridge.git(project.path, "remote", "set-url", "origin", url);
    expect(await bridge.items(await newThread())).toMatchObject([
      {
        level: "warning",
        text: expect.stringContaining("main could not be fetched"),
        detail: expect.stringMatching(detail),
      },
    ]);
  }
});

test("a base that has diverged from its remote is named as such, and can be joined and pushed", async () => {
  const { bridge, project, newThread } = await start();
  const { remote, push } = addColleague(bridge, project);
  push({ theirs: "t\n" }, "Theirs");
  commit(bridge, project.path, { mine: "m\n" }, "Mine");
  const thread = await newThread();
  const run = (command, ...args) => bridge.cli(["thread", command, thread.id, ...args]);
  expect(await texts(bridge, thread, "notice")).toEqual([
    expect.stringContaining("main and origin/main have diverged"),
  ]);
  commit(bridge, thread.cwd, { work: "w\n" }, "Work");
  for (const refused of [
    await run("push", "--base"),
    await run("merge", "--squash"),
    await run("update", "--rebase"),
  ])
    expect(refused).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(`thread join-base ${thread.id}`),
    });
  for (const step of [["join-base"], ["merge", "--squash"], ["push", "--base"]])
    expect(await run(...step)).toMatchObject({ exitCode: 0 });
  expect(history(bridge, remote)).toEqual(["Work", "Merge origin/main into main", "Mine", "First"]);
});

test("a thread goes on with a branch that exists, and never deletes it", async () => {
  const { bridge, project, newThread } = await start();
  const { clone, remote } = addColleague(bridge, project);
  bridge.git(clone, "switch", "--create", "feature");
  commit(bridge, clone, { feature: "f\n" }, "Feature");
  bridge.git(clone, "push", "origin", "feature");
  bridge.git(project.path, "fetch");
  const thread = await newThread("--from-branch", "origin/feature");
  expect(await bridge.json("thread", "show", thread.id)).toMatchObject({
    branch: "feature",
    base: "main",
    additions: 1,
  });
  commit(bridge, thread.cwd, { more: "m\n" }, "More");
  await bridge.json("thread", "push", thread.id);
  expect(history(bridge, remote, "feature")[0]).toBe("More");

  const second = await newThread("--from-branch", "feature");
  expect([second.branch, read(second.cwd, "more")]).toEqual(["feature-2", "m\n"]);
  bridge.git(project.path, "branch", "mine");
  await bridge.json("thread", "destroy", (await newThread("--from-branch", "mine")).id);
  expect(bridge.git(project.path, "branch", "--list", "mine")).toContain("mine");
  await expect(newThread("--from-branch", "missing")).rejects.toThrow('no branch "missing"');
});

test("a thread that builds on another lands after it, with only its own commits", async () => {
  const { bridge, project, newThread } = await start();
  const first = await newThread("--title", "Lower");
  commit(bridge, first.cwd, { lower: "1\n" }, "One");
  commit(bridge, first.cwd, { lower: "2\n" }, "Two");
  write(first.cwd, { draft: "d\n" });
  const second = await newThread("--from-thread", first.id);
  expect(await texts(bridge, second, "notice")).toEqual([
    expect.stringContaining('"Lower" has uncommitted changes'),
  ]);
  commit(bridge, second.cwd, { upper: "u\n" }, "Upper");
  await bridge.json("thread", "commit", first.id, "--message", "Three");
  await bridge.json("thread", "merge", first.id, "--squash");

  expect(await bridge.json("thread", "show", second.id)).toMatchObject({ base: "main", additions: 1 });
  expect((await bridge.cli(["thread", "update", second.id])).stderr).toContain("--rebase");
  await bridge.json("thread", "update", second.id, "--rebase");
  await bridge.json("thread", "merge", second.id);
  expect(history(bridge, project.path)).toEqual(["Upper", "Lower", "First"]);
});

test("the user's post-checkout hook runs in a new worktree, and its failure costs no thread", async () => {
  const { bridge, project, newThread } = await start();
  addHook(project, "post-checkout", "touch hooked; echo no luck; exit 1");
  const thread = await newThread();
  expect(existsSync(join(thread.cwd, "hooked"))).toBe(true);
  expect(await bridge.items(thread)).toMatchObject([{ level: "warning", detail: "no luck" }]);
});

test("a project that was moved says so, and is followed with its worktrees and saved work", async () => {
  const { bridge, project, newThread } = await start();
  const [thread, freed, inPlace] = [await newThread(), await newThread(), await newThread("--no-worktree")];
  await bridge.turn(thread, "shell echo work > work");
  write(freed.cwd, { kept: "k\n" });
  const before = stateOf(bridge, freed.cwd);
  await bridge.json("thread", "free", freed.id);
  const moved = join(bridge.userHome, "moved");
  renameSync(project.path, moved);

  expect(await bridge.api.projects.branches.query({ projectId: project.id })).toEqual({ kind: "missing" });
  const steps = [
    newThread,
    () => bridge.json("thread", "restore", freed.id),
    ...[thread, inPlace].map(
      ({ id }) =>
        () =>
          bridge.json("thread", "diff", id),
    ),
  ];
  for (const step of steps) await expect(step()).rejects.toThrow(`project move ${project.id}`);
  await expect(bridge.json("project", "move", project.id, bridge.makeRepository("other"))).rejects.toThrow(
    "not the repository",
  );
  await bridge.json("project", "add", moved);

  expect(await bridge.json("project", "move", project.id, moved)).toMatchObject({
    id: project.id,
    path: moved,
  });
  expect(await bridge.json("project", "list")).toHaveLength(1);
  await forThread(bridge.api.review, thread).undo();
  expect(existsSync(join(thread.cwd, "work"))).toBe(false);
  await bridge.turn(inPlace, "shell echo here > here");
  expect(read(moved, "here")).toBe("here\n");
  await bridge.json("thread", "restore", freed.id);
  expect(stateOf(bridge, freed.cwd)).toEqual(before);
});
