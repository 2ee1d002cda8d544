import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { texts } from "../support/agent.ts";
import { untilExists } from "../support/checks.ts";
import { outsideAgent } from "../support/mcp.ts";
import { connectAs, pluginHandle } from "../support/plugins.ts";
import { addHook, numbered, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

const ODD = 'src/café "1".txt';
const TOOL = "plg_conflict-radar_who_changes";
const edited = (line, text) => numbered(20).replace(`line ${line}\n`, `${text}\n`);

async function setUp(...titles) {
  const bridge = await startBridge();
  const files = { "a.txt": numbered(20), "b.txt": numbered(20), [ODD]: "one\n", ".gitignore": "*.log\n" };
  const project = await bridge.addProject("my: app", files);
  const start = (title, more) => bridge.newThread(project, undefined, { title, ...more });
  // First, so that the scan which it makes as it starts finds nothing.
  await bridge.api.plugins.enable.mutate({ id: "conflict-radar" });
  const threads = [];
  for (const title of titles) threads.push(await start(title));
  const radar = pluginHandle(bridge, "conflict-radar");
  const report = ({ id }) => radar.call("report", { threadId: id, fresh: true });
  const clashes = async (thread) =>
    (await report(thread)).clashes.map(({ thread, files }) => [thread?.title ?? "base", ...files.paths]);
  return {
    bridge,
    project,
    threads,
    start,
    report,
    clashes,
    badges: async () => (await radar.row()).ui.badges,
    notices: (thread) => texts(bridge, thread, "notice"),
  };
}

function fingerprint(...folders) {
  const files = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
  );
  const hash = (file) => createHash("sha1").update(readFileSync(file)).digest("hex");
  return files.filter((file) => statSync(file).isFile()).map((file) => `${file} ${hash(file)}`);
}

test("a guest is shown conflicts, and sets off no warning", async () => {
  const { bridge, threads, report, notices } = await setUp("One", "Two");
  for (const { cwd, title } of threads) write(cwd, { "a.txt": edited(2, title) });
  const guest = await connectAs(bridge, { role: "guest" });
  const input = { threadId: threads[0].id };
  const seen = await guest.plugins.invoke.mutate({ id: "conflict-radar", method: "report", input });
  expect(seen.clashes).toHaveLength(1);
  expect(await notices(threads[0])).toEqual([]);
  await report(threads[0]);
  expect(await notices(threads[0])).toHaveLength(1);
});

test("its marks follow an undo and a redo", async () => {
  const { bridge, threads, badges } = await setUp("One", "Two");
  const [, { id }] = threads;
  // The second turn changes no count of lines, so only the files tell.
  for (const thread of threads) await bridge.turn(thread, "shell sed -i 's/^line 2$/same/' a.txt");
  await bridge.turn(threads[1], "shell sed -i 's/^same$/other/' a.txt");
  await expect.poll(badges).toHaveLength(2);
  await bridge.api.review.undo.mutate({ threadId: id, unclaimed: "undo" });
  await expect.poll(badges).toEqual([]);
  await bridge.api.review.redo.mutate({ threadId: id });
  await expect.poll(badges).toHaveLength(2);
});

test("it finds conflicts in committed, edited and untracked files, and touches nothing", async () => {
  const { bridge, project, threads, clashes } = await setUp("One", "Two");
  const [one, two] = threads;
  write(one.cwd, {
    "a.txt": edited(2, "one"),
    "b.txt": edited(2, "one"),
    "new.txt": "one",
    "x.log": "one",
    both: "one",
  });
  bridge.git(one.cwd, "commit", "--message", "One", "a.txt");
  rmSync(join(one.cwd, ODD));
  write(two.cwd, {
    "a.txt": edited(2, "two"),
    "b.txt": edited(19, "two"),
    "new.txt": "two",
    "x.log": "two",
    [ODD]: "two\n",
    "both/file": "two",
  });
  addHook(project, "post-index-change", "touch hooked");
  await Promise.all(threads.map((thread) => bridge.settled(thread)));

  const before = fingerprint(project.path, one.cwd, two.cwd);
  expect(await clashes(one)).toEqual([["Two", "a.txt", "both", "new.txt", ODD]]);
  expect(fingerprint(project.path, one.cwd, two.cwd)).toEqual(before);
  expect(readdirSync(join(bridge.home, "plugins/data/conflict-radar/scratch"))).toEqual([]);
});

test("each thread is warned once, again for a new file, and told when it is clear", async () => {
  const { bridge, threads, report, notices } = await setUp("One", "Two");
  const [one, two] = threads;
  const warning = (other, files) =>
    `Conflict radar: This thread's changes conflict with “${other}” in ${files}.`;
  await bridge.turn(one, "shell echo one > a.txt; echo one > b.txt");
  await bridge.turn(two, "shell echo two > a.txt");
  await expect.poll(() => notices(one)).toEqual([warning("Two", "a.txt")]);
  await expect.poll(() => notices(two)).toEqual([warning("One", "a.txt")]);

  await bridge.api.plugins.reload.mutate({ id: "conflict-radar" });
  await bridge.turn(one, "say nothing new");
  await report(one);
  await bridge.turn(two, "shell echo two > b.txt");
  await expect.poll(() => notices(one)).toEqual([warning("Two", "a.txt"), warning("Two", "a.txt, b.txt")]);

  await bridge.api.threads.archive.mutate({ threadId: two.id });
  await expect.poll(async () => (await notices(one)).at(-1)).toContain("conflicts are gone");
  expect(await report(two)).toMatchObject({ problem: "Only open threads are checked." });
});

test("a conflict with the base is not blamed on a thread that started later", async () => {
  const { bridge, project, threads, start, clashes, report } = await setUp("Early");
  write(threads[0].cwd, { "a.txt": edited(2, "early") });
  write(project.path, { "a.txt": edited(2, "main") });
  bridge.git(project.path, "commit", "--all", "--message", "Move on");
  const late = await start("Late");
  write(late.cwd, { "b.txt": edited(2, "late") });
  expect(await clashes(threads[0])).toEqual([["base", "a.txt"]]);
  expect(await clashes(late)).toEqual([]);

  const inPlace = await start("In place", { worktree: false });
  write(project.path, { "b.txt": edited(2, "in place") });
  expect(await clashes(inPlace)).toEqual([["Late", "b.txt"]]);

  rmSync(late.cwd, { recursive: true });
  expect(await report(late)).toMatchObject({ problem: "Its folder is gone." });
  expect(await report(inPlace)).toMatchObject({ problem: null, unchecked: [{ title: "Late" }] });
});

test("a merge that is committed in the middle of a scan is no conflict", async () => {
  const { bridge, project, threads, clashes } = await setUp("Merging");
  const [{ cwd }] = threads;
  for (const folder of [cwd, project.path]) {
    write(folder, { "a.txt": edited(2, folder) });
    bridge.git(folder, "commit", "--all", "--message", "Edit");
  }
  expect(() => bridge.git(cwd, "merge", "main")).toThrow();
  write(cwd, { "a.txt": edited(2, "both") });
  bridge.git(cwd, "add", "a.txt");
  // A filter holds the scan while it reads the files.
  const data = join(bridge.home, "plugins/data/conflict-radar");
  const hold = `touch ${data}/held; ${untilExists(`${data}/go`)}`;
  const filter = `if [ "$GIT_AUTHOR_NAME" = "Conflict radar" ]; then ${hold}; fi; cat`;
  bridge.git(cwd, "config", "filter.hold.clean", filter);
  write(cwd, { ".gitattributes": "new.txt filter=hold\n", "new.txt": "new\n" });

  const found = clashes(threads[0]);
  await expect.poll(() => readdirSync(data)).toContain("held");
  bridge.git(cwd, "commit", "--no-edit");
  write(data, { go: "" });
  expect(await found).toEqual([]);
});

test("its marks follow a merge that changes no file", async () => {
  const { bridge, project, threads, badges } = await setUp("Merging");
  const [{ id, cwd }] = threads;
  write(project.path, { "a.txt": edited(2, "main") });
  bridge.git(project.path, "commit", "--all", "--message", "Move on");
  await bridge.turn(threads[0], "shell sed -i 's/^line 2$/mine/' a.txt");
  await expect.poll(badges).toHaveLength(1);
  await bridge.api.threads.report.query({ threadId: id });
  bridge.git(cwd, "commit", "--all", "--message", "Mine");
  bridge.git(cwd, "merge", "--strategy=ours", "--no-edit", "main");
  await bridge.api.threads.report.query({ threadId: id });
  await expect.poll(badges).toEqual([]);
});

test("where two bases disagree, only a file that both threads changed is theirs to resolve", async () => {
  const { bridge, project, start, clashes } = await setUp();
  bridge.git(project.path, "branch", "release");
  for (const branch of ["release", "main"]) {
    bridge.git(project.path, "switch", "--quiet", branch);
    write(project.path, { "a.txt": edited(2, branch) });
    bridge.git(project.path, "commit", "--all", "--message", branch);
  }
  const feature = await start("Feature");
  const fix = await start("Fix", { baseBranch: "release" });
  write(feature.cwd, { "b.txt": edited(2, "feature") });
  write(fix.cwd, { "b.txt": edited(2, "fix") });
  expect(await clashes(feature)).toEqual([["Fix", "b.txt"]]);
});

test("the order leaves the thread with the most conflicts for last, and git agrees", async () => {
  const { bridge, project, threads, report } = await setUp("Wide", "Left", "Right", "Idle");
  const [wide, left, right] = threads;
  write(wide.cwd, { "a.txt": edited(2, "wide"), "b.txt": edited(2, "wide") });
  write(left.cwd, { "a.txt": edited(2, "left") });
  write(right.cwd, { "b.txt": edited(2, "right") });
  const { order } = await report(wide);
  expect(order.map(({ thread, conflicts }) => [thread.title, ...conflicts.paths])).toEqual([
    ["Left"],
    ["Right"],
    ["Wide", "a.txt", "b.txt"],
  ]);

  const merge = ({ cwd, branch }) => {
    bridge.git(cwd, "commit", "--all", "--message", "Work");
    bridge.git(project.path, "merge", "--no-edit", branch);
  };
  [left, right].forEach(merge);
  expect(() => merge(wide)).toThrow();
});

test("an agent asks who else is changing a file", async () => {
  const { bridge, threads } = await setUp("One", "Two");
  const [one, two] = threads;
  write(one.cwd, { [ODD]: "mine\n", "b.txt": "mine\n" });
  write(two.cwd, { [ODD]: "theirs\n" });
  const ask = async (path) => {
    await bridge.turn(one, `mcp ${TOOL} ${JSON.stringify({ path })}`);
    return (await texts(bridge, one, "agent")).at(-1);
  };
  const answer = async (path) => JSON.parse((await ask(path)).replace("Result: ", "")).threads;

  for (const path of [ODD, "./src/", join(one.cwd, ODD)])
    expect(await answer(path)).toMatchObject([
      { title: "Two", branch: two.branch, conflictsWithYours: [ODD] },
    ]);
  expect(await answer("b.txt")).toEqual([]);
  expect(await answer("sr")).toEqual([]);
  expect(await ask("../elsewhere")).toMatch(/^Refused.*outside/);
  const outside = await (await outsideAgent(bridge, "read-only")).call(TOOL, { path: ODD });
  expect(outside.threads.map(({ title }) => title)).toEqual(["One", "Two"]);
});

test("a folder that is no repository is said to be unchecked", async () => {
  const { bridge, report } = await setUp();
  const project = await bridge.api.projects.add.mutate({ path: bridge.writeFolder("plain") });
  expect((await report(await bridge.newThread(project))).problem).toBe("Its folder is not a git repository.");
});
