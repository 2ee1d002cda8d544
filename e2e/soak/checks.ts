import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { listProcesses } from "@trestle/system/process-table";
import Sqlite from "better-sqlite3";
import { expect } from "vitest";

const entries = (folder) => (existsSync(folder) ? readdirSync(folder) : []);

function expectOnce(entriesAsked, keyOf, found) {
  const counts = new Map();
  for (const key of found) counts.set(key, (counts.get(key) ?? 0) + 1);
  for (const { input, acknowledged } of entriesAsked) {
    const count = counts.get(keyOf(input)) ?? 0;
    expect(acknowledged ? [1] : [0, 1], `copies of ${keyOf(input)}`).toContain(count);
    counts.delete(keyOf(input));
  }
  expect([...counts.keys()], "stored, but never asked for").toEqual([]);
}

/** A setting or a package is as the last acknowledged write left it, or as a later one did. */
export async function expectLatestValues({ api }, { asked, acknowledged }) {
  const { values } = await api.plugins.settings.query({ id: "settled" });
  expect(values.count).toBeGreaterThanOrEqual(acknowledged("settings").at(-1).input.patch.count);
  expect(values.count).toBeLessThan(asked.settings.length);
  const running = await api.plugins.invoke.mutate({ id: "updated", method: "version" });
  expect(Number(running.split(".")[2])).toBeGreaterThanOrEqual(acknowledged("install").at(-1).input.number);
  const rows = await api.plugins.list.query();
  expect(rows.find(({ id }) => id === "updated")).toMatchObject({ version: running, state: "running" });
}

/** No kill cuts a turn off. */
export function expectAllIdle(bridge) {
  const unsettled = async () =>
    (await bridge.api.threads.list.query()).filter(({ activity }) => activity !== "idle");
  return expect.poll(unsettled, { timeout: 120_000 }).toEqual([]);
}

export async function expectEachWriteOnce({ api }, { asked }) {
  const threads = await api.threads.list.query();
  expectOnce(
    asked.thread,
    ({ id }) => id,
    threads.map(({ id }) => id),
  );
  expectOnce(
    asked.task,
    ({ title }) => title,
    (await api.tasks.list.query({})).map(({ title }) => title),
  );

  const delivered = [];
  for (const { id: threadId } of threads) {
    for (let page = { hasOlder: true, items: [] }; page.hasOlder; ) {
      page = await api.transcript.page.query({ threadId, before: page.items[0]?.id });
      for (const { body } of page.items) {
        if (body.type === "user") delivered.push(body.messageId);
        if (body.type === "notice") expect(body.text).toMatch(/could not resume/);
      }
    }
  }
  expectOnce([...asked.send, ...asked.thread], ({ message }) => message.id, delivered);
}

export async function expectNoStrayFiles(bridge, project) {
  const threads = await bridge.api.threads.list.query();
  const git = (...args) => bridge.git(project.path, ...args).split("\n");
  const folders = threads.map(({ cwd }) => cwd).sort();
  const worktrees = join(bridge.home, "worktrees/app");
  const listed = () =>
    git("worktree", "list", "--porcelain").flatMap((line) => /^worktree (.*)/.exec(line)?.[1] ?? []);
  await expect.poll(() => listed().slice(1).sort()).toEqual(folders);
  expect(
    entries(worktrees)
      .map((name) => join(worktrees, name))
      .sort(),
  ).toEqual(folders);
  expect(entries(join(project.path, ".git/worktrees"))).toHaveLength(folders.length);
  await expect
    .poll(() => git("branch", "--format=%(refname:short)", "--list", "trestle/*").sort())
    .toEqual(threads.map(({ branch }) => branch).sort());

  const plugins = join(bridge.home, "plugins");
  await expect
    .poll(() => entries(join(plugins, "staging")).flatMap((run) => entries(join(plugins, "staging", run))))
    .toEqual([]);
  const earlier = (await bridge.api.plugins.list.query()).filter(({ previousVersion }) => previousVersion);
  expect(entries(join(plugins, "packages"))).toHaveLength(2 + earlier.length);
  for (const kept of ["data", "secrets"]) expect(entries(join(plugins, kept, "settled"))).toHaveLength(1);
}

/** For a bridge that has stopped. */
export async function expectNothingLeftRunning(bridge) {
  const own = async () =>
    (await listProcesses()).filter(({ environment }) => environment.includes(bridge.userHome));
  await expect.poll(own).toEqual([]);
  expect(entries(join(bridge.home, "processes"))).toEqual([]);
}

export function expectSoundDatabase(home) {
  const database = new Sqlite(join(home, "trestle.db"), { readonly: true });
  expect(database.pragma("integrity_check", { simple: true })).toBe("ok");
  expect(database.pragma("foreign_key_check")).toEqual([]);
  database.close();
}
