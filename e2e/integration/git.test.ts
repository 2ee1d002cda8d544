import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startBridge } from "../support/vitest.ts";

const branchesOf = (bridge, { path }) =>
  bridge.git(path, "for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads").split("\n");

test.for([
  ["is no repository", false, /not a git repository/],
  ["has no commits", true, /Nothing in this folder has been committed/],
])("in a folder that %s, a thread runs in place and says why", async ([, initialise, reason]) => {
  const bridge = await startBridge();
  const path = bridge.writeFolder("plain");
  if (initialise) bridge.git(path, "init", "--quiet");
  const thread = await bridge.newThread(await bridge.api.projects.add.mutate({ path }), "say hello");
  expect(await bridge.settled(thread)).toMatchObject({ cwd: path, worktree: false, branch: null });
  expect(await bridge.items(thread)).toMatchObject([
    { type: "notice", text: expect.stringMatching(reason) },
    { type: "user", text: "say hello" },
    { type: "agent", text: "hello" },
  ]);
});

test("threads with one title get their own branches, and a clash is refused by name", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  bridge.git(project.path, "branch", "release/1");
  const before = branchesOf(bridge, project);
  const start = (more) => bridge.newThread(project, undefined, more);

  await expect(start({ branch: "release" })).rejects.toThrow('beside the branch "release/1"');
  await expect(start({ branch: "main" })).rejects.toThrow("it exists already");
  await expect(start({ baseBranch: "absent" })).rejects.toThrow('has no branch "absent"');
  expect(branchesOf(bridge, project)).toEqual(before);
  expect(await bridge.api.threads.list.query()).toEqual([]);

  const twins = await Promise.all([start({ title: "Fix it" }), start({ title: "Fix it" })]);
  expect(twins.map(({ branch }) => branch).sort()).toEqual(["trestle/fix-it", "trestle/fix-it-2"]);
  expect(branchesOf(bridge, project)).toEqual(expect.arrayContaining(before));
});

test("odd titles and branches are taken literally, or made valid", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  for (const [request, branch] of [
    [{ title: "--force" }, "trestle/force"],
    [{ title: `"It's" $(touch marker)` }, "trestle/it-s-touch-marker"],
    [{ title: "🎉🎉" }, "trestle/thread"],
    [{ branch: "-D" }, "d"],
    [{ branch: `$(id)"'` }, `$(id)"'`],
    [{ branch: "🎉" }, "🎉"],
  ]) {
    const thread = await bridge.newThread(project, undefined, request);
    expect(thread).toMatchObject({ ...request, branch });
    expect(bridge.git(thread.cwd, "branch", "--show-current")).toBe(branch);
    expect(bridge.git(thread.cwd, "status", "--porcelain")).toBe("");
  }
  expect(bridge.git(project.path, "status", "--porcelain")).toBe("");
});

test("a thread starts from its base branch, in the project's part of the repository", async () => {
  const bridge = await startBridge();
  const root = bridge.makeRepository("mono", { "web/version": "old" });
  bridge.git(root, "branch", "old");
  bridge.writeFolder("mono", { "web/version": "new" });
  bridge.git(root, "commit", "--all", "--message", "Second");
  const project = await bridge.api.projects.add.mutate({ path: join(root, "web") });
  const thread = await bridge.newThread(project, undefined, { baseBranch: "old" });
  expect(readFileSync(join(thread.cwd, "version"), "utf8")).toBe("old");
});

test.for(["archive", "destroy"])(
  "work at risk is listed, and is back byte for byte after %s",
  async (step) => {
    const bridge = await startBridge();
    const { threads } = bridge.api;
    const project = await bridge.addProject("app", {
      ".gitattributes": "* text=auto\n",
      ".gitignore": "*.log\n",
      "deleted.txt": "old\n",
      "edited.txt": "old\n",
    });
    const { id: threadId, cwd, branch } = await bridge.newThread(project);
    bridge.git(cwd, "commit", "--allow-empty", "--message", "Unpushed");
    writeFileSync(join(cwd, "edited.txt"), "staged\n");
    bridge.git(cwd, "add", "edited.txt");
    const files = {
      "edited.txt": Buffer.from("\uFEFFone\r\ntwo\n"),
      '中文" é.bin': Buffer.from([0, 255, 13, 10]),
    };
    for (const [name, bytes] of Object.entries(files)) writeFileSync(join(cwd, name), bytes);
    chmodSync(join(cwd, '中文" é.bin'), 0o755);
    symlinkSync("nowhere", join(cwd, "link"));
    rmSync(join(cwd, "deleted.txt"));
    writeFileSync(join(cwd, "build.log"), "");
    const state = () =>
      [["status", "--porcelain"], ["diff", "--cached"], ["log"]].map((args) => bridge.git(cwd, ...args));
    const before = state();

    expect(await threads.workAtRisk.query({ threadId })).toMatchObject({
      commits: { items: [expect.stringContaining("Unpushed")] },
      edited: { items: ["deleted.txt", "edited.txt"] },
      untracked: { items: ["link", '中文" é.bin'] },
      ignored: { items: ["build.log"] },
    });
    await threads[step].mutate({ threadId });
    expect(existsSync(cwd)).toBe(step === "archive");
    bridge.git(project.path, "gc", "--quiet", "--prune=now");

    expect(await threads.restore.mutate({ threadId })).toMatchObject({ status: "active", branch, cwd });
    expect(state()).toEqual(before);
    for (const [name, bytes] of Object.entries(files)) expect(readFileSync(join(cwd, name))).toEqual(bytes);
    expect(statSync(join(cwd, '中文" é.bin')).mode & 0o100).toBe(0o100);
    expect(readlinkSync(join(cwd, "link"))).toBe("nowhere");
  },
);

test("destroy saves a file that became a folder, and a folder that became a file", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject("app", { "was-file": "", "was-folder/inner": "" });
  const { id: threadId, cwd } = await bridge.newThread(project);
  for (const name of ["was-file", "was-folder"]) rmSync(join(cwd, name), { recursive: true });
  mkdirSync(join(cwd, "was-file"));
  const paths = [join(cwd, "was-file/inner"), join(cwd, "was-folder")];
  for (const path of paths) writeFileSync(path, path);
  await bridge.api.threads.destroy.mutate({ threadId });
  await bridge.api.threads.restore.mutate({ threadId });
  expect(paths.map((path) => readFileSync(path, "utf8"))).toEqual(paths);
});

test("destroy saves a worktree in which a folder became a symlink", async () => {
  const bridge = await startBridge();
  const { id: threadId, cwd } = await bridge.newThread(
    await bridge.addProject("app", { "old/file": "kept" }),
  );
  renameSync(join(cwd, "old"), join(cwd, "new"));
  symlinkSync("new", join(cwd, "old"));
  await bridge.api.threads.destroy.mutate({ threadId });
  await bridge.api.threads.restore.mutate({ threadId });
  expect(readlinkSync(join(cwd, "old"))).toBe("new");
  expect(readFileSync(join(cwd, "new/file"), "utf8")).toBe("kept");
});

test("destroy refuses a worktree that holds another repository", async () => {
  const bridge = await startBridge();
  const { id: threadId, cwd } = await bridge.newThread(await bridge.addProject());
  bridge.git(cwd, "init", "--quiet", "vendor");
  await expect(bridge.api.threads.destroy.mutate({ threadId })).rejects.toThrow("vendor/");
  expect((await bridge.api.threads.get.query({ threadId })).status).toBe("active");
  expect(existsSync(join(cwd, "vendor/.git"))).toBe(true);
});

test("destroy never touches the user's own checkout", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const thread = await bridge.newThread(project, undefined, { worktree: false });
  expect(thread).toMatchObject({ cwd: project.path, branch: "main" });
  bridge.writeFolder("app", { "mine.txt": "" });
  await bridge.api.threads.destroy.mutate({ threadId: thread.id });
  expect(bridge.git(project.path, "status", "--porcelain", "--branch")).toBe("## main\n?? mine.txt");
});

test("restore leaves alone a branch that has taken the thread's name meanwhile", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const { id: threadId, branch } = await bridge.newThread(project);
  await bridge.api.threads.destroy.mutate({ threadId });
  bridge.git(project.path, "branch", branch);
  expect((await bridge.api.threads.restore.mutate({ threadId })).branch).toBe(`${branch}-2`);
});
