import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync, watch } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { skipLoginShell } from "../../platform/login-environment.ts";
import { isSameBranch, renamedTo, renameUnpushed } from "./branch-renames.ts";

function openRepository() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "trestle-rename-")));
  vi.stubEnv("HOME", root).stubEnv("XDG_CONFIG_HOME", root);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true });
  });
  skipLoginShell();
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@t", ...args], {
      cwd: root,
      stdio: "pipe",
      encoding: "utf8",
    }).trim();
  const commit = (subject) => git("commit", "--allow-empty", "--message", subject);
  git("init", "--initial-branch=old");
  commit("First");
  return {
    ...{ root, git, commit },
    branches: () => git("branch", "--format=%(HEAD)%(refname:short)").split("\n"),
    rename: (from, to, meanwhile = () => {}) => renameUnpushed(root, from, to, async () => meanwhile()),
  };
}

// Only Linux reports changes to two folders in the order in which they happened.
test.runIf(process.platform === "linux")("HEAD names a commit at every moment of a rename", async () => {
  const { root, rename } = openRepository();
  const changed = new Set();
  for (const folder of [".git", ".git/refs/heads"]) {
    const watcher = watch(
      join(root, folder),
      (_, name) => /^(HEAD|old|new)$/.test(name) && changed.add(name),
    );
    onTestFinished(() => watcher.close());
  }
  await rename("old", "new");
  await expect.poll(() => [...changed]).toEqual(["new", "HEAD", "old"]);
});

test("a renamed branch keeps its settings and its reflog, and is known by all its former names", async () => {
  const { root, git, branches, rename } = openRepository();
  git("config", "branch.old.description", "Mine");
  expect(await rename("old", "new")).toBe("new");
  git("branch", "--move", "users");
  expect(await rename("users", "last")).toBe("last");
  expect(branches()).toEqual(["*last"]);
  expect(git("config", "--get-regexp", "^branch")).toBe("branch.last.description Mine");
  expect(git("reflog", "last")).toContain("commit (initial): First");
  for (const former of ["old", "new", "users"]) {
    expect(await renamedTo(root, former)).toBe("last");
    expect(await isSameBranch(root, former, "last")).toBe(true);
  }
});

test("the user's own copy of a branch is no rename", async () => {
  const { root, git } = openRepository();
  git("branch", "--copy", "backup");
  expect(await renamedTo(root, "old")).toBeNull();
  expect(await isSameBranch(root, "old", "backup")).toBe(false);
});

test("a commit that is made during a rename goes to the new name", async () => {
  const { git, commit, branches, rename } = openRepository();
  await rename(
    "old",
    "new",
    vi.fn().mockImplementationOnce(() => commit("Meanwhile")),
  );
  expect(branches()).toEqual(["*new"]);
  expect(git("log", "--format=%s")).toBe("Meanwhile\nFirst");
});

test("a switch during a rename stands, and the branch keeps its name", async () => {
  const { git, branches, rename } = openRepository();
  expect(await rename("old", "new", () => git("switch", "--create", "other"))).toBeNull();
  expect(branches()).toEqual(["old", "*other"]);
});
