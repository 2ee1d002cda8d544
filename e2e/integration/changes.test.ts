import { existsSync, readFileSync, renameSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { duringTurn } from "../support/repositories.ts";
import { configureGit, forThread, numbered, read, startReview, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

const ODD_CONFIG = `
[diff]\nnoprefix = true\nexternal = false\nrenames = false\ncontext = 0\nsuppressBlankEmpty = true\nrelative = true
[color]\nui = always\ndiff = always
[core]\nautocrlf = true\nsafecrlf = true\nsplitIndex = true\nquotePath = true
[status]\nshowUntrackedFiles = no
[commit]\ngpgSign = true`;

const summary = ({ files }) =>
  files.map((file) => `${file.status} ${file.path} +${file.additions} -${file.deletions}`);

test.for([
  ["no configuration", ""],
  ["an odd one", ODD_CONFIG],
])("the diff and discard are the same with %s", async ([, config]) => {
  const bridge = await startBridge();
  const files = {
    "my file.txt": "a\n\nb\n",
    "café.txt": "one\n",
    "old.txt": numbered(20),
    ".gitignore": ".env\n",
  };
  const project = await bridge.addProject("app", files);
  configureGit(bridge, config);
  const thread = await bridge.newThread(project);
  const review = forThread(bridge.api.review, thread);
  const original = read(thread.cwd, "my file.txt");
  const index = bridge.git(thread.cwd, "ls-files", "--stage");
  write(thread.cwd, {
    "my file.txt": "a\n\nc\n",
    '中文".txt': "x\n",
    ":*": "y\n",
    "dot.png": "\0png",
    ".env": "secret",
  });
  rmSync(join(thread.cwd, "café.txt"));
  renameSync(join(thread.cwd, "old.txt"), join(thread.cwd, "new.txt"));

  expect(summary(await bridge.json("thread", "diff", thread.id))).toEqual([
    "added :* +1 -0",
    "deleted café.txt +0 -1",
    "added dot.png +0 -0",
    "modified my file.txt +1 -1",
    "renamed new.txt +0 -0",
    'added 中文".txt +1 -0',
  ]);
  expect((await review.file({ path: "my file.txt" })).hunks).toEqual([
    { oldStart: 1, newStart: 1, lines: [" a", " ", "-b", "+c"] },
  ]);
  expect((await review.file({ path: '中文".txt' })).hunks[0].lines).toEqual(["+x"]);
  expect(await review.file({ path: "dot.png" })).toMatchObject({ kind: "image", before: null });

  const turn = await review.discard({ path: '中文".txt' });
  for (const path of [":*", "my file.txt", "café.txt", "new.txt"]) await review.discard({ path });
  expect(summary(await review.diff())).toEqual(["added dot.png +0 -0"]);
  expect(read(thread.cwd, "my file.txt")).toBe(original);
  await review.undo({ turn });
  expect(read(thread.cwd, '中文".txt')).toBe("x\n");
  expect(bridge.git(thread.cwd, "ls-files", "--stage")).toBe(index);
});

test("the diff has the thread's commits, and not the base's later ones", async () => {
  const bridge = await startBridge();
  const { project, thread, review } = await startReview(bridge);
  for (const [folder, name] of [
    [thread.cwd, "ours"],
    [project.path, "theirs"],
  ]) {
    write(folder, { [name]: "x\n" });
    bridge.git(folder, "add", ".");
    bridge.git(folder, "commit", "-m", name);
  }
  bridge.git(project.path, "tag", "main", thread.branch);
  expect(summary(await review.diff())).toEqual(["added ours +1 -0"]);
  bridge.git(project.path, "branch", "--move", "main", "trunk");
  expect(summary(await review.diff())).toEqual(["added ours +1 -0"]);
});

test("a sparse checkout, submodules and a file turned into a folder are no obstacle", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject("app", { "in/a": "a\n", "out/b": "b\n", "in/swap": "s\n" });
  const head = bridge.git(project.path, "rev-parse", "HEAD");
  bridge.git(project.path, "update-index", "--add", "--cacheinfo", `160000,${head},in/module`);
  bridge.git(project.path, "commit", "-m", "Module");
  const thread = await bridge.newThread(project);
  const review = forThread(bridge.api.review, thread);
  bridge.git(thread.cwd, "sparse-checkout", "set", "in");
  await bridge.turn(thread, "shell rm in/swap; mkdir in/swap; echo t > in/swap/t; git init -q in/nested");
  expect(summary(await review.diff())).toEqual(["deleted in/swap +0 -1", "added in/swap/t +1 -0"]);
  await review.undo();
  expect(read(thread.cwd, "in/swap")).toBe("s\n");
  expect(summary(await review.diff())).toEqual([]);
});

test("a file marked assume-unchanged is left out as in a commit, but a turn's edit to it is undone", async () => {
  const bridge = await startBridge();
  const thread = await bridge.newThread(await bridge.addProject("app", { "local.txt": "a\n" }));
  const review = forThread(bridge.api.review, thread);
  bridge.git(thread.cwd, "update-index", "--assume-unchanged", "local.txt");
  await bridge.turn(thread, "shell echo edited > local.txt");
  expect(summary(await review.diff())).toEqual([]);
  expect(summary(await review.diff({ turn: 1 }))).toEqual(["modified local.txt +1 -1"]);
  await review.undo();
  expect(read(thread.cwd, "local.txt")).toBe("a\n");
});

test("a thread in part of a repository, or in one with no commits, sees only its folder", async () => {
  const bridge = await startBridge();
  const root = bridge.makeRepository("mono", { "web/a.txt": "a\n", "api/b.txt": "b\n" });
  const fresh = bridge.writeFolder("fresh");
  bridge.git(fresh, "init", "--quiet");
  write(root, { "api/b.txt": "changed\n" });
  for (const path of [join(root, "web"), fresh]) {
    const thread = await bridge.newThread(await bridge.api.projects.add.mutate({ path }), undefined, {
      worktree: false,
    });
    const review = forThread(bridge.api.review, thread);
    await bridge.turn(thread, "shell echo n > new.txt");
    expect(summary(await review.diff())).toEqual(["added new.txt +1 -0"]);
    expect(summary(await review.diff({ turn: 1 }))).toEqual(["added new.txt +1 -0"]);
    await review.discard({ path: "new.txt" });
    expect(existsSync(join(path, "new.txt"))).toBe(false);
  }
  expect(read(root, "api/b.txt")).toBe("changed\n");
});

test("200 commits from a shell never meet a lock while the changes are watched", async () => {
  const bridge = await startBridge();
  configureGit(bridge);
  const { thread, review } = await startReview(bridge);
  let latest = null;
  bridge.api.review.watch.subscribe({ threadId: thread.id }, { onData: (state) => (latest = state) });
  const script = "set -e; for n in $(seq 200); do echo $n >> log; git add log; git commit -qm $n; done";
  const shell = execa("sh", ["-c", script], { cwd: thread.cwd, env: bridge.env, extendEnv: false });
  while (shell.exitCode === null) await review.diff();
  expect((await shell).stderr).toBe("");
  await vi.waitFor(
    () => expect(latest).toMatchObject({ diff: { additions: 200 }, branches: [{ ahead: 200 }] }),
    20_000,
  );
});

test("a huge file is cut and says so, and one too large to save is never discarded", async () => {
  const bridge = await startBridge();
  const { thread, review } = await startReview(bridge);
  write(thread.cwd, { "big.lock": numbered(200_000), "data.bin": "" });
  truncateSync(join(thread.cwd, "data.bin"), 21 * 1024 ** 2);
  const change = await review.file({ path: "big.lock" });
  expect(change.hunks[0].lines.length + change.omittedLines).toBe(200_000);
  expect(change.omittedLines).toBe(180_000);
  expect(await review.file({ path: "data.bin" })).toMatchObject({
    kind: "binary",
    afterBytes: 21 * 1024 ** 2,
  });
  await expect(review.discard({ path: "data.bin" })).rejects.toThrow("too large to save");
});

test("nothing outside the thread's folder can be read or discarded", async () => {
  const bridge = await startBridge();
  const { thread, review } = await startReview(bridge);
  const files = forThread(bridge.api.files, thread);
  const outside = bridge.writeFolder("outside", { marker: "safe" });
  symlinkSync(outside, join(thread.cwd, "out"));
  symlinkSync(join(outside, "marker"), join(thread.cwd, "link"));
  symlinkSync(join(outside, "absent"), join(thread.cwd, "dangling"));
  const escapes = ["../../../../user/outside/marker", join(outside, "marker"), "out/marker", ".git"];
  for (const path of [...escapes, "link", "dangling", "out"]) {
    await expect(files.read({ path }), path).rejects.toThrow(/is not (among|a path)/);
    await expect(files.list({ path }), path).rejects.toThrow(/is not (among|a path)/);
  }
  for (const path of escapes) await expect(review.discard({ path }), path).rejects.toThrow("is not among");
  await expect(files.locate({ path: outside })).rejects.toThrow("outside");
  await review.discard({ path: "link" });
  expect(readFileSync(join(outside, "marker"), "utf8")).toBe("safe");
  expect(await files.read({ path: "README.md" })).toMatchObject({ kind: "text", text: "Hello\n" });
});

test("a guest never sees an ignored file, by any road", async () => {
  const bridge = await startBridge();
  const { thread } = await startReview(bridge, { "README.md": "Hello\n", ".gitignore": "private/\n" });
  await bridge.turn(
    thread,
    "shell echo secret > .env; mkdir private; echo secret > private/key; ln -s .env alias",
  );
  await bridge.turn(thread, "shell echo .env >> .gitignore");
  const { token } = await bridge.api.access.createToken.mutate({ role: "guest", threadId: thread.id });
  const guest = bridge.connect(token);
  const [files, review] = [forThread(guest.files, thread), forThread(guest.review, thread)];

  expect((await files.list({ path: "" })).entries.map(({ name }) => name)).toEqual([
    ".gitignore",
    "alias",
    "README.md",
  ]);
  for (const path of [".env", "./.env", "alias", "private/key", "private"])
    await expect(files.read({ path }), path).rejects.toThrow("is not among");
  await expect(files.list({ path: "private" })).rejects.toThrow("is not among");
  expect(await files.search({ query: "env" })).toEqual([]);
  for (const turn of [undefined, 1, 2]) {
    expect(summary(await review.diff({ turn })).join()).not.toContain(".env");
    await expect(review.file({ turn, path: ".env" })).rejects.toThrow("is not among");
  }
  expect(await forThread(bridge.api.files, thread).read({ path: ".env" })).toMatchObject({
    text: "secret\n",
  });
});

test.for([{}, { turn: 1 }])(
  "line endings, encodings and large binaries are shown for what they are (%o)",
  async (scope) => {
    const bridge = await startBridge();
    const utf16 = (text) => Buffer.from(text, "utf16le");
    const project = await bridge.addProject("app", {
      ".gitattributes": "*.ps1 working-tree-encoding=UTF-16LE\n",
      "dos.txt": "a\r\nb\r\n",
      "latin.txt": Buffer.from("café\n", "latin1"),
      "run.ps1": utf16("one\n"),
    });
    const thread = await bridge.newThread(project);
    const file = (path) => bridge.api.review.file.query({ threadId: thread.id, path, ...scope });
    await duringTurn(bridge, thread, () => {
      write(thread.cwd, {
        "dos.txt": "a\nb\n",
        "latin.txt": Buffer.from("cafè\n", "latin1"),
        "run.ps1": utf16("two\n"),
        "big.bin": "",
      });
      truncateSync(join(thread.cwd, "big.bin"), 50 * 1024 ** 2);
    });
    expect((await bridge.api.review.diff.query({ threadId: thread.id, ...scope })).files[0]).toMatchObject({
      path: "big.bin",
      binary: true,
      additions: 0,
    });
    expect(await file("big.bin")).toMatchObject({ kind: "binary", afterBytes: 50 * 1024 ** 2 });
    expect(await file("dos.txt")).toMatchObject({
      hunks: [],
      note: "Only its line endings changed, from CRLF to LF.",
    });
    expect((await file("latin.txt")).note).toContain("not UTF-8");
    expect(await file("run.ps1")).toMatchObject({ note: null, hunks: [{ lines: ["-one", "+two"] }] });
  },
);
