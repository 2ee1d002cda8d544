import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startBridge } from "../support/vitest.ts";

test("one folder is one project, however it is spelt", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject("café app");
  expect(project).toMatchObject({ name: "café app", path: join(bridge.userHome, "café app") });
  symlinkSync(project.path, join(bridge.userHome, "link"));
  for (const path of ["~/café app/", "~/link"]) await bridge.api.projects.add.mutate({ path });
  expect(await bridge.api.projects.list.query()).toEqual([project]);
});

test("a path that is no folder is refused with the cause", async () => {
  const bridge = await startBridge();
  bridge.writeFolder("app", { "file.txt": "" });
  const add = (path) => bridge.api.projects.add.mutate({ path });
  await expect(add("~/absent")).rejects.toThrow("There is no folder at ~/absent");
  await expect(add("~/app/file.txt")).rejects.toThrow("is a file");
  await expect(add("app")).rejects.toThrow("Give the whole path");
  expect(await bridge.api.projects.list.query()).toEqual([]);
});

test("removing a project deletes nothing, and adding it again brings back its name and threads", async () => {
  const bridge = await startBridge();
  const { projects, threads } = bridge.api;
  const project = await bridge.addProject();
  const thread = await bridge.newThread(project, "wait");
  await projects.update.mutate({ projectId: project.id, name: "Shop" });
  expect(await projects.update.mutate({ projectId: project.id, hidden: true })).toMatchObject({
    name: "Shop",
    hidden: true,
  });
  await projects.remove.mutate({ projectId: project.id });
  expect([await projects.list.query(), await threads.list.query()]).toEqual([[], []]);
  expect(existsSync(join(thread.cwd, "README.md"))).toBe(true);

  expect(await projects.add.mutate({ path: project.path })).toEqual({ ...project, name: "Shop" });
  expect(await threads.list.query()).toMatchObject([{ id: thread.id, status: "archived", activity: "idle" }]);
});

test("browsing lists folders, marks repositories, and shows dot folders on request", async () => {
  const bridge = await startBridge();
  bridge.makeRepository("code/shop");
  bridge.writeFolder("code", { "notes.txt": "", "workshop/a": "", ".secret/a": "" });
  const browse = async (filter) =>
    (await bridge.api.projects.browse.query({ path: "~/code", filter })).folders;
  expect(await browse("")).toMatchObject([
    { name: "shop", repository: true },
    { name: "workshop", repository: false },
  ]);
  expect(await browse("WORK")).toMatchObject([{ name: "workshop" }]);
  expect(await browse(".")).toMatchObject([{ name: ".secret" }]);
});

test("file search gives exact names, and leaves out ignored and deleted files", async () => {
  const bridge = await startBridge();
  const files = { ".gitignore": "*.log\n", "café.txt": "", '中文".txt': "", "gone.txt": "" };
  const { id: projectId, path } = await bridge.addProject("app", files);
  bridge.writeFolder("app", { "my file.txt": "", "txt.log": "" });
  rmSync(join(path, "gone.txt"));
  const found = await bridge.api.projects.searchFiles.query({ projectId, query: "txt" });
  expect(found.toSorted()).toEqual(["café.txt", "my file.txt", '中文".txt']);
});
