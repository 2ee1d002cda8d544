import { chmodSync, existsSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { isRunning } from "../support/bridge.ts";
import { TITLE_AS_PROMPT, taskBoard } from "../support/tasks.ts";
import { fileText, keeperPid, terminalConfig, terminalFor, terminalsOf } from "../support/terminals.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

async function startAgent({ agent, prompt, ...settings } = {}) {
  const bridge = await startBridge(terminalConfig(agent));
  const thread = await bridge.newThread(await bridge.addProject(), prompt, { provider: "cli", ...settings });
  const terminal = await terminalFor(bridge, thread, "agent");
  const now = () => bridge.api.threads.get.query({ threadId: thread.id });
  await expect.poll(terminal.text).toMatch(/^[$#]/m);
  await bridge.settled(thread);
  return { bridge, thread, terminal, now };
}

/** Connects to the socket that the agent was given, as its hooks would. */
async function hooksOf(bridge, thread) {
  await bridge.turn(thread, "echo $PLANEAI_SOCKET > ~/socket");
  const path = () => fileText(join(bridge.userHome, "socket"));
  await expect.poll(path).toMatch(/\n$/);
  const socket = connect(path().trim()).on("error", () => {});
  onTestFinished(() => socket.destroy());
  const refusals = [];
  createInterface(socket).on("line", (line) => refusals.push(JSON.parse(line).error));
  const signal = (event, more) =>
    socket.write(`${JSON.stringify({ session_id: thread.id, event, ...more })}\n`);
  return { socket, signal, refusals };
}

test("the first prompt is one argument that no shell reads, beside the auto-approve flag", async () => {
  const prompt = `say "$(touch ~/pwned)" 'it' \`id\` $& é`;
  const agent = { yolo_flag: "--yes --really", prompt_command: "--ask {prompt}" };
  const { bridge, terminal } = await startAgent({ agent, prompt, mode: "full-access" });
  const expected = ["--yes", "--really", "--ask", prompt].map((word) => `argument <${word}>`).join("\n");
  expect((await terminal.text()).replace(/\n[$#]$/, "")).toBe(expected);
  expect(existsSync(join(bridge.userHome, "pwned"))).toBe(false);
});

test("prompts arrive one at a time and in order, and their output is in the transcript", async () => {
  const { bridge, thread, terminal, now } = await startAgent({ agent: { yolo_flag: "--yes" } });
  expect(await terminal.text()).not.toContain("--yes");
  await terminal.run("until [ -e ~/go ]; do printf .; sleep 0.02; done; echo");
  await bridge.json("thread", "send", thread.id, "echo one-$((0+1))");
  await bridge.json("thread", "send", thread.id, "echo two-$((1+1))");
  expect(await now()).toMatchObject({ activity: "busy" });
  expect(await terminal.text()).not.toContain("one-");
  bridge.writeFolder(".", { go: "" });
  expect(await bridge.json("thread", "wait", thread.id)).toMatchObject({ activity: "idle" });
  const transcript = await bridge.json("thread", "transcript", thread.id);
  expect(transcript.map(({ role }) => role)).toEqual(["user", "agent", "user", "agent"]);
  expect(transcript.at(-1).text).toMatch(/one-1.*two-2/s);
});

test("a bell or a notification calls for the user, until they answer", async () => {
  const { terminal, now } = await startAgent();
  for (const sequence of [
    "\\a",
    "\\033]9;Done\\a",
    "\\033]777;notify;Agent;Done\\a",
    "\\033]99;;Done\\033\\\\",
  ]) {
    await terminal.run(`printf '${sequence}'`);
    await expect.poll(now).toMatchObject({ activity: "needs_attention", attention: "input" });
    await terminal.run("");
    await expect.poll(now).toMatchObject({ activity: "idle" });
  }
});

test("a queued prompt is never typed as the answer to an agent that has rung for the user", async () => {
  const { bridge, thread, terminal, now } = await startAgent();
  await terminal.run(`printf 'Allow? \\a'; read answer; echo "answer <$answer>"`);
  await expect.poll(now).toMatchObject({ attention: "input", turn: null });
  await bridge.send(thread, "echo queued-$((1+1))");
  // Half an answer is none.
  await terminal.type("y");
  await expect.poll(terminal.text).toContain("Allow? y");
  expect(await now()).toMatchObject({ attention: "input", turn: null });
  await terminal.run("es");
  await expect.poll(terminal.text).toMatch(/answer <yes>.*queued-2/s);
});

test("an agent that crashes leaves its task in progress and needs the user, and one that is stopped does not", async () => {
  const { bridge, add, start, status } = await taskBoard(
    await startBridge({ ...terminalConfig(), ...TITLE_AS_PROMPT }),
  );
  const { key } = await add("echo working; exit 3");
  const { id: threadId } = await start(key, { provider: "cli" });
  const now = () => bridge.api.threads.get.query({ threadId });
  await expect.poll(now).toMatchObject({ status: "exited", activity: "needs_attention", attention: "error" });
  expect(await status(key)).toBe("in_progress");
  expect((await bridge.items({ id: threadId })).at(-1).text).toBe("The agent exited with code 3");

  expect(await bridge.json("thread", "restore", threadId)).toMatchObject({
    status: "active",
    attention: null,
  });
  const terminal = await terminalFor(bridge, { id: threadId }, "agent");
  await expect.poll(terminal.info).toMatchObject({ state: "running" });
  await bridge.api.terminals.stop.mutate(terminal.target);
  await expect.poll(now).toMatchObject({ status: "exited", activity: "idle" });
});

test("signals on the socket set the activity, and a bad line is refused", async () => {
  const { bridge, thread, now } = await startAgent();
  const { socket, signal, refusals } = await hooksOf(bridge, thread);
  signal("busy");
  await expect.poll(now).toMatchObject({ activity: "busy" });
  signal("notification");
  await expect.poll(now).toMatchObject({ activity: "needs_attention" });
  socket.write(`{broken\n\n${thread.id}\r\n`);
  await expect.poll(now).toMatchObject({ activity: "idle" });
  signal("busy", { session_id: "another" });
  await expect
    .poll(() => refusals)
    .toEqual([expect.stringContaining("JSON"), expect.stringContaining("its own")]);
});

test("send_prompt and the agent's own trestle follow the write rule, and never act as the owner", async () => {
  const { bridge, thread, terminal } = await startAgent();
  const other = await bridge.newThread({ id: thread.projectId });
  const { signal, refusals } = await hooksOf(bridge, thread);
  const prompts = async () => (await bridge.items(other)).filter(({ type }) => type === "user");
  signal("send_prompt", { session_id: other.id, text: "say refused" });
  await expect.poll(() => refusals).toHaveLength(1);
  await terminal.run(
    `trestle task list; echo "read $?"; trestle thread send ${other.id} hi; echo "write $?"`,
  );
  await expect.poll(terminal.text).toMatch(/read 0.*write 1/s);

  await bridge.api.threads.configure.mutate({ threadId: thread.id, mode: "full-access" });
  signal("send_prompt", { session_id: other.id, text: "say allowed" });
  await expect.poll(prompts).toMatchObject([{ text: "say allowed" }]);
  await terminal.run(`trestle access list; echo "owner $? $TRESTLE_THREAD_ID $PLANEAI_SESSION_ID"`);
  await expect.poll(terminal.text).toContain(`owner 1 ${thread.id} ${thread.id}`);
});

test("an agent keeps its process, its token and its queue through a killed bridge", async () => {
  const { bridge, thread, terminal } = await startAgent();
  await bridge.send(thread, "until [ -e ~/go ]; do printf .; sleep 0.02; done; echo");
  await bridge.send(thread, `trestle task list; echo "queued $?"`);
  await expect.poll(terminal.text).toContain("...");
  await bridge.stop("SIGKILL");
  await bridge.start();
  bridge.writeFolder(".", { go: "" });
  await expect.poll(terminal.text).toContain("queued 0");
  expect(await terminalsOf(bridge, thread)).toMatchObject([{ pid: terminal.pid, state: "running" }]);
  expect((await terminal.text()).match(/until/g)).toHaveLength(1);
});

test("an agent that exits loses its token, and comes back by its resume command", async () => {
  const { bridge, thread, terminal, now } = await startAgent({
    agent: { resume_command: "echo resumed; sh -i" },
  });
  const agentSessions = async () =>
    (await bridge.json("access", "list")).filter(({ role }) => role === "agent");
  await terminal.run("exit 3");
  await expect.poll(now).toMatchObject({ status: "exited", activity: "needs_attention" });
  expect(await agentSessions()).toEqual([]);
  await bridge.json("thread", "restore", thread.id);
  await expect.poll(terminal.text).toContain("resumed");

  const { pid } = await terminal.info();
  await bridge.json("thread", "archive", thread.id);
  expect(isRunning(pid)).toBe(false);
  expect(await agentSessions()).toEqual([]);
});

/** Two threads of one agent in the project's own folder. The first has exited. */
async function twoInOneFolder(agent) {
  const first = await startAgent({ agent, worktree: false });
  const { bridge, thread, terminal, now } = first;
  const second = await bridge.newThread({ id: thread.projectId }, undefined, {
    provider: "cli",
    worktree: false,
  });
  const other = await terminalFor(bridge, second, "agent");
  await expect.poll(other.text).toMatch(/^[$#]/m);
  const screens = [await terminal.text(), await other.text()];
  await terminal.run("exit 0");
  await expect.poll(now).toMatchObject({ status: "exited" });
  return { ...first, screens };
}

test("of two agents in one folder, each resumes by its own id", async () => {
  const { bridge, thread, terminal, screens } = await twoInOneFolder({
    id_flags: { start: "--new", resume: "--again" },
    resume_command: "echo latest; sh -i",
  });
  const [own, other] = screens.map((screen) => /argument <--new>\nargument <(.{36})>/.exec(screen)[1]);
  expect(own).not.toBe(other);
  await bridge.json("thread", "restore", thread.id);
  await expect.poll(terminal.text).toContain(`argument <--again>\nargument <${own}>`);
});

test("one that takes no id asks before it resumes the folder's latest conversation", async () => {
  const { bridge, thread, terminal, now } = await twoInOneFolder({ resume_command: "echo resumed; sh -i" });
  await bridge.json("thread", "restore", thread.id);
  await expect.poll(terminal.text).toContain("Resume it?");
  await terminal.run("n");
  await expect.poll(now).toMatchObject({ status: "exited" });
  expect(await terminal.text()).not.toContain("resumed");

  await bridge.json("thread", "restore", thread.id);
  await bridge.send(thread, "echo queued $((6 * 7))");
  await expect.poll(now).toMatchObject({ attention: "input" });
  expect(await terminal.text()).not.toContain("resumed");
  await terminal.run("");
  await expect.poll(terminal.text).toMatch(/resumed.*queued 42/s);
});

test("an agent is restarted while it runs, and after its keeper has died", async () => {
  const { bridge, thread, terminal, now } = await startAgent();
  await bridge.json("terminal", "restart", terminal.id);
  expect(isRunning(terminal.pid)).toBe(false);
  await bridge.send(thread, "echo again-$((1+1))");
  await expect.poll(terminal.text).toContain("again-2");

  process.kill(await keeperPid(bridge), "SIGKILL");
  await expect.poll(now).toMatchObject({ status: "exited" });
  await bridge.json("terminal", "restart", terminal.id);
  await bridge.send(thread, "echo again-$((2+2))");
  await expect.poll(terminal.text).toContain("again-4");
});

test("a config written for PlaneAI works as it is, and its agent's progress moves the task", async () => {
  const bridge = scratchBridge();
  const tools = bridge.writeFolder("my tools", { helper: `#!/bin/sh\nprintf '<%s>' "$@"; exec cat\n` });
  chmodSync(join(tools, "helper"), 0o755);
  const config = `\uFEFF{
    // As PlaneAI saves it
    "providers": { "claude": { "command": "helper chat", "yolo_flag": null, "prompt_command": "-p {prompt}" } },
    "default_provider": "claude",
    "session_backend": "tmux",
    "extra_path_dirs": ["~/my tools"],
    "terminal_silence_seconds": 0.4,
    "task_management": { "templates": { "prompt": "Do {key:lower}" }, "on_notify": { "move_to": "in_review" } }
  }`;
  writeFileSync(join(bridge.home, "config.json"), config.replaceAll("\n", "\r\n"));
  await bridge.start();
  const { key } = await bridge.api.tasks.create.mutate({
    projectId: (await bridge.addProject()).id,
    title: "It",
  });
  const terminal = await terminalFor(bridge, await bridge.json("task", "start", key), "agent");
  await expect.poll(terminal.text).toBe(`<chat><-p><Do ${key.toLowerCase()}>`);
  await expect.poll(() => bridge.api.tasks.get.query({ key })).toMatchObject({ status: "in_review" });
});

test("an ACP agent is given the same variables, and a trestle on its PATH", async () => {
  const bridge = await startBridge();
  const thread = await bridge.newThread(await bridge.addProject());
  const { env } = JSON.parse(await bridge.turn(thread, "session"));
  expect(env).toMatchObject({
    PLANEAI_SESSION_ID: thread.id,
    TRESTLE_THREAD_ID: thread.id,
    TRESTLE_URL: bridge.url,
  });
  expect(env).not.toHaveProperty("TRESTLE_HOME");
  expect(existsSync(env.PLANEAI_SOCKET)).toBe(true);
  expect(env.PATH.split(":").some((folder) => existsSync(join(folder, "trestle")))).toBe(true);
});

test("a plain shell is always there, but never the default", async () => {
  const bridge = await startBridge({ default_provider: undefined });
  const shell = (await bridge.json("provider", "list")).find(({ key }) => key === "shell");
  expect(shell).toMatchObject({ kind: "terminal", available: true, isDefault: false });
  const thread = await bridge.newThread(await bridge.addProject(), "echo plain-$((3+4))", {
    provider: "shell",
  });
  await expect.poll((await terminalFor(bridge, thread, "agent")).text).toContain("plain-7");
});
