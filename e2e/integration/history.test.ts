import { randomUUID } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gate, said, texts } from "../support/agent.ts";
import { message, TEST_AGENT } from "../support/bridge.ts";
import { contentsOf, stateOf } from "../support/repositories.ts";
import { configureGit, numbered, read, startReview, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";
import { http } from "../support/wire.ts";

const providers = {
  other: { ...TEST_AGENT, label: "Other agent" },
  typed: { kind: "terminal", command: "/bin/cat" },
};

async function start(files, settings) {
  const bridge = await startBridge({ providers });
  configureGit(bridge);
  const started = await startReview(bridge, files, settings);
  const { id } = started.thread;
  return {
    ...started,
    bridge,
    run: (command, ...flags) => bridge.json("thread", command, id, ...flags),
    async refusal(command, ...flags) {
      const { exitCode, stderr } = await bridge.cli(["thread", command, id, ...flags]);
      expect(exitCode).toBe(1);
      return stderr;
    },
  };
}

/** What the agent is given along with the next message. */
async function toldWithNext(bridge, thread) {
  const blocks = JSON.parse(await bridge.turn(thread, "blocks"));
  expect(blocks.at(-1).text).toBe("blocks");
  return blocks
    .slice(0, -1)
    .map(({ text }) => text)
    .join("\n");
}

/** As `stateOf`, but for the branch's name. */
function workIn(bridge, folder) {
  return { ...stateOf(bridge, folder), status: bridge.git(folder, "status", "--porcelain", "-uall") };
}

const numbers = async (bridge, { id }) =>
  (await bridge.api.transcript.turns.query({ threadId: id, from: 0 })).map(({ number }) => number);

test("a rewind takes back files, commits and conversation, and redo brings all of it back with the user's edits", async () => {
  const { bridge, thread, run, refusal } = await start({ list: "0\n", gone: "g\n" });
  await bridge.turn(thread, "shell echo 1 >> list; echo staged > staged; git add staged");
  const first = stateOf(bridge, thread.cwd);
  await bridge.turn(thread, "shell echo 2 >> list; git rm -q gone; git commit -qam Second");
  await bridge.turn(thread, "shell mkdir deep; echo 3 > deep/new");
  write(thread.cwd, { mine: "m\n", list: "by hand\n" });
  const [last, items] = [stateOf(bridge, thread.cwd), await bridge.items(thread)];

  expect(await run("rewind", "--turn", "2")).toMatchObject({ id: thread.id, changedFiles: 2, additions: 2 });
  expect(stateOf(bridge, thread.cwd)).toEqual(first);
  expect(await bridge.items(thread)).toEqual([
    ...items.slice(0, 2),
    { type: "notice", level: "info", text: "Rewound 2 turns.", remedy: "redo" },
  ]);
  expect(await run("turns")).toMatchObject([{ number: 1 }]);
  expect(await refusal("rewind", "--turn", "3")).toContain("has been rewound");
  expect(await bridge.api.search.transcripts.query({ query: "Second" })).toEqual([]);

  await bridge.stop();
  await bridge.start();
  await run("redo");
  expect(stateOf(bridge, thread.cwd)).toEqual(last);
  expect(await bridge.items(thread)).toEqual(items);
  expect(await numbers(bridge, thread)).toEqual([1, 2, 3]);
  expect(await bridge.api.search.transcripts.query({ query: "Second" })).toHaveLength(1);
  expect(await refusal("redo")).toContain("no undo to take back");
  // The agent has its own record again.
  expect(await bridge.turn(thread, "history")).toContain("deep/new");
});

test("after a rewind the agent has a recap without the rewound turns", async () => {
  const { bridge, thread, run } = await start();
  await bridge.turn(thread, "say plums");
  await bridge.turn(thread, "say pears");
  await run("rewind", "--turn", "2");
  const told = await toldWithNext(bridge, thread);
  expect(told).toContain("User: say plums\n\nYou: plums");
  expect(told).not.toContain("pears");
  expect(await bridge.turn(thread, "history")).toBe("blocks | history");

  await run("rewind", "--turn", "1");
  expect(await toldWithNext(bridge, thread)).toBe("");
});

test("an edited message runs again from there, and redo goes back and forth between the two versions", async () => {
  const { bridge, thread, run } = await start();
  await bridge.turn(thread, "shell echo 1 > one");
  await bridge.turn(thread, "shell echo old > old");
  const version = async () => [contentsOf(thread.cwd), await texts(bridge, thread, "user")];
  const earlier = await version();

  await run("rewind", "--turn", "2", "--prompt", "shell echo new > new");
  await bridge.settled(thread);
  const edited = await version();
  expect(Object.keys(edited[0]).sort()).toEqual(["README.md", "new", "one"]);
  expect(edited[1]).toEqual(["shell echo 1 > one", "shell echo new > new"]);

  for (const expected of [earlier, edited, earlier]) {
    await run("redo");
    expect(await version()).toEqual(expected);
  }
  await run("undo");
  expect(Object.keys(contentsOf(thread.cwd)).sort()).toEqual(["README.md", "one"]);
});

test("edits that the user makes after a rewind are set aside by redo, and can come back", async () => {
  const { bridge, thread, run } = await start();
  await bridge.turn(thread, "shell echo 1 > one");
  const earlier = contentsOf(thread.cwd);
  await run("rewind", "--turn", "1");
  write(thread.cwd, { mine: "m\n" });
  const edited = contentsOf(thread.cwd);
  await run("redo");
  expect(contentsOf(thread.cwd)).toEqual(earlier);
  expect((await bridge.items(thread)).at(-1)).toMatchObject({
    text: expect.stringContaining("what was done since"),
    remedy: "redo",
  });
  await run("redo");
  expect([contentsOf(thread.cwd), await numbers(bridge, thread)]).toEqual([edited, []]);
  await run("redo");
  expect([contentsOf(thread.cwd), await numbers(bridge, thread)]).toEqual([earlier, [1]]);
});

test("a fork's inherited turns are forked, undone and rewound, with the source gone and its branch left alone", async () => {
  const { bridge, project, thread, run } = await start({ ".gitignore": ".env\n" });
  await bridge.turn(thread, "shell echo a > a; echo k > .env");
  await bridge.turn(thread, "shell echo b > b; rm .env; git add -A; git commit -qm Two");
  await bridge.turn(thread, "shell echo c > c");
  const fork = await run("fork");
  const tip = bridge.git(thread.cwd, "rev-parse", "HEAD");
  await run("destroy");
  bridge.git(project.path, "branch", "--force", thread.branch, tip.trim());
  rmSync(join(bridge.home, "vaults", thread.id), { recursive: true });
  const files = ({ cwd }) => [".env", "a", "b", "c"].filter((name) => existsSync(join(cwd, name))).join(" ");

  expect(files(await bridge.json("thread", "fork", fork.id, "--turn", "2"))).toBe("a b");
  await bridge.json("thread", "undo", fork.id);
  expect(files(fork)).toBe("a b");
  expect(await bridge.json("thread", "rewind", fork.id, "--turn", "2")).toMatchObject({
    branch: fork.branch,
  });
  expect(files(fork)).toBe(".env a");
  expect(bridge.git(project.path, "rev-parse", thread.branch)).toBe(tip);
});

test("rewinds and undos are taken back in the opposite order", async () => {
  const { bridge, thread, run } = await start();
  for (const name of ["a", "b", "c"]) await bridge.turn(thread, `shell echo ${name} > ${name}`);
  const present = () => ["a", "b", "c"].filter((name) => existsSync(join(thread.cwd, name))).join("");
  const seen = [];
  for (const step of [
    ["rewind", "--turn", "3"],
    ["rewind", "--turn", "2"],
    ["undo"],
    ["redo"],
    ["redo"],
    ["redo"],
  ]) {
    await run(...step);
    seen.push(present());
  }
  expect(seen).toEqual(["ab", "a", "", "a", "ab", "abc"]);
  expect(await numbers(bridge, thread)).toEqual([1, 2, 3]);
});

test("a rewind past the undo of an earlier turn leaves that turn done, until it is taken back", async () => {
  const { bridge, thread, run } = await start();
  await bridge.turn(thread, "shell echo a > a");
  await bridge.turn(thread, "shell echo b > b");
  await run("undo", "--turn", "1");
  const standing = async () => [existsSync(join(thread.cwd, "a")), (await run("turns")).at(-1).undone];
  await run("rewind", "--turn", "2");
  expect(await standing()).toEqual([true, false]);
  await run("redo");
  expect(await standing()).toEqual([false, true]);
  await run("redo");
  expect(await standing()).toEqual([true, false]);
});

test("a rewind keeps the news of an undo that still holds", async () => {
  const { bridge, thread, run } = await start();
  await bridge.turn(thread, "shell echo a > a");
  await run("undo");
  await bridge.turn(thread, "say pears");
  await run("rewind", "--turn", "2");
  expect(await toldWithNext(bridge, thread)).toContain('Undid "shell echo a > a"');
});

test("an undo and a rewind know a renamed branch, and leave alone the thread that has taken its old name", async () => {
  const { bridge, project, thread, run } = await start();
  await bridge.turn(thread, "shell echo 1 > one; git add one; git commit -qm One");
  await bridge.turn(thread, "shell echo 2 > two; git add two");
  await run("rename", "Plums");
  expect(await run("show")).toMatchObject({ branch: "trestle/plums" });
  const other = await bridge.newThread(project, "shell git commit --allow-empty -qm Other", {
    branch: thread.branch,
  });
  await bridge.settled(other);
  const others = stateOf(bridge, other.cwd);

  await run("undo");
  expect(bridge.git(thread.cwd, "status", "--porcelain")).toBe("");
  expect(await run("rewind", "--turn", "1")).toMatchObject({ branch: "trestle/plums" });
  expect(bridge.git(thread.cwd, "log", "--format=%s")).toBe("First");
  expect(stateOf(bridge, other.cwd)).toEqual(others);
});

test("a failed turn can be rewound, once no message is queued behind it", async () => {
  const { bridge, thread, run, refusal } = await start();
  const { prompt, open } = gate(bridge);
  const queued = message("say later");
  for (const each of [message(prompt), message("crash"), queued])
    await bridge.api.conversation.send.mutate({ threadId: thread.id, message: each });
  open();
  expect(await bridge.settled(thread)).toMatchObject({ attention: "error" });
  expect(await refusal("rewind", "--turn", "2")).toContain("still queued");
  await bridge.api.conversation.removeQueued.mutate({ threadId: thread.id, messageId: queued.id });
  expect(await run("rewind", "--turn", "2")).toMatchObject({ activity: "idle" });
});

test("a project in a repository's subfolder is forked and rewound, and a plain folder's conversation is", async () => {
  const bridge = await startBridge();
  const repository = bridge.makeRepository("mono", { "app/list": "0\n", "app/gone": "g\n", outside: "o\n" });
  const project = await bridge.api.projects.add.mutate({ path: join(repository, "app") });
  const thread = await bridge.newThread(project);
  const first = contentsOf(thread.cwd);
  await bridge.turn(thread, "shell echo 1 >> list; rm gone; echo n > new");
  const fork = await bridge.json("thread", "fork", thread.id);
  expect(contentsOf(join(fork.cwd, ".."))).toEqual(contentsOf(join(thread.cwd, "..")));
  await bridge.json("thread", "rewind", thread.id, "--turn", "1");
  expect(contentsOf(thread.cwd)).toEqual(first);

  const folder = await bridge.api.projects.add.mutate({ path: bridge.writeFolder("plain") });
  const plain = await bridge.newThread(folder, undefined, { worktree: false });
  await bridge.turn(plain, "shell echo n > new");
  await bridge.json("thread", "rewind", plain.id, "--turn", "1");
  expect(await bridge.items(plain)).toMatchObject([{ text: expect.stringContaining("has no checkpoint") }]);
  await bridge.json("thread", "redo", plain.id);
  expect(await texts(bridge, plain, "agent")).toEqual(["Ran it."]);
});

test("in a shared folder a rewind keeps the user's edits, and asks about changes that may be theirs", async () => {
  const settings = { worktree: false, mode: "full-access" };
  const { bridge, thread, run, refusal } = await start({ list: numbered(20) }, settings);
  await bridge.turn(thread, "edit list");
  write(thread.cwd, { mine: "m\n" });
  await bridge.turn(thread, "shell echo u > unreported");
  write(thread.cwd, { list: read(thread.cwd, "list").replace("line 1\n", "by hand\n") });
  const last = contentsOf(thread.cwd);

  expect(await refusal("rewind", "--turn", "1")).toContain("may be yours or another thread's: unreported.");
  expect([contentsOf(thread.cwd), await numbers(bridge, thread)]).toEqual([last, [1, 2]]);
  await run("rewind", "--turn", "1", "--unclaimed", "keep");
  expect(["list", "mine", "unreported"].map((name) => read(thread.cwd, name))).toEqual([
    numbered(20).replace("line 1\n", "by hand\n"),
    "m\n",
    "u\n",
  ]);
  await run("redo");
  expect(contentsOf(thread.cwd)).toEqual(last);
});

test("nothing is rewound or handed on while a turn runs, or with an agent that takes no recap", async () => {
  const { bridge, project, thread, run, refusal } = await start();
  await bridge.turn(thread, "shell echo 1 > one");
  const { prompt, open } = gate(bridge);
  await bridge.send(thread, prompt);
  await said(bridge, thread, /^Waiting/);
  expect(await refusal("rewind", "--turn", "1", "--prompt", "say never")).toContain("still at work");
  expect(await refusal("set", "--provider", "other")).toContain("still at work");
  expect(await texts(bridge, await run("fork"), "user")).toEqual(["shell echo 1 > one"]);
  expect(await refusal("fork", "--turn", "2")).toContain("no finished turn 2");
  open();
  await bridge.settled(thread);
  expect(await texts(bridge, thread, "user")).toEqual(["shell echo 1 > one", prompt]);
  expect(read(thread.cwd, "one")).toBe("1\n");

  for (const command of ["fork", "set"])
    expect(await refusal(command, "--provider", "typed")).toContain("keeps its conversation to itself");
  const listing = await bridge.cli(["thread", "import", "--project", project.id, "--provider", "test"]);
  expect(listing).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("cannot list") });
});

test("a fork has the files, commits and conversation as after its turn, and leaves the source as it is", async () => {
  const { bridge, thread, run } = await start({ list: "0\n", gone: "g\n", ".gitignore": ".env\n" });
  await bridge.turn(thread, "shell echo 1 >> list; git commit -qam One");
  await bridge.turn(
    thread,
    "shell rm gone; mkdir bin empty; echo x > bin/x; chmod +x bin/x; ln -s list link; echo k > .env",
  );
  const second = workIn(bridge, thread.cwd);
  await bridge.turn(thread, "shell echo pears >> list; git add -A; git commit -qm Three");
  const source = async () => [workIn(bridge, thread.cwd), await bridge.items(thread)];
  const before = await source();

  const fork = await run("fork", "--turn", "2", "--provider", "other");
  expect(fork).toMatchObject({ provider: "other", worktree: true, baseBranch: "main", changedFiles: 4 });
  expect(workIn(bridge, fork.cwd)).toEqual(second);
  expect(await numbers(bridge, fork)).toEqual([1, 2]);
  const told = await toldWithNext(bridge, fork);
  expect(told).toMatch(/forked this conversation.*User: shell rm gone/s);
  expect(told).not.toContain("pears");
  await bridge.turn(fork, "shell echo f > forked");
  expect(await source()).toEqual(before);

  const latest = await run("fork");
  expect(workIn(bridge, latest.cwd)).toEqual(before[0]);
  expect(new Set([thread, fork, latest].map(({ branch }) => branch)).size).toBe(3);
  const ofFork = await bridge.json("thread", "fork", fork.id, "--turn", "2");
  expect(workIn(bridge, ofFork.cwd)).toEqual(second);
});

test("a fork of a thread in the checkout keeps its attachments when the source's are gone", async () => {
  const { bridge, thread, run } = await start(undefined, { worktree: false });
  const { token } = await bridge.api.access.createToken.mutate({ role: "owner" });
  const file = { id: randomUUID(), name: "notes.txt", mimeType: "text/plain", size: 5 };
  const url = ({ id }) => `/api/threads/${id}/attachments/${file.id}/${file.name}`;
  await http(bridge, "PUT", url(thread), { token, body: "plums" });
  const sent = { ...message("shell echo 1 > one"), attachments: [file] };
  await bridge.api.conversation.send.mutate({ threadId: thread.id, message: sent });
  await bridge.settled(thread);

  const fork = await run("fork");
  await run("destroy");
  rmSync(join(bridge.home, "attachments", thread.id), { recursive: true });
  expect([fork.worktree, fork.baseBranch, read(fork.cwd, "one")]).toEqual([true, "main", "1\n"]);
  expect((await bridge.items(fork))[0].attachments).toEqual([file]);
  expect(await http(bridge, "GET", url(fork), { token })).toMatchObject({ status: 200, body: "plums" });
  expect(await toldWithNext(bridge, fork)).toContain("echo 1 > one");
});

test("another agent goes on from a recap, with its own settings", async () => {
  const { bridge, thread, run } = await start(undefined, { model: "deep" });
  await bridge.turn(thread, "say plums");
  expect(await run("set", "--provider", "other")).toMatchObject({ provider: "other", model: null });
  expect(await toldWithNext(bridge, thread)).toContain("User: say plums\n\nYou: plums");
  expect(await texts(bridge, thread, "notice")).toEqual([
    "Other agent goes on from here.",
    "The agent was given a recap of the conversation so far.",
  ]);
  expect(await toldWithNext(bridge, thread)).toBe("");
  expect(await bridge.turn(thread, "settings")).toBe("default swift low");
});

test("the agent is told of an undo and a discard once, with the next message, also after a restart", async () => {
  const { bridge, thread, review, run } = await start();
  await bridge.turn(thread, "shell echo a > a.txt");
  await bridge.turn(thread, "shell echo b > b.txt");
  await run("undo");
  expect(await toldWithNext(bridge, thread)).toMatch(/undid your changes.*: b\.txt\.$/);

  const [{ path, version }] = (await review.diff()).files;
  await review.discard({ path, version });
  await bridge.stop();
  await bridge.start();
  // An agent's own command has to come first in its prompt.
  await bridge.turn(thread, "/review");
  expect(await toldWithNext(bridge, thread)).toMatch(/^The user discarded the changes to a\.txt\./);
  expect(await toldWithNext(bridge, thread)).toBe("");
});

test("a thread is exported whole as Markdown or JSON, without what was rewound", async () => {
  const { bridge, thread, run } = await start({ "fence.md": "```\ncode\n```" }, { title: "Fruit" });
  await bridge.turn(thread, "read fence.md");
  await bridge.turn(thread, "many 450");
  await bridge.turn(thread, "say pears");
  await run("rewind", "--turn", "3");

  const { stdout } = await bridge.cli(["thread", "export", thread.id]);
  expect(await run("export")).toEqual({ text: `${stdout}\n` });
  expect(stdout).toMatch(/^# Fruit\n\ntest · .*\n\n## User\n\nread fence.md\n\n## Agent\n\n````\n/);
  expect(stdout).toContain("```\ncode\n```\n````\n");
  expect(stdout.match(/^Message \d+$/gm)).toHaveLength(450);
  expect(stdout).not.toContain("pears");

  const json = JSON.parse((await bridge.cli(["thread", "export", thread.id, "--format", "json"])).stdout);
  expect(json).toMatchObject({
    thread: { id: thread.id, title: "Fruit" },
    turns: [{ number: 1 }, { number: 2 }],
  });
  expect(json.items).toHaveLength(454);
});

test("a transcript gives each turn's time, cost and changes, and finds text on every page", async () => {
  const { bridge, thread } = await start();
  const threadId = thread.id;
  await bridge.turn(thread, "shell echo 'Plums (ripe)' > README.md; echo n > new");
  await bridge.turn(thread, "spend 10 10 0.25");
  await bridge.turn(thread, "many 450");
  await bridge.turn(thread, "say more plums (RIPE) here");

  const turns = await bridge.api.transcript.turns.query({ threadId, from: 0 });
  expect(turns).toMatchObject([
    { number: 1, fileCount: 2, additions: 2, deletions: 1, cost: null, undone: false },
    { number: 2, fileCount: 0, cost: 0.25, currency: "USD" },
    { number: 3 },
    { number: 4 },
  ]);
  expect(turns[0].endedAt).toBeGreaterThan(turns[0].startedAt);
  expect((await bridge.api.transcript.page.query({ threadId })).turns).toEqual(turns.slice(2));

  expect(await bridge.api.transcript.find.query({ threadId, text: "plums (ripe" })).toMatchObject([
    { item: turns[0].messageItem, before: "shell echo '", match: "Plums (ripe" },
    { item: turns[3].messageItem },
    { before: "more ", match: "plums (RIPE", after: ") here" },
  ]);
});

test("a take-back that passes over another rewind keeps the turns that one holds", async () => {
  const { bridge, thread, run } = await start();
  for (const name of ["a", "b", "c"]) await bridge.turn(thread, `shell echo ${name} > ${name}`);
  await run("rewind", "--turn", "3");
  await run("rewind", "--turn", "2");
  await bridge.turn(thread, "shell echo d > precious");
  await run("redo");
  const takeBackFirst = async () => {
    const { items } = await bridge.api.transcript.page.query({ threadId: thread.id });
    const notice = items.find(({ body }) => body.remedy === "redo").id;
    await bridge.api.history.redo.mutate({ threadId: thread.id, notice });
  };
  await takeBackFirst();
  const files = () => Object.keys(contentsOf(thread.cwd)).sort().join(" ");
  expect(files()).toBe("README.md a b c");
  await run("redo");
  await takeBackFirst();
  expect([files(), await numbers(bridge, thread)]).toEqual(["README.md a precious", [1, 4]]);
});

test("a recap has the agent's questions with their answers", async () => {
  const { bridge, thread, run } = await start();
  await bridge.turn(thread, "question");
  await run("answer", '{"colour":"blue","token":"hush"}');
  await bridge.settled(thread);
  await run("set", "--provider", "other");
  const [line] = /Your question: .*?\n\n/s.exec(await toldWithNext(bridge, thread));
  expect(line).toMatch(/How should it look.*"blue"/s);
  expect(line).not.toContain("hush");
});

test("find goes by an answer as it is drawn", async () => {
  const { bridge, thread } = await start();
  await bridge.turn(
    thread,
    `say a **bold** word, [a link](https://example.com) and \`code\`. ${"_".repeat(500)}`,
  );
  const found = async (text) =>
    (await bridge.api.transcript.find.query({ threadId: thread.id, text })).length;
  expect([await found("bold word"), await found("a link and code."), await found("**bold**")]).toEqual([
    1, 1, 2,
  ]);
  expect(await found(`${"_".repeat(199)}x`)).toBe(0);
});
