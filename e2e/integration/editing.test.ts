import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gate, said } from "../support/agent.ts";
import { configureGit, forThread, numbered, read, startReview, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

async function start(content, settings) {
  const bridge = await startBridge();
  const started = await startReview(bridge, content, settings);
  const files = forThread(bridge.api.files, started.thread, /^(read|list|merge)$/);
  const edit = async (path, change) => {
    const { text, version } = await files.read({ path });
    return files.save({ path, version, text: change(text) });
  };
  /** Runs `work` inside a turn. */
  const duringTurn = async (work) => {
    const { prompt, open } = gate(bridge);
    await bridge.send(started.thread, prompt);
    await said(bridge, started.thread, /Waiting/);
    await work();
    open();
    await bridge.settled(started.thread);
  };
  return { bridge, files, edit, duringTurn, cwd: started.thread.cwd, ...started };
}

test("a save keeps the file's form, mode and link, and leaves nothing behind", async () => {
  const { edit, cwd } = await start({ "run.sh": "\uFEFFcafé\r\n\r\nend" });
  chmodSync(join(cwd, "run.sh"), 0o750);
  symlinkSync("run.sh", join(cwd, "link"));
  expect(await edit("link", (text) => text.replace("café", "thé\nnoir"))).toMatchObject({ saved: true });
  expect(read(cwd, "run.sh")).toBe("\uFEFFthé\r\nnoir\r\n\r\nend");
  expect(statSync(join(cwd, "run.sh")).mode & 0o777).toBe(0o750);
  expect(lstatSync(join(cwd, "link")).isSymbolicLink()).toBe(true);
  expect(readdirSync(cwd).sort()).toEqual([".git", "link", "run.sh"]);
});

test("a save of another version writes nothing, and the two can be joined", async () => {
  const { files, cwd } = await start({ "a.txt": numbered(9) });
  const { text: base, version } = await files.read({ path: "a.txt" });
  const theirs = base.replace("line 8", "agent");
  write(cwd, { "a.txt": theirs });
  const text = base.replace("line 1", "mine");
  expect(await files.save({ path: "a.txt", version, text })).toMatchObject({
    saved: false,
    file: { text: theirs },
  });
  expect(await files.save({ path: "a.txt", version: null, text })).toMatchObject({ saved: false });
  expect(read(cwd, "a.txt")).toBe(theirs);
  expect(await files.merge({ path: "a.txt", base, text })).toMatchObject({
    clashes: 0,
    text: theirs.replace("line 1", "mine"),
  });
  const clashing = await files.merge({ path: "a.txt", base, text: base.replace("line 8", "mine") });
  expect(clashing.clashes).toBe(1);
  expect(clashing.text).toContain("<<<<<<< Yours\nmine\n=======\nagent\n>>>>>>> On disk");
});

test("of two saves of one version, one is written", async () => {
  const { files, cwd } = await start({ "a.txt": "a\n" });
  const { version } = await files.read({ path: "a.txt" });
  const outcomes = await Promise.all(
    ["one", "two"].map((text) => files.save({ path: "a.txt", version, text })),
  );
  expect(outcomes.filter(({ saved }) => saved).map(({ file }) => file.text)).toEqual([read(cwd, "a.txt")]);
});

test("what would be damaged by a save is read-only, and says why", async () => {
  const latin = Buffer.from("caf\xe9\n", "latin1");
  const { files, edit, cwd } = await start({
    "latin.txt": latin,
    "large.txt": numbered(300_000),
    "a.txt": "a",
  });
  expect((await files.read({ path: "latin.txt" })).readOnly).toContain("not UTF-8");
  await expect(edit("latin.txt", () => "x")).rejects.toThrow("not UTF-8");
  await expect(edit("large.txt", () => "x")).rejects.toThrow("larger than 2 MB");
  await expect(edit("a.txt", () => "é".repeat(1_500_000))).rejects.toThrow("more than 2 MB");
  expect(readFileSync(join(cwd, "latin.txt"))).toEqual(latin);
});

test("files are made, renamed and deleted only within the folder, and never over another", async () => {
  const { bridge, files, review, cwd } = await start({ "a.txt": "a", "b.txt": "b" });
  const outside = bridge.writeFolder("outside", { "kept.txt": "kept" });
  symlinkSync(outside, join(cwd, "out"));
  for (const path of ["../x", "/x", ".git/x", "out/x", "out/new/x", "", "."])
    await expect(files.create({ path, kind: "file" }), path).rejects.toThrow("is not a path");
  await expect(files.remove({ path: "out/kept.txt" })).rejects.toThrow("is not a path");
  await expect(files.create({ path: "a.txt", kind: "file" })).rejects.toThrow("exists already");
  await expect(files.create({ path: "a.txt/x", kind: "file" })).rejects.toThrow("A file is");
  await expect(files.rename({ path: "a.txt", to: "b.txt" })).rejects.toThrow("exists already");
  await files.remove({ path: "out" });
  expect(readdirSync(outside)).toEqual(["kept.txt"]);

  expect(await files.create({ path: "./src//é/new.ts", kind: "file" })).toBe("src/é/new.ts");
  await expect(files.rename({ path: "src", to: "src/inner" })).rejects.toThrow("into itself");
  await files.rename({ path: "a.txt", to: "src/a.txt" });
  const turn = await files.remove({ path: "src" });
  expect(existsSync(join(cwd, "src"))).toBe(false);
  await review.undo({ turn });
  expect([read(cwd, "src/a.txt"), read(cwd, "src/é/new.ts")]).toEqual(["a", ""]);

  bridge.git(cwd, "init", "--quiet", "src/nested");
  await expect(files.remove({ path: "src" })).rejects.toThrow("holds a git repository");
});

test.for([
  ["its worktree", {}],
  ["the checkout", { worktree: false }],
])("undoing a turn in %s keeps what the user did during it and after it", async ([, settings]) => {
  const content = { "a.txt": numbered(30), "old.txt": "old\n", "gone.txt": "gone\n", ".gitignore": ".env\n" };
  const { bridge, files, edit, duringTurn, cwd } = await start(content, settings);
  write(cwd, { ".env": "secret" });
  const agentEdits = (from, to) => write(cwd, { "a.txt": read(cwd, "a.txt").replace(from, to) });
  await duringTurn(async () => {
    agentEdits("line 5\n", "agent 5\n");
    await edit("a.txt", (text) => text.replace("line 10\n", "mine 10\n"));
    agentEdits("line 11\nline 12\n", "");
    agentEdits("line 14\n", "line 14\nadded\n");
    await edit("a.txt", (text) => text.replace("line 13\nline 14\n", "mine 13\nmine 14\n"));
    agentEdits("line 17\n", "agent 17\n");
    await edit("a.txt", (text) => text.replace("agent 17\n", "agent 17, fixed\n"));
    write(cwd, { "agent.txt": "agent\n", "old.txt": "agent\n" });
    await files.create({ path: "docs/mine.md", kind: "file" });
    await edit("docs/mine.md", () => "mine\n");
    await files.rename({ path: "old.txt", to: "new.txt" });
    await files.remove({ path: "gone.txt" });
    await files.remove({ path: ".env" });
  });
  await edit("a.txt", (text) => text.replace("line 25\n", "mine 25\n"));
  await bridge.stop();
  await bridge.start();

  await forThread(bridge.api.review, (await bridge.api.threads.list.query())[0]).undo({
    turn: 1,
    unclaimed: "undo",
  });
  expect(read(cwd, "a.txt")).toBe(
    numbered(30)
      .replace("line 10", "mine 10")
      .replace("line 13\nline 14", "mine 13\nmine 14")
      .replace("line 17", "agent 17, fixed")
      .replace("line 25", "mine 25"),
  );
  expect([read(cwd, "docs/mine.md"), read(cwd, "new.txt")]).toEqual(["mine\n", "old\n"]);
  expect(readdirSync(cwd).sort()).toEqual([".git", ".gitignore", "a.txt", "docs", "new.txt"]);
});

test("the agent is told once of a file that was edited by hand", async () => {
  const { bridge, thread, edit } = await start({ "a.txt": "a" });
  await edit("a.txt", () => "b");
  await edit("a.txt", () => "c");
  expect((await bridge.turn(thread, "blocks")).match(/The user edited a\.txt by hand/g)).toHaveLength(1);
});

test("a guest follows a file, but not one that is ignored", async () => {
  const { bridge, thread, cwd } = await start({ "a.txt": "a", ".gitignore": ".env\n" });
  write(cwd, { ".env": "secret" });
  const guest = bridge.connect((await bridge.api.access.createToken.mutate({ role: "guest" })).token);
  const seen = { "a.txt": [], ".env": [] };
  for (const path of Object.keys(seen))
    guest.files.watch.subscribe(
      { threadId: thread.id, path },
      { onData: (file) => seen[path].push(file?.text ?? null) },
    );
  await expect.poll(() => seen).toEqual({ "a.txt": ["a"], ".env": [null] });
  write(cwd, { ".env": "other", "a.txt": "b" });
  await expect.poll(() => seen["a.txt"].at(-1), { timeout: 10_000 }).toBe("b");
  expect(seen[".env"]).toEqual([null]);
});

test("the changes since the last look outlast a glance and a restart, and leave out the base's", async () => {
  const { bridge, project, thread, cwd } = await start({ "a.txt": numbered(9) });
  configureGit(bridge);
  const threadId = thread.id;
  const unseen = async () =>
    (await bridge.api.review.diff.query({ threadId, unseen: true })).files.map(
      ({ path, additions }) => `${path} +${additions}`,
    );
  const look = () =>
    new Promise((resolve, onError) => {
      const visit = bridge.api.review.look.subscribe({ threadId }, { onError });
      const onData = () => resolve(() => [visit, watching].map((each) => each.unsubscribe()));
      const watching = bridge.api.review.watch.subscribe({ threadId }, { onData, onError });
    });
  write(cwd, { "seen.txt": "1\n2\n" });
  expect(await unseen()).toEqual(["seen.txt +2"]);
  (await look())();
  await expect.poll(unseen, { timeout: 10_000 }).toEqual([]);
  await bridge.stop();
  await bridge.start();

  write(cwd, { "seen.txt": "1\n2\n3\n" });
  write(project.path, { "base.txt": "base\n" });
  bridge.git(project.path, "add", "--all");
  bridge.git(project.path, "commit", "--message", "Base");
  bridge.git(cwd, "merge", "main");
  (await look())();
  const leave = await look();
  expect(await unseen()).toEqual(["seen.txt +1"]);
  await bridge.api.review.markSeen.mutate({ threadId });
  expect(await unseen()).toEqual([]);
  leave();
});
