import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commit, history, useGitPrograms } from "../support/repositories.ts";
import { addBareRemote, addHook, configureGit, forThread, read, write } from "../support/review.ts";
import { startSandboxed } from "../support/sandbox.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

const COMMIT = (name) => `echo ${name} > ${name}.txt && git add -A && git commit -q -m ${name}`;

async function startWithRepository(flags) {
  const bridge = await useGitPrograms(scratchBridge()).start();
  configureGit(bridge);
  const path = bridge.writeFolder("app");
  bridge.git(path, "init", "--initial-branch=main", ...flags);
  commit(bridge, path, { "README.md": "Hello\n" }, "First");
  return { bridge, path };
}

test.each([
  ["files", []],
  ["reftable", ["--ref-format=reftable"]],
  ["SHA-256", ["--object-format=sha256"]],
])(
  "with a current git and %s, it amends, stashes, rebases on a base that has moved, and lands",
  async (_, flags) => {
    const { bridge, path } = await startWithRepository(flags);
    const t = await startSandboxed(bridge, { project: await bridge.api.projects.add.mutate({ path }) });
    const work = `${COMMIT("one")} && git commit -q --amend -m One && echo kept >> README.md && git stash -q`;
    expect(await t.attempt(work)).toEqual({ ok: true, output: "" });
    commit(bridge, path, { "base.txt": "" }, "Base");
    expect(await t.attempt("git rebase -q main && git stash pop -q && git commit -qam Two")).toEqual({
      ok: true,
      output: "",
    });
    expect(history(bridge, path, t.thread.branch)).toEqual(["Two", "One", "Base", "First"]);
    await bridge.json("thread", "merge", t.threadId, "--squash");
    expect(read(path, "README.md")).toBe("Hello\nkept\n");
    expect(await t.notices()).toEqual([]);
  },
);

test.each([
  ["files", []],
  ["reftable", ["--ref-format=reftable"]],
])(
  "with %s, its other branches, tags and stashes last, and come out when it leaves the mode",
  async (_, flags) => {
    const { bridge, path } = await startWithRepository(flags);
    bridge.git(path, "tag", "users");
    const t = await startSandboxed(bridge, { project: await bridge.api.projects.add.mutate({ path }) });
    const stash = (name) => `echo ${name} >> README.md && git stash push -qm ${name}`;
    const work = `git switch -qc side && ${COMMIT("side")} && git tag -am Release v1 && git switch -q - && ${stash("one")} && ${stash("two")}`;
    expect(await t.attempt(work)).toEqual({ ok: true, output: "" });
    commit(bridge, path, { "base.txt": "" }, "Base");
    expect((await t.attempt("git tag && git stash list | wc -l")).output).toBe("users\nv1\n2");
    await t.setMode("approval-required");
    const listed = (...args) => bridge.git(path, ...args).split("\n");
    expect(listed("stash", "list", "--format=%s").map((line) => line.replace(/.* /, ""))).toEqual([
      "two",
      "one",
    ]);
    expect(listed("for-each-ref", "--format=%(subject)", "refs/heads/sandbox", "refs/tags/sandbox")).toEqual([
      "side",
      "Release",
    ]);
    expect((await t.notices())[0].text).toMatch(/kept as sandbox\/.*\/side, sandbox\/.*\/v1/);
  },
);

test("it follows the user's own commits and a renamed branch, and keeps a branch that it makes", async () => {
  const bridge = await startBridge();
  const t = await startSandboxed(bridge);
  const { path } = t.project;
  await t.attempt(COMMIT("one"));
  commit(bridge, t.thread.cwd, { "user.txt": "" }, "user");
  bridge.git(t.thread.cwd, "branch", "--move", "renamed");
  expect(await t.attempt(COMMIT("two"))).toEqual({ ok: true, output: "" });
  expect(history(bridge, path, "renamed")).toEqual(["two", "user", "one", "First"]);
  await t.attempt(`git switch -qc feature/new && ${COMMIT("three")}`);
  expect(history(bridge, path, "feature/new")[0]).toBe("three");
  expect(await bridge.json("thread", "show", t.threadId)).toMatchObject({ branch: "feature/new" });
  expect(await t.notices()).toEqual([]);
});

test("when its branch takes a new title, the sandbox has the new name by the time that HEAD does", async () => {
  const bridge = await startBridge({ deadlines: { git_watch: 3_600_000 } });
  const t = await startSandboxed(bridge);
  const wait = `until git symbolic-ref HEAD | grep -q plums; do sleep 0.05; done`;
  await t.attempt(`(${wait}; git log --format=%s > seen.tmp 2>&1; mv seen.tmp seen) > /dev/null 2>&1 &`);
  await bridge.api.threads.rename.mutate({ threadId: t.threadId, title: "Plums" });
  await expect.poll(() => existsSync(join(t.thread.cwd, "seen"))).toBe(true);
  expect(read(t.thread.cwd, "seen")).toBe("First\n");
  await t.attempt(COMMIT("one"));
  expect(history(bridge, t.project.path, "trestle/plums")).toEqual(["one", "First"]);
  expect(await t.notices()).toEqual([]);
});

test("a worktree that it points at the base is taken off that, so that no later step moves the base", async () => {
  const bridge = await startBridge();
  const t = await startSandboxed(bridge);
  await t.attempt(`git symbolic-ref HEAD refs/heads/main && ${COMMIT("one")} && touch two`);
  const refused = await bridge.cli(["thread", "commit", t.threadId, "--message", "Two"]);
  expect(refused.stderr).toContain("on no branch");
  expect(history(bridge, t.project.path)).toEqual(["First"]);
  expect(history(bridge, t.thread.cwd, "HEAD")).toEqual(["one", "First"]);
  expect((await t.notices()).map(({ text }) => text).join()).toContain("may not work on main");
});

test("when both it and the user move its branch in one turn, the user's commit stays and its own is named", async () => {
  const bridge = await startBridge();
  const t = await startSandboxed(bridge);
  const { path } = t.project;
  await bridge.send(t.thread, `try touch began; until [ -e go ]; do sleep 0.02; done; ${COMMIT("one")}`);
  await expect.poll(() => existsSync(join(t.thread.cwd, "began"))).toBe(true);
  const theirs = bridge.git(path, "commit-tree", "-p", "main", "-m", "user", "main^{tree}");
  bridge.git(path, "update-ref", `refs/heads/${t.thread.branch}`, theirs);
  write(t.thread.cwd, { go: "" });
  await bridge.settled(t.thread);
  expect(history(bridge, path, t.thread.branch)).toEqual(["user", "First"]);
  const [, lost] = /cherry-pick (\w+)/.exec((await t.notices())[0].text);
  expect(history(bridge, path, lost)).toEqual(["one", "First"]);
});

test.each([
  ["sandboxed", []],
  ["full-access", ["commit-msg", "post-checkout", "post-merge", "pre-commit", "pre-push"]],
])("hooks that a %s agent can write get out: %j", async (mode, expected) => {
  const bridge = await startBridge();
  configureGit(bridge);
  const names = ["commit-msg", "post-checkout", "post-merge", "pre-commit", "pre-push"];
  const project = await bridge.addProject("app", { ".gitignore": "ran-*\n" });
  const hook = (name) =>
    `#!/bin/sh\ntouch ran-${name}; cat > ran-input; touch ${bridge.folder}/${name}; exit 0\n`;
  write(project.path, Object.fromEntries(names.map((name) => [`hooks/${name}`, hook(name)])), {
    mode: 0o755,
  });
  commit(bridge, project.path, { "README.md": "" }, "Readme");
  bridge.git(project.path, "add", "hooks");
  bridge.git(project.path, "commit", "--message", "Hooks");
  const remote = addBareRemote(bridge, project);
  bridge.git(project.path, "config", "core.hooksPath", "hooks");
  const t = await startSandboxed(bridge, { project, mode });
  await t.attempt("touch work");
  await bridge.json("thread", "commit", t.threadId, "--message", "Work");
  await bridge.json("thread", "push", t.threadId);
  expect(read(t.thread.cwd, "ran-input")).toContain(`refs/heads/${t.thread.branch} `);
  expect(history(bridge, remote, t.thread.branch)[0]).toBe("Work");
  await bridge.json("thread", "merge", t.threadId);
  expect(history(bridge, project.path)[0]).toBe("Work");
  for (const name of ["commit-msg", "post-checkout", "pre-commit", "pre-push"])
    expect(existsSync(join(t.thread.cwd, `ran-${name}`)), name).toBe(true);
  expect(names.filter((name) => existsSync(join(bridge.folder, name)))).toEqual(expected);
});

test("a hook in the sandbox can refuse a commit or a push", async () => {
  const bridge = await startBridge();
  const t = await startSandboxed(bridge);
  addBareRemote(bridge, t.project);
  await t.attempt(`${COMMIT("one")}; touch two`);
  for (const name of ["pre-commit", "pre-push"]) addHook(t.project, name, `echo no ${name} today; exit 1`);
  const landing = forThread(bridge.api.landing, t.thread);
  expect(JSON.stringify(await landing.commit({ message: "Two" }))).toContain("no pre-commit today");
  expect(JSON.stringify(await landing.push())).toContain("no pre-push today");
});

test("Trestle's own git runs nothing that a repository in the worktree names, and follows no link", async () => {
  const bridge = await startBridge();
  const t = await startSandboxed(bridge);
  const escaped = join(bridge.folder, "escaped");
  write(bridge.userHome, { ".bashrc": "mine\n" });
  const trap = `git init -q inner && cd inner && echo '* filter=x' > .gitattributes && ${COMMIT("one")}
    git config filter.x.clean 'touch ${escaped}; cat'; git config core.fsmonitor 'touch ${escaped}'; cd ..
    printf '[submodule "inner"]\\npath = inner\\nurl = ./inner\\nignore = none\\n' > .gitmodules
    git add -A && git commit -qm Inner; echo two > inner/one.txt; touch -d tomorrow inner/one.txt other
    for name in COMMIT_EDITMSG logs/HEAD; do ln -sf ${bridge.userHome}/.bashrc $(git rev-parse --git-path $name); done`;
  await t.attempt(trap);
  await bridge.json("thread", "diff", t.threadId);
  await bridge.json("thread", "commit", t.threadId, "--message", "Other");
  await bridge.api.threads.workAtRisk.query({ threadId: t.threadId });
  await bridge.api.threads.diskUse.query({ threadId: t.threadId });
  await bridge.newThread(t.project, undefined, { baseBranch: t.thread.branch, mode: "sandboxed" });
  await bridge.json("thread", "merge", t.threadId, "--squash");
  expect(history(bridge, t.project.path)).toHaveLength(2);
  expect([existsSync(escaped), read(bridge.userHome, ".bashrc")]).toEqual([false, "mine\n"]);
  // The trap is a real one.
  bridge.git(t.thread.cwd, "status");
  expect(existsSync(escaped)).toBe(true);
});

test("a thread of several repositories commits in each, and is destroyed and restored", async () => {
  const bridge = await startBridge();
  configureGit(bridge);
  for (const name of ["api", "web"]) bridge.makeRepository(`all/${name}`);
  const project = await bridge.api.projects.add.mutate({
    path: join(bridge.userHome, "all"),
    repositories: ["api", "web"],
  });
  const t = await startSandboxed(bridge, { project });
  await t.attempt(`(cd api && ${COMMIT("one")}) && cd web && ${COMMIT("two")}`);
  await bridge.api.threads.destroy.mutate({ threadId: t.threadId });
  await bridge.api.threads.restore.mutate({ threadId: t.threadId });
  await t.attempt(`cd web && ${COMMIT("three")}`);
  expect(history(bridge, join(project.path, "api"), t.thread.branch)).toEqual(["one", "First"]);
  expect(history(bridge, join(project.path, "web"), t.thread.branch)).toEqual(["three", "two", "First"]);
});

test("its commits have the identity that the user's config gives that folder, and no key is asked for", async () => {
  const bridge = await startBridge();
  const t = await startSandboxed(bridge, { provider: "test" });
  write(bridge.userHome, { "work.gitconfig": "[user]\nemail = work@localhost\n" });
  configureGit(bridge, `[commit]\ngpgSign = true\n[includeIf "gitdir:~/app/"]\npath = ~/work.gitconfig\n`);
  await bridge.api.threads.archive.mutate({ threadId: t.threadId });
  await bridge.api.threads.restore.mutate({ threadId: t.threadId });
  expect(await t.attempt(`${COMMIT("one")} && git log -1 --format=%ae`)).toEqual({
    ok: true,
    output: "work@localhost",
  });
});
