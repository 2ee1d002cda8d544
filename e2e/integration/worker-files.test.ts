import { randomUUID } from "node:crypto";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runPuppet } from "../support/plugins.ts";
import { startBridge } from "../support/vitest.ts";

const MiB = 2 ** 20;
const rejected = (code) => ({ rejected: { name: "PluginApiError", code } });

async function setUp() {
  const bridge = await startBridge();
  const project = await bridge.addProject("app", { "README.md": "Hello\n", "src/café.ts": "é\r\n" });
  const thread = await bridge.newThread(project);
  const { outcome } = await runPuppet(bridge);
  const read = (relativePath, threadId = thread.id) =>
    outcome((api, request) => api.workspace.readFile(request), { threadId, relativePath });
  const list = (directoryPath, threadId = thread.id) =>
    outcome((api, request) => api.workspace.listEntries(request), { threadId, directoryPath });
  return { bridge, project, thread, outcome, read, list };
}

test("a plugin reads what is on disk in a thread's worktree, or else in its project", async () => {
  const { bridge, project, thread, read, list } = await setUp();
  const inPlace = await bridge.newThread(project, undefined, { worktree: false });
  writeFileSync(join(thread.cwd, "README.md"), "Edited\n");
  symlinkSync("src", join(thread.cwd, "inner"));
  expect((await list()).value.entries).toEqual([
    { path: "README.md", kind: "file" },
    { path: "inner", kind: "directory" },
    { path: "src", kind: "directory" },
  ]);
  expect((await list("src/")).value.entries).toEqual([{ path: "src/café.ts", kind: "file" }]);
  const file = { relativePath: "src/café.ts", contents: "é\r\n", byteLength: 4, truncated: false };
  expect(await read("src/../src/café.ts")).toEqual({ value: file });
  expect((await read("README.md")).value.contents).toBe("Edited\n");
  expect((await read("README.md", inPlace.id)).value.contents).toBe("Hello\n");
});

test("readFile gives the first 1 MiB of text, and fails for anything else", async () => {
  const { thread, outcome, read, list } = await setUp();
  writeFileSync(join(thread.cwd, "long.txt"), `x${"é".repeat(MiB)}`);
  writeFileSync(join(thread.cwd, "picture.png"), Buffer.from([137, 80, 78, 71, 0, 0]));
  const summary = await outcome(async (api, threadId) => {
    const { contents, ...file } = await api.workspace.readFile({ threadId, relativePath: "long.txt" });
    return { ...file, bytes: Buffer.byteLength(contents), last: contents.at(-1) };
  }, thread.id);
  expect(summary.value).toMatchObject({
    truncated: true,
    byteLength: 2 * MiB + 1,
    bytes: MiB - 1,
    last: "é",
  });
  for (const [path, words] of Object.entries({
    "picture.png": "binary",
    src: "not a file",
    none: "not exist",
  }))
    expect((await read(path)).rejected.message).toContain(words);
  for (const path of ["README.md", "none"])
    expect(await list(path)).toMatchObject(rejected("WorkspaceEntriesReadDirectoryError"));
  for (const malformed of [read(undefined), read("a", 1), outcome((api) => api.workspace.listEntries())])
    expect(await malformed).toMatchObject({ rejected: { name: "TypeError" } });
});

test("no path leads out of the folder, or into a thread or project that is gone", async () => {
  const { bridge, project, thread, outcome, read, list } = await setUp();
  const outside = bridge.writeFolder("outside", { marker: "" });
  symlinkSync(outside, join(thread.cwd, "out"));
  symlinkSync(join(outside, "none"), join(thread.cwd, "dangling"));
  expect((await list()).value.entries.map(({ path }) => path)).toEqual(["README.md", "src"]);
  for (const ask of [read, list]) {
    for (const path of ["..", "src/../../x", outside, join(thread.cwd, "README.md")])
      expect(await ask(path)).toMatchObject(rejected("WorkspacePathOutsideRootError"));
    for (const path of ["out", "out/marker"])
      expect(await ask(path)).toMatchObject(rejected("WorkspaceFilePathEscapeError"));
    expect(await ask("dangling")).toHaveProperty("rejected");
  }
  expect(await outcome((api) => Object.keys(api.workspace))).toEqual({ value: ["listEntries", "readFile"] });

  const other = await bridge.newThread(project);
  await bridge.api.threads.destroy.mutate({ threadId: other.id });
  for (const threadId of [other.id, randomUUID()])
    expect(await list("", threadId)).toMatchObject(rejected("PluginWorkspaceThreadNotFoundError"));
  await bridge.api.projects.remove.mutate({ projectId: project.id });
  expect(await list()).toMatchObject(rejected("PluginWorkspaceProjectNotFoundError"));
});
