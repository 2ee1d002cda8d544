import { expect, test } from "vitest";
import { improvise } from "../support/agent.ts";
import { becomes, checkedProject, untilExists } from "../support/checks.ts";
import { read, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

test("one prompt goes to several agents, which are compared, followed up and picked from", async () => {
  const bridge = await startBridge();
  const { project } = await checkedProject(bridge);
  const start = (...flags) =>
    bridge.json(
      "attempts",
      "new",
      "--project",
      project.id,
      "--prompt",
      "shell echo $TRESTLE_THREAD_ID > src/id",
      ...flags,
    );
  await expect(start("--provider", "test", "--provider", "tset")).rejects.toThrow('"tset"');
  expect(await bridge.json("thread", "list")).toEqual([]);

  const { id, threads } = await start(
    "--provider",
    "test",
    "--provider",
    "test",
    "--provider",
    "test=deep",
    "--mode",
    "full-access",
  );
  expect(threads.map(({ model, mode }) => `${model} ${mode}`)).toEqual([
    "null full-access",
    "null full-access",
    "deep full-access",
  ]);
  for (const thread of threads) await becomes(bridge, thread, ({ check }) => check === "passed");
  const [first, second] = threads;
  const between = { threadId: second.id, against: first.id, path: "src/id" };
  expect(JSON.stringify(await bridge.api.review.file.query(between))).toMatch(
    new RegExp(`-${first.id}.*\\+${second.id}`),
  );

  await bridge.json("attempts", "send", id, "spend 10 20 0.5");
  for (const thread of threads) await bridge.settled(thread);
  expect(await bridge.api.attempts.summaries.query({ attemptId: id })).toMatchObject(
    Array(3).fill({ answer: "Ran it.", cost: 0.5 }),
  );

  const picked = await bridge.json("attempts", "pick", second.id);
  expect(picked.threads.map(({ status }) => status)).toEqual(["archived", "active", "archived"]);
  await expect(bridge.json("attempts", "pick", first.id)).rejects.toThrow("archived");
  expect((await bridge.json("attempts", "show", id)).threads[1]).toMatchObject({
    status: "active",
    additions: 1,
  });
  expect(read(first.cwd, "src/id")).toBe(`${first.id}\n`);
});

test("a second opinion reads numbered lines elsewhere, and its findings wait through a restart", async () => {
  const bridge = await startBridge();
  const { worked } = await checkedProject(bridge, { checksTurns: false });
  const thread = await worked("Work", "true");
  const review = () => bridge.json("thread", "review", thread.id, "--provider", "test");
  const opinion = () =>
    new Promise((onData) => bridge.api.opinions.watch.subscribe({ threadId: thread.id }, { onData }));
  await expect(review()).rejects.toThrow("no changes to review");

  write(thread.cwd, { "src/list.txt": "first\r\ncafé\r\n" });
  const findings = [
    { path: "b/src/list.txt", line: "2", text: "Use [tea]" },
    { path: "../../nowhere", line: 9, text: "Hm" },
  ];
  write(bridge.userHome, { answer: `Here you are [1]:\n\`\`\`json\n${JSON.stringify(findings)}\n\`\`\`` });
  improvise(bridge, 'printf %s "$1" > ~/prompt; touch scribble; cat ~/answer');
  const found = await review();
  expect(found).toMatchObject([
    { path: "src/list.txt", line: 2, quote: "café", text: "Use [tea]" },
    { quote: "" },
  ]);
  expect(read(bridge.userHome, "prompt")).toMatch(/shell true.*\n2\t\+café/s);
  expect(bridge.git(thread.cwd, "status", "--short")).toBe(" M src/list.txt");

  write(bridge.userHome, { answer: "Looks fine to me." });
  await expect(review()).rejects.toThrow("It said: Looks fine to me.");
  write(bridge.userHome, { answer: "```json\n[]\n```" });
  expect(await review()).toEqual([]);
  await bridge.api.opinions.settle.mutate({ threadId: thread.id, ids: [found[1].id] });
  improvise(bridge, untilExists("never"));
  review().catch(() => {});
  await expect.poll(opinion).toMatchObject({ state: "reading" });
  await bridge.stop();
  await bridge.start();
  expect(await opinion()).toMatchObject({ state: "failed", findings: [found[0]] });
});
