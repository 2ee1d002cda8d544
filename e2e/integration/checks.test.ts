import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { improvise, texts } from "../support/agent.ts";
import { isRunning } from "../support/bridge.ts";
import { becomes, checkedProject, untilExists } from "../support/checks.ts";
import { outsideAgent } from "../support/mcp.ts";
import { read, startReview, write } from "../support/review.ts";
import { startBridge } from "../support/vitest.ts";

const checked = (bridge, thread, state) => becomes(bridge, thread, ({ check }) => check === state);

test("a check needs consent, and again when the thread changes what it names", async () => {
  const bridge = await startBridge();
  const recipe = '\uFEFF{\r\n  "check": "sh check.sh" // café\r\n}\r\n';
  const { thread } = await startReview(bridge, { "trestle.json": recipe, "check.sh": "echo no; exit 3" });
  const check = (...flags) => bridge.cli(["--json", "thread", "check", thread.id, ...flags]);
  expect(await check()).toMatchObject({
    exitCode: 1,
    stdout: "",
    stderr: expect.stringContaining("--allow"),
  });
  const failed = await check("--allow");
  expect([failed.exitCode, JSON.parse(failed.stdout).check]).toEqual([1, "failed"]);

  await bridge.turn(thread, "shell echo 'touch ran' > check.sh");
  await expect
    .poll(() => texts(bridge, thread, "notice"))
    .toEqual([expect.stringMatching(/check\.sh\. It does not run until/)]);
  expect((await check()).stderr).toContain("The thread has changed check.sh");
  expect(existsSync(join(thread.cwd, "ran"))).toBe(false);
  const passed = await check("--allow");
  expect([passed.exitCode, JSON.parse(passed.stdout).check]).toEqual([0, "stale"]);
  expect(passed.stderr).toContain("Files changed while the check ran");
});

test("a result belongs to its files: it follows a turn, goes stale, and holds again when they return", async () => {
  const bridge = await startBridge();
  const log = join(bridge.folder, "runs");
  const { worked } = await checkedProject(bridge, { check: `echo >> ${log}; sh check.sh` });
  const thread = await worked("Work", "echo BROKEN > src/a");
  const shown = async () => (await bridge.json("thread", "show", thread.id)).check;
  await checked(bridge, thread, "failed");
  await bridge.turn(thread, "shell echo fine > src/a");
  await checked(bridge, thread, "passed");
  await bridge.turn(thread, "shell true");
  const footers = async () =>
    (await bridge.api.transcript.turns.query({ threadId: thread.id, from: 0 })).map(({ check }) => check);
  await expect.poll(footers).toEqual(["failed", "passed", "passed"]);

  write(thread.cwd, { "src/a": "edited\n" });
  expect(await shown()).toBe("stale");
  write(thread.cwd, { "src/a": "BROKEN\n" });
  expect(await shown()).toBe("failed");
  expect(read(bridge.folder, "runs")).toBe("\n\n");
});

test("changes to the scripts that a package manager runs, and to the command, are pointed out", async () => {
  const bridge = await startBridge();
  const files = { "package.json": '{"scripts": {"test": "a"}}', "tests/a": "a" };
  const { worked } = await checkedProject(bridge, {
    check: "true npm test tests",
    files,
    checksTurns: false,
  });
  const thread = await worked("Work", "touch tests/new");
  const touched = async () => (await bridge.api.checks.report.query({ threadId: thread.id })).touched;
  write(thread.cwd, { "package.json": '{"scripts": {"test": "a"}, "name": "b"}' });
  expect(await touched()).toEqual([]);
  write(thread.cwd, { "package.json": "{}", "tests/a": "", "trestle.json": '{"check": "true"}' });
  expect(await touched()).toEqual(["package.json", "tests/a", "trestle.json"]);
});

test("a few run at a time, one past its deadline fails with its programs, and a crash loses none", async () => {
  const bridge = await startBridge({ parallel_checks: 2 });
  const [began, gate] = [bridge.writeFolder("began"), join(bridge.folder, "gate")];
  const { worked } = await checkedProject(bridge, {
    check: `echo $$ > ${began}/$TRESTLE_THREAD_ID; ${untilExists(gate)}`,
  });
  const threads = [];
  for (const title of ["A", "B", "C"])
    threads.push(await checked(bridge, await worked(title, "touch new"), "running"));
  await expect.poll(() => readdirSync(began)).toHaveLength(2);
  expect((await bridge.api.checks.report.query({ threadId: threads[2].id })).running.isWaiting).toBe(true);
  const first = Number(read(began, threads[0].id));

  await bridge.stop("SIGKILL");
  bridge.writeConfig({ deadlines: { check: 300 } });
  await bridge.start();
  for (const thread of threads) await checked(bridge, thread, "failed");
  expect((await bridge.api.checks.report.query({ threadId: threads[2].id })).result.output).toContain(
    "stopped after 0.3 seconds",
  );
  expect([first, Number(read(began, threads[0].id))].filter(isRunning)).toEqual([]);
});

test("fixing hands each failure over until the check passes, or the rounds are used up", async () => {
  const bridge = await startBridge();
  const { worked } = await checkedProject(bridge, { checksTurns: false });
  const thread = await worked("Work", "for n in a b c; do echo BROKEN @.env > src/$n; done");
  improvise(bridge, 'rm "$(grep -rl BROKEN src | head -1)"');
  const fix = (rounds) => bridge.cli(["thread", "check", thread.id, "--rounds", rounds]);
  expect(await fix("2")).toMatchObject({ exitCode: 1, stdout: "Failed." });
  expect((await texts(bridge, thread, "user")).slice(1)).toEqual([
    expect.stringMatching(/round 1 of 2.*sh check\.sh.*src\/a:1:BROKEN \\@\.env/s),
    expect.stringContaining("round 2 of 2"),
  ]);
  expect(await fix("5")).toMatchObject({ exitCode: 0, stdout: "Passed." });
  expect(await texts(bridge, thread, "notice")).toEqual([
    "The check still fails after 2 rounds, so fixing has stopped.",
    "The check passes after 1 round.",
  ]);

  write(thread.cwd, { "src/a": "BROKEN" });
  improvise(bridge, untilExists("never"));
  await bridge.api.checks.fix.mutate({ threadId: thread.id });
  await becomes(bridge, thread, ({ turn }) => turn?.state === "running");
  await bridge.json("thread", "stop", thread.id);
  expect(await becomes(bridge, thread, ({ fixing }) => !fixing)).toMatchObject({ activity: "idle" });
});

test("an agent runs the check only with full access, and otherwise reads no output", async () => {
  const bridge = await startBridge();
  const { worked } = await checkedProject(bridge, { checksTurns: false });
  const { id: threadId } = await worked("Work", "echo BROKEN > src/a");
  const [free, asking] = [
    await outsideAgent(bridge, "full-access"),
    await outsideAgent(bridge, "approval-required"),
  ];
  await expect(asking.call("check_run", { threadId })).rejects.toThrow("Full access");
  expect(await asking.call("check_result", { threadId })).toMatchObject({ state: null });
  expect(await free.call("check_run", { threadId })).toMatchObject({
    state: "failed",
    output: "src/a:1:BROKEN",
  });
  expect(await asking.call("check_result", { threadId })).toMatchObject({ state: "failed", output: null });
});
