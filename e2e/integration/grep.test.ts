import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { configureGit, startReview, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

async function start(files) {
  const bridge = await startBridge();
  configureGit(bridge, "[grep]\nfullName = true\npatternType = extended\n[color]\ngrep = always\n");
  const { thread } = await startReview(bridge, files);
  const grep = (...args) => bridge.json("thread", "grep", thread.id, ...args);
  const places = async (...args) => (await grep(...args)).map(({ path, line }) => `${path}:${line}`).sort();
  return { bridge, thread, grep, places };
}

test("paths are written as in an editor, and $ ends a line of any kind", async () => {
  const files = ["root.ts", "src/a.ts", "src/d/b.tsx", "src/[id]/package.json", "lib/src/c.js"];
  const { places } = await start(Object.fromEntries(files.map((path) => [path, "a;\r\nb;c\r\n"])));
  for (const [path, wanted] of [
    ["src/**/*.ts", ["src/a.ts"]],
    ["**/*.ts", ["root.ts", "src/a.ts"]],
    ["!**/*.{ts,tsx}", ["lib/src/c.js", "src/[id]/package.json"]],
    ["package.json", ["src/[id]/package.json"]],
    ["src/[id]", ["src/[id]/package.json"]],
    ["./lib/", ["lib/src/c.js"]],
    ["d/", ["src/d/b.tsx"]],
    ["src/*.ts*", ["src/a.ts"]],
    [".", files.toSorted()],
  ])
    expect(await places(";$", "--regex", "--path", path), path).toEqual(wanted.map((file) => `${file}:1`));
});

test("text is found as it is typed or as a regular expression, by case and by path", async () => {
  const { bridge, thread, places } = await start({ "src/a.ts": "one\nf(1).x\n", "src/a.test.ts": "f(22)\n" });
  write(thread.cwd, { "new café.md": "ÉCLAIR f(\n--flag\n", ":odd\nname": "f(\n", image: "\0f(\n" });
  const all = [":odd\nname:1", "new café.md:1", "src/a.test.ts:1", "src/a.ts:2"];
  expect(await places("f(")).toEqual(all);
  expect(await places("f\\(\\d{2}", "--regex")).toEqual(["src/a.test.ts:1"]);
  expect([await places("éclair"), await places("éclair", "-i")]).toEqual([[], ["new café.md:1"]]);
  expect(await places("--", "--flag")).toEqual(["new café.md:2"]);
  expect(await places("f(", "--path", "src", "--path", "!*.test.ts")).toEqual(["src/a.ts:2"]);
  expect(await places("f(", "--path", "!src")).toEqual(all.slice(0, 2));
  expect(await places("f(", "--path", "nowhere")).toEqual([]);
  expect((await bridge.cli(["thread", "grep", thread.id, "one"])).stdout).toBe("src/a.ts:1:one");

  for (const [args, problem] of [
    [["f(", "--regex"], "missing closing parenthesis"],
    [["f", "--path", "../"], "within the thread's folder"],
    [["a\nb"], "within one line"],
  ])
    expect(await bridge.cli(["thread", "grep", thread.id, ...args])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(problem),
    });
});

test("a line reads the same however its file was saved, and a long one is cut around its match", async () => {
  const long = `${"é".repeat(100_000)}.plum${"é".repeat(1000)}\n`;
  const { grep } = await start({ a: "\ufeffa plum\r\n", b: "a plum", long });
  expect(await grep("plum")).toEqual([
    { path: "a", line: 1, text: "a plum" },
    { path: "b", line: 1, text: "a plum" },
    { path: "long", line: 1, text: expect.stringMatching(/^…é{49}\.plumé{198}…$/) },
  ]);
});

test("past the limit the search stops, and says so", async () => {
  const { bridge, thread } = await start({ many: "plum\n".repeat(200_000) });
  const { stdout, stderr } = await bridge.cli(["--json", "thread", "grep", thread.id, "plum"]);
  expect([JSON.parse(stdout).length, stderr]).toEqual([2000, "These are only the first 2000 matches."]);
});

test("a guest finds tracked files, and nothing that is ignored or behind a link", async () => {
  const { bridge, thread } = await start({
    "kept.log": "plum\n",
    "was.log": "",
    "docs/a.log": "",
    "src/b": "",
  });
  const outside = bridge.writeFolder("outside", { "a.log": "plum\n", b: "plum\n" });
  for (const name of ["docs", "src", "was.log"]) rmSync(join(thread.cwd, name), { recursive: true });
  for (const name of ["docs", "src"]) symlinkSync(outside, join(thread.cwd, name));
  mkdirSync(join(thread.cwd, "was.log"));
  const secrets = { ".env": "plum\n", "private/key": "plum\n", "was.log/key": "plum\n" };
  write(thread.cwd, { ".gitignore": ".env\nprivate/\n*.log\n", ...secrets });
  symlinkSync(".env", join(thread.cwd, "alias"));
  const { token } = await bridge.api.access.createToken.mutate({ role: "guest", threadId: thread.id });
  const { files } = bridge.connect(token);
  const found = (...paths) =>
    new Promise((resolve, onError) => {
      const all = [];
      const onData = ({ matches, end }) => {
        all.push(...matches.map(({ path }) => path));
        if (end) resolve(all);
      };
      files.grep.subscribe({ threadId: thread.id, text: "plum", paths }, { onData, onError });
    });
  expect(await found()).toEqual(["kept.log"]);
  for (const path of [
    ".env",
    "private",
    "private/key",
    "alias",
    "src",
    "src/",
    "src/b",
    "docs/a.log",
    "was.log",
  ])
    expect(await found(path), path).toEqual([]);
});

test("a project in a subfolder is searched only there, and so is a plain folder", async () => {
  const bridge = await startBridge();
  const repository = bridge.makeRepository("mono", { "app/a": "plum\n", b: "plum\n" });
  for (const path of [join(repository, "app"), bridge.writeFolder("plain", { a: "plum\n" })]) {
    const project = await bridge.api.projects.add.mutate({ path });
    const thread = await bridge.newThread(project, undefined, { worktree: false });
    expect(await bridge.json("thread", "grep", thread.id, "plum")).toEqual([
      { path: "a", line: 1, text: "plum" },
    ]);
  }
});
