import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { improvise, texts } from "../support/agent.ts";
import { becomes, MENDING, untilExists } from "../support/checks.ts";
import { startQueue, states } from "../support/landing-queue.ts";
import { addBareRemote, addHook, read, write } from "../support/review.ts";

const inState = (bridge, thread, state) => becomes(bridge, thread, ({ landing }) => landing?.state === state);

/** A check that says when it has begun, and ends when it is told to. */
const gated = (folder) => ({ check: `touch ${folder}/began; ${untilExists(`${folder}/go`)}; sh check.sh` });
const began = (folder) => expect.poll(() => existsSync(join(folder, "began"))).toBe(true);

test("ten threads land through two conflicts, a failure and two kills, and the base is always green", {
  timeout: 180_000,
}, async () => {
  const { bridge, project, worked, land, wait, folder } = await startQueue();
  const remote = addBareRemote(bridge, project);
  const pushed = bridge.git(remote, "rev-parse", "main");
  const commands = Array.from({ length: 10 }, (_, index) => `echo ${index} > src/${index}.txt`);
  for (const index of [0, 2, 7]) commands[index] += `; echo by ${index} >> src/list.txt`;
  commands[4] += "; echo BROKEN >> src/4.txt";
  const threads = [];
  for (const [index, command] of commands.entries()) threads.push(await worked(`Work ${index}`, command));
  improvise(bridge, `${untilExists(`${folder}/go`)}; ${MENDING}`);
  await land("add", "--no-look", ...threads.map(({ id }) => id));

  // Once while agents are fixing and the others go on, and once as the base is about to move.
  await inState(bridge, threads[5], "checking");
  expect(states(await bridge.api.landingQueue.list.query()).slice(0, 5)).toEqual([
    "landed",
    "landed",
    "fixing",
    "landed",
    "fixing",
  ]);
  await bridge.stop("SIGKILL");
  addHook(
    project,
    "post-merge",
    `[ "$PWD" = ${project.path} ] && rm "$0" && touch ${folder}/moved && ${untilExists("never")}`,
  );
  await bridge.start();
  await expect.poll(() => existsSync(join(folder, "moved")), { timeout: 30_000 }).toBe(true);
  await bridge.stop("SIGKILL");
  write(folder, { go: "" });
  await bridge.start();

  expect(await wait()).toEqual(Array(10).fill("landed"));
  expect((await land("list")).map(({ tries }) => tries).join("")).toMatch(/^00[12]0100[12]00$/);
  expect(read(project.path, "src/list.txt").trim().split("\n").sort()).toEqual([
    "by 0",
    "by 2",
    "by 7",
    "first",
  ]);
  expect(readdirSync(join(project.path, "src"))).toHaveLength(11);
  const tips = bridge.git(project.path, "reflog", "--format=%H", "main").split("\n");
  expect(tips).toHaveLength(12);
  const copy = join(bridge.folder, "copy");
  bridge.git(bridge.folder, "clone", "--quiet", project.path, copy);
  for (const commit of new Set([
    ...tips,
    ...bridge.git(copy, "rev-list", "--first-parent", "main").split("\n"),
  ])) {
    bridge.git(copy, "checkout", "--quiet", commit);
    execFileSync("sh", ["check.sh"], { cwd: copy });
  }
  expect([bridge.git(project.path, "status", "--short"), bridge.git(remote, "rev-parse", "main")]).toEqual([
    "",
    pushed,
  ]);
  expect((await bridge.json("thread", "list")).map(({ landed }) => landed)).toEqual(Array(10).fill(true));
});

test.for(["merge", "squash", "rebase"])(
  "by %s, what an agent fixed waits for a look while the others go on",
  async (landBy) => {
    const { bridge, project, worked, land, wait } = await startQueue();
    await bridge.api.projects.update.mutate({ projectId: project.id, landBy });
    const [one, broken, clashing, last] = [
      await worked("One", "echo one >> src/list.txt"),
      await worked("Broken", "echo BROKEN > src/b"),
      await worked("Clashing", "echo two >> src/list.txt"),
      await worked("Last", "touch src/last"),
    ];
    await land("add", one.id, broken.id, clashing.id, last.id);
    expect(await wait()).toEqual(["landed", "look", "look", "landed"]);
    expect(
      (await bridge.json("thread", "diff", broken.id, "--queued")).files.map(({ path }) => path),
    ).toEqual(["src/b"]);
    await expect(
      bridge.api.landingQueue.release.mutate({ threadId: broken.id, tree: "other" }),
    ).rejects.toThrow("changed again");

    write(clashing.cwd, { "src/unseen": "" });
    for (const { id } of [broken, clashing]) await land("approve", id);
    expect(await wait()).toEqual(["landed", "landed", "look", "landed"]);
    await land("add", clashing.id);
    expect(await wait()).toEqual(Array(4).fill("landed"));
    expect(read(project.path, "src/b")).toBe("mended\n");
    expect(
      bridge.git(project.path, "log", "--first-parent", "--format=%s", "-G", "BROKEN", "--", "src"),
    ).toBe("");
    expect(bridge.git(project.path, "rev-list", "--merges", "main") === "").toBe(landBy !== "merge");
  },
);

test("two that pass alone and fail together do not both land, and without fixing nothing is left half done", async () => {
  const { bridge, project, worked, land, wait } = await startQueue(() => ({
    check: "test $(ls src | wc -l) -le 2",
  }));
  const threads = [
    await worked("A", "echo a | tee src/a >> src/list.txt"),
    await worked("B", "touch src/b"),
    await worked("C", "echo c >> src/list.txt"),
  ];
  await land("add", "--no-fix", ...threads.map(({ id }) => id));
  await wait();
  expect((await land("list")).map(({ state, reason }) => `${state}: ${reason}`)).toEqual([
    "landed: Merged into main",
    "rejected: The check fails on top of main.",
    "rejected: It conflicts with main.",
  ]);
  expect(readdirSync(join(project.path, "src"))).toEqual(["a", "list.txt"]);
  expect([read(threads[2].cwd, "src/list.txt"), bridge.git(threads[2].cwd, "status", "--short")]).toEqual([
    "first\nc\n",
    "",
  ]);
  expect(await texts(bridge, threads[1], "user")).toHaveLength(1);
  await expect(land("add", threads[1].id, threads[0].id)).rejects.toThrow("no changes to land");
  expect(states(await land("remove", threads[2].id))).toEqual(["landed", "rejected"]);
});

test("an agent has a limited number of tries, and one that is stopped has no more", async () => {
  const { bridge, worked, land } = await startQueue(undefined, { fix_rounds: 2 });
  const thread = await worked("Broken", "echo BROKEN > src/b");
  improvise(bridge, "true");
  await land("add", thread.id);
  expect(await land("wait")).toMatchObject([
    { state: "rejected", reason: expect.stringContaining("had 2 tries") },
  ]);

  improvise(bridge, untilExists("never"));
  await land("add", thread.id);
  await becomes(bridge, thread, ({ turn }) => turn?.state === "running");
  expect(await bridge.cli(["land", "wait", "--timeout", "0"])).toMatchObject({ exitCode: 1 });
  await bridge.json("thread", "stop", thread.id);
  expect(await land("wait")).toMatchObject([{ state: "rejected", reason: "Its agent was stopped." }]);
});

test("a commit to the base during the check is checked too, and the user's edits hold the thread back", async () => {
  const { bridge, project, worked, land, wait, folder } = await startQueue(gated);
  const thread = await worked("Work", "echo work >> src/list.txt");
  await land("add", "--no-fix", thread.id);
  await began(folder);
  write(project.path, { "src/user": "BROKEN" });
  bridge.git(project.path, "add", "--all");
  bridge.git(project.path, "commit", "--message", "The user's");
  write(folder, { go: "" });
  expect(await wait()).toEqual(["rejected"]);

  bridge.git(project.path, "revert", "--no-edit", "HEAD");
  write(project.path, { "src/list.txt": "mine\n" });
  await land("add", thread.id);
  expect(await land("wait")).toMatchObject([
    { hold: "blocked", reason: expect.stringContaining("src/list.txt") },
  ]);
  expect(read(project.path, "src/list.txt")).toBe("mine\n");
  bridge.git(project.path, "checkout", ".");
  await land("approve", thread.id);
  expect(await wait()).toEqual(["landed"]);
});

test("a thread that is taken out, archived or edited during its check does not land", async () => {
  const { bridge, project, worked, land, wait, folder } = await startQueue(gated);
  const threads = [
    await worked("A", "touch src/a"),
    await worked("B", "touch src/b"),
    await worked("C", "touch src/c"),
  ];
  await land("add", ...threads.map(({ id }) => id));
  for (const disturb of [
    () => land("remove", threads[0].id),
    () => bridge.json("thread", "archive", threads[1].id),
    () => [write(threads[2].cwd, { "src/c": "edited" }), write(folder, { go: "" })],
  ]) {
    await began(folder);
    rmSync(join(folder, "began"));
    await disturb();
  }
  expect(await wait()).toEqual(["look"]);
  expect(readdirSync(join(project.path, "src"))).toEqual(["list.txt"]);
});

test("an agent that weakens the check to pass it gets no further without consent", async () => {
  const { bridge, worked, land, wait } = await startQueue();
  const thread = await worked("Broken", "echo BROKEN > src/b");
  improvise(bridge, "echo true > check.sh");
  await land("add", "--no-look", thread.id);
  expect(await wait()).toEqual(["consent"]);
  await expect(land("approve", thread.id)).rejects.toThrow("has changed check.sh");
});
