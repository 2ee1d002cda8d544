import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { spawn as spawnInTerminal } from "@lydell/node-pty";
import { expect, onTestFinished, test } from "vitest";
import { said } from "../support/agent.ts";
import { CLI, isRunning, TEST_AGENT } from "../support/bridge.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

const text = expect.any(String);
const failure = (cause) => ({ exitCode: 1, stdout: "", stderr: expect.stringContaining(cause) });

test("serve --detach, status and stop", async () => {
  const bridge = scratchBridge();
  expect(await bridge.cli(["status"])).toMatchObject(failure("not running"));
  const { stdout } = await bridge.cli(["serve", "--detach", "--no-open", "--port", "0"]);
  onTestFinished(() => bridge.cli(["stop"]));
  const status = await bridge.json("status");
  expect(status).toMatchObject({ version: text, pid: expect.any(Number), url: text, environmentId: text });
  expect(stdout).toMatch(new RegExp(`^Trestle is ready: ${status.url}/#pair=\\w+$`));
  const second = await bridge.cli(["serve", "--detach", "--no-open", "--port", "0"]);
  expect(second).toMatchObject(failure("already running"));
  expect((await bridge.cli(["stop"])).exitCode).toBe(0);
  await expect.poll(() => isRunning(status.pid)).toBe(false);
});

test.for([
  ["a log", 5],
  ["a terminal", 24 * 60],
])("the link that serve prints to %s works for %i minutes", async ([output, minutes]) => {
  const bridge = scratchBridge();
  const serve = ["serve", "--detach", "--no-open", "--port", "0"];
  onTestFinished(() => bridge.cli(["stop"]));
  const began = Date.now();
  if (output === "a log") expect((await bridge.cli(serve)).stderr).toContain('"trestle pair"');
  else
    await new Promise((end) =>
      spawnInTerminal(process.execPath, [CLI, ...serve], { env: bridge.env }).onExit(end),
    );
  const { url, token } = JSON.parse(readFileSync(join(bridge.home, "bridge.json"), "utf8"));
  bridge.url = url;
  const { links } = await new Promise((onData) =>
    bridge.connect(token).access.watch.subscribe(undefined, { onData }),
  );
  const madeAt = links[0].expiresAt - minutes * 60_000;
  expect(madeAt).toBeGreaterThanOrEqual(began);
  expect(madeAt).toBeLessThanOrEqual(Date.now());
});

test("a run file that a crash left stale or empty means not running", async () => {
  const bridge = await startBridge();
  await bridge.stop("SIGKILL");
  expect(await bridge.cli(["status"])).toMatchObject(failure("not running"));
  writeFileSync(join(bridge.home, "bridge.json"), "");
  expect(await bridge.cli(["status"])).toMatchObject(failure("not running"));
});

test.for([
  "frobnicate",
  "thread show",
  "thread new --project x",
  "thread wait x --timeout soon",
  "serve --port 70000",
  "pair --expires 3",
  "pair --expires 900d",
  "access token --role king",
])("wrong usage exits with 2: %s", async (line) => {
  const result = await scratchBridge().cli(line.split(" "));
  expect(result).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringContaining("error:") });
});

test("pair and access, and acting as a token's session", async () => {
  const bridge = await startBridge();
  const link = await bridge.json("pair", "--role", "guest", "--expires", "1h");
  expect(link).toMatchObject({ url: expect.stringContaining("/#pair="), expiresAt: text });
  const { id, token } = await bridge.json("access", "token", "--role", "guest");
  const asGuest = (...args) => bridge.cli([...args, "--url", bridge.url, "--token", token]);
  expect(await asGuest("thread", "list", "--json")).toMatchObject({ exitCode: 0, stdout: "[]" });
  const env = { ...bridge.env, TRESTLE_URL: bridge.url, TRESTLE_TOKEN: token };
  expect(await bridge.cli(["pair"], { env })).toMatchObject(failure("needs the owner role"));
  expect(await bridge.json("access", "list")).toMatchObject([
    { id, role: "guest", label: text, lastSeenAt: text },
  ]);
  await bridge.json("access", "revoke", id);
  expect(await asGuest("status")).toMatchObject(failure("revoked"));
});

test("project and provider", async () => {
  const bridge = await startBridge();
  const path = bridge.makeRepository();
  const project = JSON.parse((await bridge.cli(["project", "add", ".", "--json"], { cwd: path })).stdout);
  expect(project).toMatchObject({ id: text, name: "app", path });
  expect(await bridge.json("project", "list")).toEqual([project]);
  expect((await bridge.cli(["project", "list"])).stdout).toMatch(/^ID +NAME +PATH\n\S+ +app +\//);
  expect(await bridge.cli(["project", "add", join(path, "absent")])).toMatchObject(failure("no folder"));

  const commandLine = [TEST_AGENT.command, ...TEST_AGENT.args, "--json", "--home"];
  const added = await bridge.json("provider", "add", "mine", "--kind", "acp", "--", ...commandLine);
  expect(added).toMatchObject({ key: "mine", label: "mine", kind: "acp", available: true, commandLine });
  expect(await bridge.json("provider", "list")).toContainEqual(added);
});

test("a thread from new to destroy", async () => {
  const bridge = await startBridge();
  const { id: projectId } = await bridge.addProject();
  const flags = ["--project", projectId, "--provider", "test", "--title", "Job", "--prompt", "edit a.txt"];
  const thread = await bridge.json("thread", "new", ...flags);
  expect(thread).toMatchObject({
    id: text,
    projectId,
    title: "Job",
    provider: "test",
    branch: "trestle/job",
    cwd: text,
    status: "active",
    activity: "busy",
    mode: "approval-required",
    taskKey: null,
  });
  const run = (command, ...rest) => bridge.json("thread", command, thread.id, ...rest);
  expect((await run("wait")).activity).toBe("needs_attention");
  await run("approve");
  await bridge.cli(["thread", "send", thread.id, "-"], { input: "run rm -r 'café'" });
  await run("wait");
  await run("reject");
  await run("send", "count 3");
  expect((await run("wait")).activity).toBe("idle");
  expect(await run("transcript")).toEqual([
    { role: "user", text: "edit a.txt" },
    { role: "tool", text: expect.stringMatching(/completed.*\+edited/s) },
    { role: "agent", text: "Done." },
    { role: "user", text: "run rm -r 'café'" },
    { role: "tool", text: "Run a command (rejected)\n$ rm -r 'café'" },
    { role: "agent", text: "Skipped." },
    { role: "user", text: "count 3" },
    { role: "agent", text: "1 2 3 " },
  ]);
  expect(await bridge.json("thread", "list")).toEqual([await run("show")]);
  expect((await run("archive")).status).toBe("archived");
  expect((await run("restore")).status).toBe("active");
  const destroyed = await bridge.cli(["thread", "destroy", thread.id, "--json"]);
  expect(JSON.parse(destroyed.stdout).status).toBe("destroyed");
  expect(destroyed.stderr).toContain("Untracked files (saved):\n  a.txt");
});

test("refusals and timeouts exit with 1, and stop ends the turn", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const thread = await bridge.newThread(project, "wait");
  await said(bridge, thread, /Waiting/);
  for (const [args, cause] of [
    [["wait", thread.id, "--timeout", "0"], "still busy"],
    [["approve", thread.id], "Nothing is waiting"],
    [["send", thread.id, " "], "empty"],
    [["show", randomUUID()], "No thread has the id"],
    [["new", "--project", project.id, "--provider", "absent"], 'no provider "absent"'],
  ])
    expect(await bridge.cli(["thread", ...args])).toMatchObject(failure(cause));
  expect((await bridge.json("thread", "stop", thread.id)).activity).toBe("idle");
});

test("a transcript is whole however long, and cannot steer the terminal", async () => {
  const bridge = await startBridge();
  const thread = await bridge.newThread(await bridge.addProject(), "many 130");
  await bridge.turn(thread, "say \u001b[2Jwiped");
  const { stdout } = await bridge.cli(["thread", "transcript", thread.id]);
  expect(stdout.match(/(?<=Message )\d+/g).map(Number)).toEqual(
    Array.from({ length: 130 }, (_, at) => at + 1),
  );
  expect(stdout).toContain("wiped");
  expect(stdout).not.toContain("\u001b");
});
