import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { moveThread } from "@trestle/protocol/transfers";
import { expect, test } from "vitest";
import { commit, contentsOf, stateOf, useGitPrograms } from "../support/repositories.ts";
import { read, write } from "../support/review.ts";
import { scratchBridge } from "../support/vitest.ts";
import { http } from "../support/wire.ts";

const FILES = { "README.md": "Hello\n", "old.txt": "Old\n", "was/inner.txt": "In\n", ".gitignore": ".env\n" };

const tokenOf = (bridge) => JSON.parse(readFileSync(join(bridge.home, "bridge.json"), "utf8")).token;

async function twoBridges(prepare = (bridge) => bridge) {
  const [desk, cloud] = await Promise.all(
    ["Desk", "Cloud"].map((name) => prepare(scratchBridge({ name })).start()),
  );
  const to = ["--to-url", cloud.url, "--to-token", tokenOf(cloud)];
  return { desk, cloud, to, clone: (project) => desk.json("project", "clone", project.id, ...to) };
}

test("a thread moves with its commits, index, files, attachments and conversation, and its agent goes on", async () => {
  const { desk, cloud, to, clone } = await twoBridges();
  const project = await desk.addProject("app", FILES);
  const there = await clone(project);
  commit(desk, project.path, { "later.txt": "Later\n" }, "The base moves on");
  const thread = await desk.newThread(project, undefined, { title: "Déjà vu", mode: "auto-accept-edits" });
  const picture = { id: randomUUID(), name: "a.txt", mimeType: "text/plain", size: 4 };
  const addressOf = ({ id }) => `/api/threads/${id}/attachments/${picture.id}/a.txt`;
  await http(desk, "PUT", addressOf(thread), { token: tokenOf(desk), body: "Seen" });
  const message = { id: randomUUID(), text: "say Marmalade", attachments: [picture] };
  await desk.api.conversation.send.mutate({ threadId: thread.id, message });
  await desk.settled(thread);
  const { cwd } = thread;
  commit(desk, cwd, { "own.txt": "Own\n" }, "Its own");
  write(cwd, { "README.md": "Staged\n" });
  desk.git(cwd, "add", "README.md");
  desk.git(cwd, "mv", "old.txt", "renamed.txt");
  rmSync(join(cwd, "was"), { recursive: true });
  write(cwd, {
    "README.md": "\uFEFFEdited\r\n",
    "né w/deep.bin": Buffer.from([0, 255, 10]),
    was: "A file",
    ".env": "KEY",
  });
  write(cwd, { "run.sh": "true\n" }, { mode: 0o755 });
  symlinkSync("../outside", join(cwd, "link"));
  const objects = desk.git(project.path, "count-objects");

  const moved = await desk.json("thread", "move", thread.id, "--project", there.id, ...to);
  expect(moved).toMatchObject({
    title: "Déjà vu",
    mode: "auto-accept-edits",
    branch: thread.branch,
    baseBranch: "main",
  });
  expect(read(cwd, ".env")).toBe("KEY");
  rmSync(join(cwd, ".env"));
  expect(stateOf(cloud, moved.cwd)).toEqual(stateOf(desk, cwd));
  expect(desk.git(project.path, "count-objects")).toBe(objects);
  const { files } = await cloud.api.review.diff.query({ threadId: moved.id });
  expect(files.map(({ path }) => path)).toContain("own.txt");
  expect(files.map(({ path }) => path)).not.toContain("later.txt");
  expect((await cloud.items(moved)).map(({ text }) => text)).toEqual([
    "say Marmalade",
    "Marmalade",
    "Moved here from Desk. Files that git ignores stayed there, such as .env.",
    expect.stringContaining("main here lacks commits"),
  ]);
  expect((await http(cloud, "GET", addressOf(moved), { token: tokenOf(cloud) })).body).toBe("Seen");
  expect(await cloud.turn(moved, "blocks")).toMatch(/another machine.*Marmalade/);
  expect(await desk.json("thread", "show", thread.id)).toMatchObject({ status: "archived" });
  for (const { home } of [desk, cloud]) expect(readdirSync(join(home, "parcels"))).toEqual([]);
});

test("what cannot move whole is refused, and the original stays", async () => {
  const { desk, cloud, to, clone } = await twoBridges();
  const project = await desk.addProject("app", FILES);
  const [there, stranger] = [await clone(project), await cloud.addProject("other", { "x.txt": "x" })];
  const thread = await desk.newThread(project, "wait");
  const refusal = async (...flags) => (await desk.cli(["thread", "move", thread.id, ...to, ...flags])).stderr;
  expect(await refusal()).toContain("still at work");
  await desk.json("thread", "stop", thread.id);
  await desk.settled(thread);
  expect(await refusal("--project", stranger.id)).toContain("another repository");
  expect((await desk.cli(["thread", "move", thread.id, "--to", "main"])).stderr).toContain(
    "in that environment already",
  );
  expect(await refusal("--provider", "absent")).toContain("absent");
  desk.git(thread.cwd, "init", "nested");
  expect(await refusal()).toContain("nested/ holds work of its own");
  rmSync(join(thread.cwd, "nested"), { recursive: true });
  expect(await cloud.json("thread", "list")).toEqual([]);

  const move = (onTheWay) =>
    moveThread(
      {
        from: { name: "Desk", transfers: desk.api.transfers },
        to: { name: "Cloud", transfers: cloud.api.transfers },
        onStep() {},
        async carry(path) {
          const parcel = await fetch(desk.url + path, {
            headers: { authorization: `Bearer ${tokenOf(desk)}` },
          });
          const body = onTheWay(Buffer.from(await parcel.arrayBuffer()));
          await http(cloud, "PUT", path, { token: tokenOf(cloud), body });
        },
      },
      { threadId: thread.id, projectId: there.id, provider: "test" },
    );
  await expect(move((bytes) => bytes.subarray(0, 1800))).rejects.toThrow();
  expect(await cloud.json("thread", "list")).toEqual([]);
  await expect(move((bytes) => write(thread.cwd, { "late.txt": "Late" }) ?? bytes)).rejects.toThrow(
    /Cloud has a copy now.*changed since it was packed/,
  );
  expect(await desk.json("thread", "show", thread.id)).toMatchObject({ status: "active" });
});

test("a clone has the branches, tags, LFS files and origin, but no credentials and no thread's branch", async () => {
  const { desk, cloud, to, clone } = await twoBridges(useGitPrograms);
  const project = await desk.addProject("app", FILES);
  const git = (bridge, folder, line) => bridge.git(folder, ...line.split(" "));
  for (const bridge of [desk, cloud]) git(bridge, bridge.userHome, "lfs install --skip-repo");
  commit(desk, project.path, { ".gitattributes": "*.bin filter=lfs -text\n", "big.bin": "Large" }, "LFS");
  const thread = await desk.newThread(project);
  for (const line of [
    "tag -a v1 -m One",
    "branch side",
    "remote add origin https://me:secret@forge.test/o/app.git",
  ])
    git(desk, project.path, line);

  const there = await clone(project);
  expect(contentsOf(there.path)).toEqual(contentsOf(project.path));
  expect(git(cloud, there.path, "for-each-ref --format=%(refname:short)").split("\n")).toEqual([
    "main",
    "side",
    "v1",
  ]);
  expect(git(cloud, there.path, "remote get-url origin")).toBe("https://forge.test/o/app.git");
  expect(git(cloud, there.path, "status --porcelain")).toBe("");
  expect((await desk.cli(["project", "clone", project.id, ...to])).stderr).toContain("exists already");

  commit(desk, thread.cwd, { "more.bin": "Larger" }, "More");
  expect(read((await desk.json("thread", "move", thread.id, ...to)).cwd, "more.bin")).toBe("Larger");
});

test("a shallow clone is known by its origin, and can be cloned on", async () => {
  const { desk, cloud, clone } = await twoBridges();
  const whole = cloud.makeRepository("whole");
  commit(cloud, whole, { "two.txt": "2" }, "Second");
  const path = join(desk.userHome, "shallow");
  desk.git(desk.userHome, "clone", "--depth=1", `file://${whole}`, path);
  desk.git(path, "remote", "set-url", "origin", "git@forge.test:o/app.git");
  cloud.git(whole, "remote", "add", "origin", "https://forge.test/O/app");
  const project = await desk.api.projects.add.mutate({ path });
  await cloud.api.projects.add.mutate({ path: whole });
  const [[ours], [theirs]] = await Promise.all([desk, cloud].map(({ api }) => api.projects.marks.query()));
  expect(ours.marks).toHaveLength(1);
  expect(theirs.marks).toContain(ours.marks[0]);
  const there = await clone(project);
  expect([cloud.git(there.path, "log", "--format=%s"), existsSync(join(there.path, "two.txt"))]).toEqual([
    "Second",
    true,
  ]);
});
