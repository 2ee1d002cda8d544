import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, TEST_AGENT } from "../support/bridge.ts";
import { outsideAgent } from "../support/mcp.ts";
import { connectAs, runPlugin } from "../support/plugins.ts";
import { startReview, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

const REPORTER = { ...TEST_AGENT, args: [join(ROOT, "e2e/fixtures/agent/reporter.js")] };
const MARKER = "xyzzymarker";
const SECRET = `KEY=${MARKER}\n`;

const text = (text) => [{ type: "content", content: { type: "text", text } }];
const done = (call) => ({ title: "A call", status: "completed", ...call });
const read = (path, output = SECRET) => done({ kind: "read", locations: [{ path }], content: text(output) });
const edit = (path, oldText, newText) =>
  done({ kind: "edit", content: [{ type: "diff", path, oldText, newText }] });
const piece = (data) => ({ _meta: { terminal_output_delta: { data } } });

async function start(settings) {
  const bridge = await startBridge({ providers: { test: REPORTER } });
  const files = { "README.md": "Hello\n", "old.txt": "Committed\n", ".gitignore": ".env\nprivate/\n" };
  const { thread } = await startReview(bridge, files, settings);
  write(thread.cwd, {
    ".env": SECRET,
    "private/key": SECRET,
    "private/README.md": SECRET,
    "private/sub/a": "",
  });
  const report = (...calls) => {
    writeFileSync(join(bridge.folder, "calls.json"), JSON.stringify(calls));
    return bridge.turn(thread, join(bridge.folder, "calls.json"));
  };
  const guest = await connectAs(bridge, { role: "guest", threadId: thread.id });
  return { bridge, thread, guest, report };
}

/** Follows a transcript. The function that it gives resolves with the events so far, once the last has come. */
function follow(api, { id: threadId }, after = 0) {
  const events = [];
  api.transcript.follow.subscribe({ threadId, after }, { onData: ({ data }) => events.push(...data) });
  return async () => {
    const { seq } = await api.transcript.page.query({ threadId });
    await expect.poll(() => events.at(-1)?.seq).toBe(seq);
    return events;
  };
}

/** The answer to every question about a thread that can give a file's text. A refusal counts as an answer. */
async function everythingFor(api, thread) {
  const threadId = thread.id;
  const paths = [
    ".env",
    "alias",
    "door/key",
    "private/key",
    "notes.txt",
    "draft.txt",
    "README.md",
    "old.txt",
  ];
  const turns = await api.review.turns.query({ threadId });
  const answers = await Promise.allSettled([
    api.transcript.page.query({ threadId }),
    api.transcript.pageFrom.query({ threadId, from: 0 }),
    api.transcript.turns.query({ threadId, from: 0 }),
    api.transcript.find.query({ threadId, text: "KEY" }),
    api.history.export.query({ threadId, format: "json" }),
    follow(api, thread)(),
    api.threads.get.query({ threadId }),
    ...["KEY", MARKER.slice(0, 3)].map((query) => api.search.transcripts.query({ query })),
    ...paths.map((path) => api.files.read.query({ threadId, path })),
    ...[undefined, ...turns.map(({ number }) => number)].flatMap((turn) =>
      paths.map((path) => api.review.file.query({ threadId, turn, path, whole: true })),
    ),
  ]);
  return JSON.stringify(answers.map(({ value, reason }) => value ?? reason.message));
}

const titles = async (api, { id }) =>
  (await api.transcript.page.query({ threadId: id })).items.flatMap(({ body }) => body.call?.title ?? []);

test("no tool call shows a guest an ignored file's text, live or later", async () => {
  const { bridge, thread, guest, report } = await start();
  symlinkSync(".env", join(thread.cwd, "alias"));
  symlinkSync("private/sub", join(thread.cwd, "door"));
  const outside = join(bridge.writeFolder("elsewhere", { key: SECRET }), "key");
  const live = follow(guest, thread);
  const secretCalls = [
    { ...edit(join(thread.cwd, ".env"), SECRET, `${SECRET}MORE=1\n`), title: `.env: ${SECRET}` },
    ...[".env", "alias", "private/key", "door/../README.md", outside, "~/key", ".git", "gone"].map((path) =>
      read(path),
    ),
    { ...read("README.md"), locations: [{ path: "README.md" }, { path: ".env" }] },
    { ...edit("private/new", null, SECRET), status: "failed" },
    done({
      kind: "search",
      title: "grep KEY",
      locations: [{ path: thread.cwd }],
      content: text(`.env:1:${SECRET}`),
    }),
    done({ kind: "other", title: SECRET, rawInput: { path: ".env", content: SECRET } }),
    done({ kind: "execute", locations: [{ path: ".env" }], content: text(SECRET) }),
    // Its text comes before its path, and then grows.
    {
      kind: "read",
      title: "Read",
      status: "in_progress",
      updates: [piece(SECRET), { locations: [{ path: ".env" }] }, piece(SECRET), { status: "completed" }],
    },
  ];
  await report(
    ...secretCalls,
    { ...edit("README.md", "Hello\n", "Hello, guest\n"), title: "Edit README.md" },
    { kind: "execute", title: "Test", updates: [piece("all "), piece("good"), { status: "completed" }] },
    { ...edit("new.txt", null, "Proposed\n"), title: "Write new.txt", status: "failed" },
    { ...edit(".env", SECRET, ""), title: `Remove ${SECRET}`, status: "pending", ask: true },
  );

  const owners = (await bridge.items(thread)).filter((body) => JSON.stringify(body).includes(MARKER));
  expect(owners).toHaveLength(secretCalls.length + 1);
  const sent = JSON.stringify(await live()) + (await everythingFor(guest, thread));
  expect(sent).not.toContain(MARKER);
  for (const shown of ["+Hello, guest", "all good", "+Proposed"]) expect(sent).toContain(shown);
  expect((await titles(guest, thread)).filter((title) => !title.startsWith("Hidden: "))).toEqual([
    "Result hidden: grep KEY",
    "Edit README.md",
    "Test",
    "Write new.txt",
  ]);
  expect(await guest.search.transcripts.query({ query: MARKER })).toEqual([]);
  expect(await guest.search.transcripts.query({ query: "Proposed" })).toHaveLength(1);
  const find = (api, text) => api.transcript.find.query({ threadId: thread.id, text });
  expect(await find(bridge.api, MARKER)).not.toEqual([]);
  expect(await find(guest, MARKER)).toEqual([]);
  expect(await find(guest, "all good")).toHaveLength(1);

  const readBy = async (mode) =>
    JSON.stringify(await (await outsideAgent(bridge, mode)).call("thread_read", { threadId: thread.id }));
  expect(await readBy("read-only")).not.toContain(MARKER);
  expect(await readBy("full-access")).toContain(MARKER);
  const agent = await connectAs(bridge, { role: "agent" });
  expect(JSON.stringify(await agent.transcript.page.query({ threadId: thread.id }))).not.toContain(MARKER);
});

test("a file that becomes ignored, by a rule or by its new name, is hidden in earlier turns too", async () => {
  const { bridge, thread, guest, report } = await start();
  await bridge.turn(thread, "cp .env notes.txt; cp .env draft.txt; rm old.txt");
  await report(read("notes.txt"), edit("draft.txt", null, SECRET));
  expect(await everythingFor(guest, thread)).toContain(MARKER);

  await bridge.turn(thread, "echo notes.txt >> .gitignore; mv draft.txt private/");
  expect(await everythingFor(guest, thread)).not.toContain(MARKER);
  const { files } = await guest.review.diff.query({ threadId: thread.id, turn: 1 });
  expect(files).toMatchObject([{ path: "old.txt", status: "deleted" }]);
});

test.for([
  ["is destroyed", {}, ({ bridge, thread }) => bridge.api.threads.destroy.mutate({ threadId: thread.id })],
  ["has lost its worktree", {}, ({ thread }) => rmSync(thread.cwd, { recursive: true })],
  [
    "is in no repository",
    { worktree: false },
    ({ thread }) => rmSync(join(thread.cwd, ".git"), { recursive: true }),
  ],
])("a guest gets no file's text from a thread that %s", async ([, settings, change]) => {
  const { bridge, thread, guest, report } = await start(settings);
  await report(read(".env"), read("README.md", "Hello\n"));
  await change({ bridge, thread });
  expect(await everythingFor(guest, thread)).not.toContain(MARKER);
  expect(await titles(guest, thread)).toEqual(Array(2).fill("Hidden: the reading of a file"));
});

test("a plugin's tool reads no ignored file for an outside agent that only reads", async () => {
  const { bridge, thread } = await start();
  await runPlugin(bridge, "files", {
    server: `
      const tool = { name: "read", description: "Reads", inputSchema: { type: "object" }, access: "read" };
      api.mcp.registerTool(tool, (input) => api.workspace.readFile(input));`,
  });
  const readBy = async (mode, relativePath) => {
    const { call, client } = await outsideAgent(bridge, mode);
    const { name } = (await client.listTools()).tools.find(({ description }) => description === "Reads");
    return (await call(name, { threadId: thread.id, relativePath })).contents;
  };
  expect(await readBy("read-only", "README.md")).toBe("Hello\n");
  await expect(readBy("read-only", ".env")).rejects.toThrow("does not exist");
  expect(await readBy("full-access", ".env")).toBe(SECRET);
});
