import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { texts } from "../support/agent.ts";
import { startGitHub } from "../support/github.ts";
import { commit, history, useGitPrograms } from "../support/repositories.ts";
import { scratchBridge } from "../support/vitest.ts";

const TEMPLATE = { ".github/PULL_REQUEST_TEMPLATE.md": "\uFEFF## Why\r\n\r\n## Café\r\n" };

/** A shallow clone of acme/app, with the real gh. */
async function start(host) {
  const bridge = useGitPrograms(scratchBridge({ deadlines: { git_watch: 200 } }));
  const { github, publish } = await startGitHub(bridge, host);
  onTestFinished(() => github.close());
  const source = bridge.makeRepository("source", TEMPLATE);
  const hosted = publish(source);
  bridge.git(bridge.userHome, "clone", "--depth=1", hosted.url, "app");
  await bridge.start();
  const project = await bridge.json("project", "add", join(bridge.userHome, "app"));
  const thread = await bridge.newThread(project, undefined, { title: "--web $(title)" });
  commit(bridge, thread.cwd, { a: "a\n" }, "Work");
  const pr = (command, ...args) => bridge.json("thread", "pr", command, thread.id, ...args);
  return { bridge, github, hosted, project, thread, pr, fork: () => publish(source, "me") };
}

test.for(["github.com", "github.test"])(
  "on %s, a draft is opened with the template, reviewed, and merged once its checks pass",
  async (host) => {
    const { bridge, github, hosted, thread, pr } = await start(host);
    expect(await pr("open")).toEqual({ url: `https://${host}/acme/app/pull/9` });
    const [pull] = github.pulls;
    expect(pull).toMatchObject({
      title: "--web $(title)",
      body: "## Why\n\n## Café\n",
      isDraft: true,
      headRefName: thread.branch,
      baseRefName: "main",
    });
    expect(await bridge.api.review.state.query({ threadId: thread.id })).toMatchObject({
      unpushed: 0,
      pushed: true,
    });

    const headRefOid = bridge.git(thread.cwd, "rev-parse", "HEAD");
    const check = { name: "test" };
    Object.assign(pull, {
      headRefOid,
      checks: [check],
      reviews: [
        ["reviewer", "Nearly"],
        ["maintainer", ""],
      ],
      threads: [
        { id: "open", path: "a", line: 1, quote: "a", remarks: [["reviewer", "Rename\r\nthis"]] },
        { id: "done", path: "a", line: 1, isResolved: true, remarks: [["reviewer", "Old"]] },
      ],
    });
    expect((await pr("show")).comments).toMatchObject([
      { place: null },
      { id: "open", place: { path: "a", line: 1, quote: "a" } },
    ]);
    await pr("send", "open");
    await bridge.settled(thread);
    expect(await texts(bridge, thread, "user")).toEqual([
      expect.stringMatching(/orders\.\n\n## a:1\n\n> reviewer: Rename\n> this$/),
    ]);

    await expect(pr("merge")).rejects.toThrow("still a draft");
    await pr("ready");
    expect(await pr("merge", "--squash")).toMatchObject({ state: "open", mergesBy: "squash" });
    await bridge.stop();
    await bridge.start();
    github.onMerge = () =>
      bridge.git(
        hosted.path,
        "update-ref",
        "refs/heads/main",
        bridge.git(hosted.path, "commit-tree", "-p", "main", "-m", "Squashed", `${headRefOid}^{tree}`),
      );
    check.conclusion = "SUCCESS";
    await expect
      .poll(() => bridge.api.threads.get.query({ threadId: thread.id }))
      .toMatchObject({ landed: true });
    expect(pull.mergedWith).toMatchObject({ mergeMethod: "SQUASH", expectedHeadOid: headRefOid });
  },
);

test.for([
  [
    "a failed check",
    (pull) => Object.assign(pull.checks[0], { conclusion: "FAILURE" }),
    "These checks failed: test",
  ],
  ["a new push", (pull) => Object.assign(pull, { headRefOid: "b".repeat(40), checks: [] }), "newer commits"],
])("%s calls the merge off", async ([, change, reason]) => {
  const { bridge, github, thread, pr } = await start();
  github.pulls.push(
    { number: 3, headRefName: thread.branch, fork: "stranger" },
    { number: 4, headRefName: thread.branch, checks: [{ name: "test" }] },
  );
  expect(await pr("merge")).toMatchObject({ number: 4, mergesBy: "merge" });
  change(github.pulls[1]);
  await expect.poll(() => texts(bridge, thread, "notice")).toEqual([expect.stringContaining(reason)]);
  expect(await pr("show")).toMatchObject({ state: "open", mergesBy: null });
});

test("no pull request is opened from the default branch, and nothing is pushed to it", async () => {
  const { bridge, github, hosted, project } = await start();
  const thread = await bridge.newThread(project, undefined, { worktree: false });
  commit(bridge, project.path, { b: "b\n" }, "Unreviewed");
  const open = () => bridge.json("thread", "pr", "open", thread.id);
  await expect(open()).rejects.toThrow("is on main, where a push would land its work");
  expect(history(bridge, hosted.path, "main")).toEqual(["First"]);

  bridge.git(project.path, "switch", "--create", "mine");
  await open();
  expect(github.pulls).toMatchObject([{ headRefName: "mine", baseRefName: "main" }]);
  expect(history(bridge, hosted.path, "main")).toEqual(["First"]);
});

test("a branch that is pushed to a fork is named with its owner", async () => {
  const { bridge, github, project, pr, fork } = await start();
  bridge.git(project.path, "remote", "rename", "origin", "upstream");
  bridge.git(project.path, "remote", "add", "origin", fork().url);
  await pr("open", "--no-draft", "--body", "Mine");
  expect(github.pulls).toMatchObject([{ fork: "me", isDraft: false, body: "Mine" }]);
});

test("the list asks for no checks, and a fork's pull request is taken up and pushed back", async () => {
  const { bridge, github, hosted, project, thread, fork } = await start();
  const theirs = fork();
  bridge.git(thread.cwd, "push", hosted.url, "HEAD:refs/pull/7/head");
  bridge.git(thread.cwd, "push", theirs.url, "HEAD:refs/heads/fix");
  github.pulls.push({
    number: 7,
    fork: "me",
    checks: [
      { name: "test", conclusion: "FAILURE", startedAt: "2025-01-01T00:00:00Z" },
      { context: "deploy", state: "SUCCESS" },
    ],
  });
  const { pulls } = bridge.api;
  expect(await pulls.list.query({ projectId: project.id })).toMatchObject({
    pulls: [{ number: 7, fork: "me/app" }],
  });
  expect(github.requests.map(({ query }) => query).join()).not.toContain("statusCheckRollup");
  expect(await pulls.checks.query({ projectId: project.id, number: 7 })).toMatchObject([
    { state: "failed" },
    { state: "passed" },
  ]);

  const started = await pulls.startThread.mutate({
    id: randomUUID(),
    projectId: project.id,
    provider: "test",
    number: 7,
  });
  const unpushed = async () => (await bridge.api.review.state.query({ threadId: started.id })).unpushed;
  commit(bridge, started.cwd, { b: "b\n" }, "Fixed");
  expect(await unpushed()).toBe(1);
  await bridge.json("thread", "push", started.id);
  expect([await unpushed(), history(bridge, theirs.path, "fix")[0]]).toEqual([0, "Fixed"]);
});

test("the advice to sign in names the project's own host", async () => {
  const { bridge, project } = await start("github.com");
  bridge.git(project.path, "remote", "set-url", "origin", "https://git.example.test/acme/app.git");
  expect((await bridge.api.pulls.list.query({ projectId: project.id })).problem.text).toContain(
    "gh auth login --hostname git.example.test",
  );
});
