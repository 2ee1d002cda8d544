import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { improvise } from "../support/agent.ts";
import { becomes, untilExists } from "../support/checks.ts";
import { startQueue } from "../support/landing-queue.ts";
import { read, write } from "../support/review.ts";

test("keeping only its own side of a conflict waits for a look, which shows the loss", async () => {
  const { bridge, project, worked, land, wait } = await startQueue();
  const [one, two] = [
    await worked("One", "echo one >> src/list.txt"),
    await worked("Two", "echo two >> src/list.txt"),
  ];
  improvise(bridge, "git checkout --ours src/list.txt; git commit --all --no-edit");
  await land("add", one.id, two.id);
  expect(await wait()).toEqual(["landed", "look"]);
  const { hunks } = await bridge.api.review.file.query({
    threadId: two.id,
    queued: true,
    path: "src/list.txt",
  });
  expect(hunks[0].lines).toContain("-one");
  expect(read(project.path, "src/list.txt")).toBe("first\none\n");
});

test("work that the agent drops has not landed", async () => {
  const { bridge, project, worked, land, wait } = await startQueue();
  await bridge.api.projects.update.mutate({ projectId: project.id, landBy: "rebase" });
  const [one, two] = [
    await worked("One", "echo one >> src/list.txt"),
    await worked("Two", "echo two >> src/list.txt"),
  ];
  improvise(bridge, "git rebase --skip");
  await land("add", "--no-look", one.id, two.id);
  expect(await wait()).toEqual(["landed", "rejected"]);
});

test("a queued thread gets past the check neither by a merge by hand, nor when the check goes", async () => {
  const { bridge, project, worked, land, wait, folder } = await startQueue();
  const thread = await worked("Broken", "echo BROKEN > src/b");
  improvise(bridge, untilExists(`${folder}/go`));
  await land("add", thread.id);
  await becomes(bridge, thread, ({ landing }) => landing.state === "fixing");
  bridge.git(project.path, "switch", "--detach", "HEAD~1");
  write(folder, { go: "" });
  expect(await wait()).toEqual(["blocked"]);
  await expect(bridge.json("thread", "merge", thread.id)).rejects.toThrow("in the landing queue");
  expect(bridge.git(project.path, "ls-tree", "--name-only", "main", "src/b")).toBe("");
});

test("a pass that may rest on an ignored file is pointed out once", async () => {
  const { worked, land, wait } = await startQueue(() => ({ files: { ".gitignore": "lib/\n*.log\n" } }));
  const thread = await worked("Work", "mkdir src/lib; touch src/main.sh src/lib/helper.sh run.log");
  await land("add", "--no-look", thread.id);
  expect(await land("wait")).toMatchObject([
    { hold: "look", reason: expect.stringMatching(/land: src\/lib\/helper\.sh\.$/) },
  ]);
  await land("approve", thread.id);
  expect(await wait()).toEqual(["landed"]);
});

test("what a stopped turn has left does not land", async () => {
  const { bridge, project, land, wait } = await startQueue();
  improvise(bridge, `touch src/half; ${untilExists("never")}`);
  const thread = await bridge.newThread(project, "Do it");
  await expect.poll(() => existsSync(join(thread.cwd, "src/half"))).toBe(true);
  await land("add", thread.id);
  await bridge.json("thread", "stop", thread.id);
  expect(await wait()).toEqual(["rejected"]);
  await land("add", thread.id);
  expect(await wait()).toEqual(["landed"]);
});
