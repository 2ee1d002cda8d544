import { expect, test } from "vitest";
import { addColleague, commit, history, useGitPrograms } from "../support/repositories.ts";
import { configureGit, read, startReview, write } from "../support/review.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

async function start(config) {
  const bridge = await startBridge(config);
  configureGit(bridge);
  const started = await startReview(bridge);
  const threadId = started.thread.id;
  return {
    bridge,
    ...started,
    show: () => bridge.json("thread", "show", threadId),
    stored: () => bridge.api.threads.get.query({ threadId }),
  };
}

test("a thread follows its branch and its base through renames and switches", async () => {
  const { bridge, project, thread, show, stored } = await start();
  await bridge.turn(thread, "shell git branch -m better; echo a > a; git add a; git commit -m A");
  await expect.poll(stored).toMatchObject({ branch: "better" });
  bridge.git(project.path, "branch", "--move", "main", "trunk");
  expect(await show()).toMatchObject({ base: "trunk", additions: 1, deletions: 0, landed: false });
  await bridge.json("thread", "destroy", thread.id);
  expect(bridge.git(project.path, "branch", "--format=%(refname:short)")).toBe("trunk");
  expect(await bridge.json("thread", "list", "--all")).toMatchObject([{ additions: 1 }]);
  expect(await bridge.json("thread", "restore", thread.id)).toMatchObject({ branch: "better" });

  bridge.git(project.path, "branch", "users");
  bridge.git(thread.cwd, "switch", "users");
  await bridge.json("thread", "destroy", thread.id);
  expect(bridge.git(project.path, "branch", "--format=%(refname:short)")).toBe("better\ntrunk\nusers");
  expect(await bridge.json("thread", "restore", thread.id)).toMatchObject({ branch: "users" });
});

const ROUTES = {
  "a fast-forward": (git, branch) => git("merge", branch),
  "a merge": (git, branch) => git("merge", "--no-ff", "--no-edit", branch),
  "a squash": (git, branch) => [git("merge", "--squash", branch), git("commit", "--message", "Squashed")],
  "a rebase": (git, branch) => [
    git("commit", "--allow-empty", "--message", "Other"),
    git("cherry-pick", `..${branch}`),
  ],
};

test.for(Object.keys(ROUTES))("work that the user lands by %s is seen to have landed", async (route) => {
  const { bridge, project, thread, show, stored } = await start({ deadlines: { git_watch: 100 } });
  commit(bridge, thread.cwd, { a: "1\n" }, "One");
  commit(bridge, thread.cwd, { a: "2\n", b: "b\n" }, "Two");
  ROUTES[route]((...args) => bridge.git(project.path, ...args), thread.branch);
  commit(bridge, project.path, { a: "changed again\n" }, "Later");
  await expect.poll(stored).toMatchObject({ landed: true });
  expect(await bridge.json("thread", "commits", thread.id)).toMatchObject([
    { subject: "Two" },
    { subject: "One" },
  ]);
  expect(await bridge.json("thread", "update", thread.id, "--rebase")).toMatchObject({ landed: true });

  write(thread.cwd, { c: "more\n" });
  expect(await show()).toMatchObject({ landed: false });
  await bridge.json("thread", "commit", thread.id, "--message", "Three");
  expect(await show()).toMatchObject({ landed: false, additions: 1 });
});

test("a thread with no work, or with work that was only partly taken, has not landed", async () => {
  const { bridge, project, thread, show } = await start();
  commit(bridge, project.path, { other: "o\n" }, "Other");
  expect(await bridge.json("thread", "update", thread.id)).toMatchObject({ landed: false });
  commit(bridge, thread.cwd, { a: "a\n" }, "A");
  commit(bridge, thread.cwd, { b: "b\n" }, "B");
  bridge.git(project.path, "cherry-pick", `${thread.branch}^`);
  expect(await show()).toMatchObject({ landed: false });
});

test("work that is squashed on the remote completes its task, and leaves its thread open", async () => {
  const { bridge, project } = await start({ deadlines: { git_watch: 100 } });
  const { clone } = addColleague(bridge, project);
  const { key } = await bridge.json("task", "add", "--project", project.id, "--title", "Ship");
  const thread = await bridge.settled(await bridge.api.tasks.start.mutate({ key, provider: "test" }));
  commit(bridge, thread.cwd, { a: "a\n" }, "A");
  await bridge.json("thread", "push", thread.id);
  for (const line of [
    "fetch",
    `merge --squash origin/${thread.branch}`,
    "commit --message Squashed",
    "push origin main",
  ])
    bridge.git(clone, ...line.split(" "));
  await expect.poll(() => bridge.api.tasks.get.query({ key })).toMatchObject({ status: "done" });
  expect(await bridge.json("thread", "show", thread.id)).toMatchObject({ landed: true, status: "active" });
});

test("a thread takes another base, or outlives a rewritten one, with only its own work", async () => {
  const { bridge, project, thread, show } = await start();
  bridge.git(project.path, "branch", "release");
  commit(bridge, project.path, { next: "n\n" }, "Next");
  await bridge.json("thread", "update", thread.id);
  commit(bridge, thread.cwd, { fix: "f\n" }, "Fix");
  bridge.git(project.path, "commit", "--amend", "--message", "Reworded");
  expect(await show()).toMatchObject({ additions: 1 });
  expect(await bridge.api.landing.merge.mutate({ threadId: thread.id })).toMatchObject({
    ok: false,
    remedy: "rebase",
  });

  expect(await bridge.json("thread", "base", thread.id, "release")).toMatchObject({
    base: "release",
    additions: 1,
  });
  await expect(bridge.api.landing.merge.mutate({ threadId: thread.id, base: "main" })).rejects.toThrow(
    "is now release",
  );
  await bridge.json("thread", "merge", thread.id, "--rebase");
  expect([history(bridge, project.path, "release"), read(thread.cwd, "fix")]).toEqual([
    ["Fix", "First"],
    "f\n",
  ]);
});

test("after a squash elsewhere, only the follow-up is the thread's own", async () => {
  const { bridge, project, thread, show } = await start();
  commit(bridge, thread.cwd, { a: "1\n" }, "One");
  commit(bridge, thread.cwd, { a: "2\n" }, "Two");
  ROUTES["a squash"]((...args) => bridge.git(project.path, ...args), thread.branch);
  expect(await show()).toMatchObject({ landed: true });
  commit(bridge, thread.cwd, { a: "3\n" }, "Three");
  await bridge.json("thread", "merge", thread.id, "--rebase");
  expect(history(bridge, project.path)).toEqual(["Three", "Squashed", "First"]);
});

test("a squash that was reverted has not landed, and can land again", async () => {
  const { bridge, project, thread, show } = await start();
  commit(bridge, thread.cwd, { a: "1\n" }, "One");
  ROUTES["a squash"]((...args) => bridge.git(project.path, ...args), thread.branch);
  bridge.git(project.path, "revert", "--no-edit", "HEAD");
  expect(await show()).toMatchObject({ landed: false });
  await bridge.json("thread", "merge", thread.id, "--squash");
  expect(read(project.path, "a")).toBe("1\n");
});

test("a thread with changes inside a submodule has not landed, and its commit says so", async () => {
  const { bridge, thread, show } = await start();
  bridge.git(
    thread.cwd,
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    bridge.makeRepository("lib"),
    "lib",
  );
  write(thread.cwd, { "lib/README.md": "edited\n" });
  expect((await bridge.cli(["thread", "commit", thread.id, "-m", "Add"])).stderr).toContain(
    "changes in lib have to be committed",
  );
  await bridge.json("thread", "merge", thread.id);
  expect(await show()).toMatchObject({ landed: false });
});

test.for(["files", "reftable"])(
  "with refs in %s, HEAD and an unfinished cherry-pick are read",
  async (format) => {
    const bridge = useGitPrograms(scratchBridge());
    configureGit(bridge, `[init]\ndefaultRefFormat = ${format}\n`);
    const { project, thread, review } = await startReview(await bridge.start());
    const git = (...args) => bridge.git(thread.cwd, ...args);
    expect(git("rev-parse", "--show-ref-format")).toBe(format);
    commit(bridge, project.path, { "README.md": "Theirs\n" }, "Theirs");
    commit(bridge, thread.cwd, { "README.md": "Ours\n" }, "Ours");
    git("update-ref", "refs/tags/HEAD", "main");
    git("branch", "--move", "moved");
    expect(await review.state()).toMatchObject({ branch: "moved", operation: null });

    expect(() => git("cherry-pick", "main")).toThrow("could not apply");
    expect(await review.state()).toMatchObject({ branch: "moved", operation: "cherry-pick" });
    git("cherry-pick", "--abort");
    git("switch", "--detach");
    expect(await review.state()).toMatchObject({ branch: null, operation: null });
  },
);
