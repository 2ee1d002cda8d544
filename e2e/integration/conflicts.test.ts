import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commit, history, stateOf } from "../support/repositories.ts";
import { configureGit, numbered, read, startReview, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

const edited = (first, second) =>
  numbered(30).replace("line 2\n", `${first}\n`).replace("line 28\n", `${second}\n`);

/** A thread whose update has stopped at two places in a file, a binary file and a deleted one. */
async function startConflict(...flags) {
  const bridge = await startBridge();
  configureGit(bridge, "[merge]\nconflictStyle = diff3");
  const started = await startReview(bridge, { list: numbered(30), logo: "\0old", gone: "old\n" });
  const { project, thread } = started;
  bridge.git(thread.cwd, "rm", "gone");
  commit(bridge, thread.cwd, { list: edited("ours é", "ours"), logo: "\0ours" }, "Ours");
  commit(
    bridge,
    project.path,
    { list: edited("theirs", "theirs"), logo: "\0theirs", gone: "edited\n", clean: "c\n" },
    "Theirs",
  );
  const before = stateOf(bridge, thread.cwd);
  const run = (command, ...args) => bridge.json("thread", command, thread.id, ...args);
  await expect(run("update", ...flags)).rejects.toThrow(/CONFLICT.*thread conflicts/s);
  return { bridge, run, before, ...started };
}

test.for([[[]], [["--rebase"]]])(
  "conflicts are settled by file or hunk, and ours is the thread's side (%s)",
  async ([flags]) => {
    const { bridge, project, thread, landing, run } = await startConflict(...flags);
    const conflicts = await run("conflicts");
    expect(conflicts).toMatchObject([
      { path: "gone", deletedBy: "ours", hunks: [] },
      { path: "list", hunks: [{ line: 2, ours: "ours é\n", theirs: "theirs\n" }, { ours: "ours\n" }] },
      { path: "logo", deletedBy: null, hunks: [] },
    ]);
    await run("resolve", "list", "both", "--hunk", "1");
    await expect(
      landing.resolve({ path: "list", version: conflicts[1].version, side: "ours", hunk: 0 }),
    ).rejects.toThrow("has changed");
    await expect(run("continue")).rejects.toThrow("markers are left in list");
    await run("resolve", "list", "theirs", "--hunk", "1");
    await expect(run("continue")).rejects.toThrow("drop one side of gone, logo");
    await run("resolve", "gone", "ours");
    await run("resolve", "logo", "theirs");
    await run("undo");
    expect(await run("conflicts")).toMatchObject([{ path: "logo" }]);
    await run("resolve", "logo", "ours");
    await run("continue");
    await run("merge");
    expect([read(project.path, "list"), read(project.path, "logo")]).toEqual([
      edited("ours é\ntheirs", "theirs"),
      "\0ours",
    ]);
    expect([existsSync(join(project.path, "gone")), bridge.git(thread.cwd, "status", "--short")]).toEqual([
      false,
      "",
    ]);
  },
);

const DETOURS = {
  "a turn is undone": async ({ bridge, thread, run }) => {
    await bridge.turn(thread, "shell git checkout --ours list; git add --all");
    await run("undo");
  },
  "it is aborted and that is undone": async ({ bridge, thread, run, before }) => {
    await run("abort");
    expect(stateOf(bridge, thread.cwd)).toEqual(before);
    await run("undo");
  },
  "the thread is destroyed and restored": async ({ bridge, project, run }) => {
    await run("destroy");
    bridge.git(project.path, "reflog", "expire", "--expire=now", "--all");
    bridge.git(project.path, "gc", "--quiet", "--prune=now");
    await run("restore");
  },
};

test.for(
  Object.keys(DETOURS).flatMap((detour) => [
    ["merge", detour],
    ["rebase", detour],
  ]),
)("a conflicted %s is as it was after %s", async ([operation, detour]) => {
  const started = await startConflict(...(operation === "rebase" ? ["--rebase"] : []));
  const { bridge, project, thread, run } = started;
  write(thread.cwd, { clean: "edited too\n" });
  const conflicted = stateOf(bridge, thread.cwd);
  await DETOURS[detour](started);
  expect(stateOf(bridge, thread.cwd)).toEqual(conflicted);
  await expect(run("commit", "--message", "Merge")).rejects.toThrow(/markers are left|rebase is in progress/);
  for (const path of ["gone", "list", "logo"]) await run("resolve", path, "ours");
  await run("continue");
  expect(history(bridge, project.path, thread.branch)).toContain("Ours");
});

test("markers that an agent has committed are neither landed nor pushed", async () => {
  const { bridge, project, thread, run } = await startConflict();
  await bridge.turn(thread, "shell git commit --all --message Done");
  bridge.git(project.path, "remote", "add", "origin", bridge.makeRepository("elsewhere"));
  for (const step of [["merge"], ["merge", "--squash"], ["merge", "--rebase"], ["push"]])
    await expect(run(...step)).rejects.toThrow("markers are left in list");
  expect(history(bridge, project.path)[0]).toBe("Theirs");
});

test("markers are found in a file that git does not diff, and a name that is not UTF-8 can be resolved", async () => {
  const bridge = await startBridge();
  configureGit(bridge);
  const { project, thread, landing } = await startReview(bridge, { ".gitattributes": "yarn.lock -diff\n" });
  const odd = process.platform === "linux" ? "caf\xe9" : "cafe";
  for (const [folder, text] of [
    [thread.cwd, "ours\n"],
    [project.path, "theirs\n"],
  ]) {
    writeFileSync(Buffer.from(`${folder}/${odd}`, "latin1"), text);
    bridge.git(folder, "add", "--all");
    commit(bridge, folder, { "yarn.lock": text }, "Edit");
  }
  await landing.update();
  expect(read(thread.cwd, "yarn.lock")).toContain(">>>>>>> main\n");
  await landing.resolve({ path: (await landing.conflicts())[0].path, side: "ours" });
  await expect(landing.proceed()).rejects.toThrow("markers are left in yarn.lock.");
});
