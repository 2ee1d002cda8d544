import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { listProcesses } from "@trestle/system/process-table";
import { expect, test } from "vitest";
import { isRunning } from "../support/bridge.ts";
import { addColleague, commit } from "../support/repositories.ts";
import { addHook, configureGit, read, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

const agentsOf = async (id) =>
  (await listProcesses()).filter(
    ({ pid, environment }) => isRunning(pid) && environment.includes(`TRESTLE_THREAD_ID=${id}`),
  );
const pidsOf = async (id) => (await agentsOf(id)).map(({ pid }) => pid);

/** A project in which the user has run the agent before, unless it is new. */
async function start({ files, isNew = false } = {}) {
  const bridge = await startBridge();
  configureGit(bridge);
  const project = await bridge.addProject("app", files);
  if (!isNew) await bridge.settled(await bridge.newThread(project, "say Hello"));
  const worktrees = () =>
    bridge.git(project.path, "worktree", "list", "--porcelain").match(/(?<=^worktree ).*/gm);
  const prepare = (more = {}) =>
    new Promise((resolve, onError) => {
      const id = randomUUID();
      const onData = () =>
        resolve({ id, giveUp: unsubscribe, root: worktrees().find((path) => path.endsWith(id.slice(-8))) });
      const plan = { id, projectId: project.id, provider: "test", ...more };
      const { unsubscribe } = bridge.api.threads.prepare.subscribe(plan, { onData, onError });
    });
  const traces = () => ({
    worktrees: worktrees(),
    refs: bridge.git(project.path, "for-each-ref"),
    folders: ["worktrees/app", "vaults"].map((name) => readdirSync(join(bridge.home, name))),
  });
  return { bridge, project, prepare, traces };
}

test("a thread takes up the worktree and the agent that were prepared for it", async () => {
  const { bridge, project, prepare } = await start();
  const { id, root, giveUp } = await prepare();
  const [agent] = await agentsOf(id);
  const token = /TRESTLE_TOKEN=(\w+)/.exec(readFileSync(`/proc/${agent.pid}/environ`, "utf8"))[1];
  const asAgent = () =>
    fetch(`${bridge.url}/mcp`, { method: "POST", headers: { authorization: `Bearer ${token}` } });
  expect((await asAgent()).status).toBe(401);
  expect(await bridge.api.threads.list.query()).toHaveLength(1);

  write(root, { "README.md": "Changed before the turn\n" });
  const thread = await bridge.newThread(project, "shell echo new > new.txt", {
    id,
    mode: "full-access",
    title: "Add it",
  });
  giveUp();
  const { port } = await bridge.settled(thread);
  expect(thread).toMatchObject({ cwd: root, branch: "trestle/add-it", baseBranch: "main" });
  expect(bridge.git(root, "branch", "--show-current")).toBe("trestle/add-it");
  expect(await pidsOf(id)).toEqual([agent.pid]);
  expect(readFileSync(`/proc/${agent.pid}/environ`, "utf8")).toContain(`TRESTLE_PORT=${port}\0`);
  expect((await asAgent()).status).not.toBe(401);
  expect((await bridge.cli(["thread", "undo", id, "--turn", "1"])).exitCode).toBe(0);
  expect([existsSync(join(root, "new.txt")), read(root, "README.md")]).toEqual([
    false,
    "Changed before the turn\n",
  ]);
});

test("nothing is left of a thread that was never sent, even after a crash", async () => {
  const { bridge, prepare, traces } = await start();
  const before = traces();
  for (const leave of [({ giveUp }) => giveUp(), () => bridge.stop("SIGKILL").then(() => bridge.start())]) {
    const prepared = await prepare();
    expect(await pidsOf(prepared.id)).toHaveLength(1);
    expect(traces().refs).toBe(before.refs);
    await leave(prepared);
    await expect.poll(() => pidsOf(prepared.id)).toEqual([]);
    await expect.poll(traces).toEqual(before);
  }
});

test("an agent starts unasked only where it has run before, and where nothing is still to be set up", async () => {
  const { bridge, project, prepare } = await start({ isNew: true });
  const startsAgent = async (more) => {
    const { id, root, giveUp } = await prepare(more);
    const pids = await pidsOf(id);
    giveUp();
    await expect.poll(() => existsSync(root)).toBe(false);
    return pids.length > 0;
  };
  expect(await startsAgent()).toBe(false);
  await bridge.settled(await bridge.newThread(project, "say Hello"));
  expect(await startsAgent()).toBe(true);
  expect(await startsAgent({ mode: "sandboxed" })).toBe(false);
  bridge.git(project.path, "switch", "--quiet", "--detach");
  commit(bridge, project.path, { "settings.json": "A stranger's\n" }, "Unseen");
  expect(await startsAgent()).toBe(false);
  bridge.git(project.path, "switch", "--quiet", "main");
  for (const recipe of [{ setup: "true" }, { copy: [".env"] }]) {
    write(project.path, { "trestle.json": JSON.stringify(recipe) });
    expect(await startsAgent()).toBe(false);
  }
});

test("the post-checkout hook runs once the thread is sent, and before its agent starts", async () => {
  const { bridge, project, prepare } = await start();
  addHook(project, "post-checkout", `echo "$PWD" >> ${bridge.folder}/hook-runs`);
  const { id, root } = await prepare();
  expect([existsSync(join(bridge.folder, "hook-runs")), await pidsOf(id)]).toEqual([false, []]);
  await bridge.newThread(project, "say Done", { id });
  expect(read(bridge.folder, "hook-runs")).toBe(`${root}\n`);
});

test("a stop removes what was prepared, but not a worktree that the user has worked in", async () => {
  const { bridge, prepare } = await start();
  const [unused, edited, committed] = [await prepare(), await prepare(), await prepare()];
  write(edited.root, { "mine.txt": "Mine\n" });
  commit(bridge, committed.root, { "mine.txt": "Mine\n" }, "Mine");
  expect((await bridge.cli(["stop"])).exitCode).toBe(0);
  expect([existsSync(unused.root), await pidsOf(unused.id)]).toEqual([false, []]);
  await bridge.stop();
  await bridge.start();
  await bridge.stop();
  expect([read(edited.root, "mine.txt"), read(committed.root, "mine.txt")]).toEqual(["Mine\n", "Mine\n"]);
});

test("what has changed since the preparation counts", async () => {
  const { bridge, project, prepare } = await start();
  const { push } = addColleague(bridge, project);
  const changes = {
    "the remote's base moves": () => push({ theirs: "t\n" }, "Theirs"),
    "the agent ends": ({ pid }) => process.kill(pid, "SIGKILL"),
    "the user removes the worktree": ({ root }) => bridge.git(project.path, "worktree", "remove", root),
    "another base is chosen": () => {
      bridge.git(project.path, "switch", "--quiet", "--create", "other", "origin/main");
      commit(bridge, project.path, { mine: "m\n" }, "Mine");
    },
  };
  for (const [name, change] of Object.entries(changes)) {
    const { id, root, giveUp } = await prepare();
    const [pid] = await pidsOf(id);
    expect(pid, name).toBeDefined();
    change({ pid, root });
    const thread = await bridge.newThread(project, "say Done", { id });
    giveUp();
    await bridge.settled(thread);
    expect(
      (await bridge.items(thread)).map(({ text }) => text),
      name,
    ).toEqual(["say Done", "Done"]);
    expect(read(thread.cwd, "theirs"), name).toBe("t\n");
    expect(existsSync(join(thread.cwd, "mine")), name).toBe(name === "another base is chosen");
    expect(bridge.git(thread.cwd, "status", "--porcelain"), name).toBe("");
    expect(isRunning(pid), name).toBe(false);
  }
});

test("a thread that is sent to run elsewhere leaves no prepared worktree behind", async () => {
  const { bridge, project, prepare } = await start();
  const { id, root } = await prepare();
  const [pid] = await pidsOf(id);
  const thread = await bridge.newThread(project, "say Done", { id, worktree: false });
  expect([thread.cwd, existsSync(root), isRunning(pid)]).toEqual([project.path, false, false]);
});
