import { expect, test } from "vitest";
import { commit, history } from "../support/repositories.ts";
import {
  addBareRemote,
  addHook,
  configureGit,
  forThread,
  read,
  startReview,
  write,
} from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

const ODD_CONFIG = `
[merge]\nff = only\nautoStash = true\nconflictStyle = diff3
[pull]\nrebase = true
[push]\ndefault = nothing\nfollowTags = true
[commit]\ncleanup = strip
[core]\neditor = false
[status]\nshowUntrackedFiles = no
[i18n]\nlogOutputEncoding = ISO-8859-1
[branch "main"]\nmergeOptions = --squash`;

async function start(files) {
  const bridge = await startBridge();
  configureGit(bridge, ODD_CONFIG);
  return { bridge, ...(await startReview(bridge, files)) };
}

test("a hook that fails leaves the files and the index as they were", async () => {
  const { bridge, project, thread, landing } = await start();
  write(thread.cwd, { "README.md": "staged\n" });
  bridge.git(thread.cwd, "add", ".");
  write(thread.cwd, { "README.md": "edited\n", new: "n\n" });
  const status = () => bridge.git(thread.cwd, "status", "--short", "-uall");
  const before = status();
  addHook(project, "pre-commit", "printf '\\033[31mlint failed\\033[0m'; exit 1");
  const message = '#1 $(quoted) "as is"';
  expect(await landing.commit({ message })).toMatchObject({
    ok: false,
    output: "lint failed",
    handoff: expect.stringContaining("lint failed"),
  });
  expect(status()).toBe(before);

  addHook(project, "pre-commit", "exit 0");
  expect(await landing.commit({ message })).toMatchObject({ ok: true });
  expect([status(), history(bridge, thread.cwd, "HEAD")[0]]).toEqual(["", message]);
});

test("a merge keeps the base's history straight, and the user's edits and ignored files whole", async () => {
  const { bridge, project, thread, review, landing } = await start({
    a: "a\n",
    b: "b\n",
    ".gitignore": ".env\n",
  });
  write(thread.cwd, { a: "thread\n" });
  await expect(landing.merge()).rejects.toThrow("uncommitted");
  await landing.commit({ message: "Work" });
  commit(bridge, project.path, { c: "c\n" }, "Meanwhile");
  write(project.path, { a: "mine\n", b: "mine\n", ".env": "secret" });
  expect(await landing.merge()).toMatchObject({
    ok: false,
    handoff: null,
    output: expect.stringMatching(/overwritten/),
  });
  expect(read(project.path, "a")).toBe("mine\n");

  write(project.path, { a: "a\n" });
  expect(await landing.merge()).toEqual({ ok: true, summary: "Merged into main" });
  expect(history(bridge, project.path)).toEqual([`Merge branch '${thread.branch}'`, "Meanwhile", "First"]);
  expect(["a", "b"].map((path) => read(project.path, path))).toEqual(["thread\n", "mine\n"]);
  expect((await review.diff()).files).toEqual([]);

  commit(bridge, thread.cwd, { ".env": "theirs" }, "Track it");
  expect(await landing.merge()).toMatchObject({ ok: false });
  expect(read(project.path, ".env")).toBe("secret");
  bridge.git(project.path, "switch", "--create", "elsewhere");
  expect(await landing.merge()).toMatchObject({ ok: true });
  expect(history(bridge, project.path)[0]).toBe("Track it");
});

test("a conflict stays in the worktree, where aborting it loses nothing", async () => {
  const { bridge, project, thread, review, landing } = await start();
  commit(bridge, thread.cwd, { "README.md": "ours\n" }, "Ours");
  commit(bridge, project.path, { "README.md": "theirs\n", other: "o\n" }, "Theirs");
  expect(await landing.merge()).toMatchObject({ ok: false, handoff: expect.stringContaining("- README.md") });
  expect([history(bridge, project.path)[0], bridge.git(project.path, "status", "--short")]).toEqual([
    "Theirs",
    "",
  ]);
  expect((await review.diff()).files.map(({ path }) => path)).toEqual(["README.md"]);
  await expect(landing.commit({ message: "Merge" })).rejects.toThrow("markers are left in README.md");
  await expect(landing.update()).rejects.toThrow("A merge is in progress");

  write(thread.cwd, { "README.md": "half resolved\n" });
  await landing.abort();
  expect(read(thread.cwd, "README.md")).toBe("ours\n");
  await review.undo();
  expect(read(thread.cwd, "README.md")).toBe("half resolved\n");
  expect(await review.state()).toMatchObject({ operation: "merge", conflicts: ["README.md"] });
  await review.redo();

  await landing.update();
  write(thread.cwd, { "README.md": "both\n" });
  await landing.commit({ message: "Resolve" });
  await landing.merge();
  expect([read(project.path, "README.md"), history(bridge, project.path)[1]]).toEqual(["both\n", "Theirs"]);
});

test("a conflict that git cannot mark is not settled by committing", async () => {
  const { bridge, project, thread, landing } = await start({ "logo.bin": "\0old", gone: "old\n" });
  bridge.git(thread.cwd, "rm", "gone");
  commit(bridge, thread.cwd, { "logo.bin": "\0ours" }, "Ours");
  commit(bridge, project.path, { "logo.bin": "\0theirs", gone: "edited\n" }, "Theirs");
  expect(await landing.merge()).toMatchObject({ ok: false, conflict: true });
  await expect(landing.commit({ message: "Merge" })).rejects.toThrow("drop one side of gone, logo.bin.");
  write(thread.cwd, { "logo.bin": "\0both" });
  await expect(landing.commit({ message: "Merge" })).rejects.toThrow("drop one side of gone.");
  bridge.git(thread.cwd, "add", "gone");
  expect(await landing.commit({ message: "Merge" })).toMatchObject({ ok: true });
});

test("commits at risk keep their accents, whatever encoding the user's log has", async () => {
  const { bridge, thread } = await start();
  commit(bridge, thread.cwd, { menu: "tea\n" }, "Café");
  const { commits } = await bridge.api.threads.workAtRisk.query({ threadId: thread.id });
  expect(commits.items).toEqual([expect.stringMatching(/ Café$/)]);
});

test("update takes the remote's newer base, and a push is never forced", async () => {
  const { bridge, project, thread, review, landing } = await start();
  await expect(landing.push()).rejects.toThrow("no remote");
  const remote = addBareRemote(bridge, project);
  const clone = `${bridge.folder}/clone`;
  bridge.git(bridge.folder, "clone", remote, clone);
  commit(bridge, clone, { theirs: "t\n" }, "Theirs");
  bridge.git(clone, "push", "origin", "main");
  commit(bridge, thread.cwd, { ours: "o\n" }, "Ours");
  bridge.git(thread.cwd, "tag", "--annotate", "--message", "v1", "v1");
  expect(await landing.update()).toEqual({ ok: true, summary: "Updated from main" });
  expect([read(thread.cwd, "theirs"), (await review.diff()).fileCount]).toEqual(["t\n", 1]);
  expect(await landing.push()).toMatchObject({ ok: true });
  expect(bridge.git(remote, "for-each-ref", "--format=%(refname:short)").split("\n")).toEqual([
    "main",
    thread.branch,
  ]);

  bridge.git(thread.cwd, "commit", "--amend", "--message", "Rewritten");
  expect(await landing.push()).toMatchObject({ ok: false, output: expect.stringContaining("rejected") });
});

test("two threads that merge at once both land", async () => {
  const { bridge, project, thread } = await start();
  const threads = [thread, await bridge.newThread(project)];
  for (const { cwd, id } of threads) commit(bridge, cwd, { [id]: id }, id);
  await Promise.all(threads.map((each) => forThread(bridge.api.landing, each).merge()));
  for (const { id } of threads) expect(read(project.path, id)).toBe(id);
});
