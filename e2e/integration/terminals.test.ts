import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { HomePaths } from "@trestle/system/home";
import { secureSocketFolder, socketPath } from "@trestle/system/sockets";
import { expect, onTestFinished, test } from "vitest";
import { isRunning } from "../support/bridge.ts";
import { drive, fileText, keeperPid, openShell, terminalsOf } from "../support/terminals.ts";
import { startBridge } from "../support/vitest.ts";

async function startThread() {
  const bridge = await startBridge();
  return { bridge, thread: await bridge.newThread(await bridge.addProject()) };
}

/** A window that counts what it is sent. One that is `stuck` never says that it has drawn anything. */
function watch(bridge, { target }, { stuck = false } = {}) {
  const seen = { characters: 0, recent: "" };
  const onData = ({ data = "", receipt }) => {
    seen.characters += data.length;
    seen.recent = (seen.recent + data).slice(-2000);
    if (receipt && !stuck) bridge.api.terminals.acknowledge.query({ ...target, receipt }).catch(() => {});
  };
  bridge.api.terminals.follow.subscribe(target, { onData });
  return seen;
}

test("the commands open, type into, read and close a terminal, and the keeper lives only meanwhile", async () => {
  const { bridge, thread } = await startThread();
  expect(await keeperPid(bridge)).toBeNull();
  const { id, pid } = await bridge.json("terminal", "new", "--thread", thread.id);
  const keeper = await keeperPid(bridge);
  await bridge.json(
    "terminal",
    "send",
    id,
    String.raw`echo; pwd; printf '\033[31mred 中文\033[0m\n'; seq 300`,
  );
  await expect.poll(drive(bridge, { id, threadId: thread.id }).text).toContain("\n300");
  expect((await bridge.json("terminal", "read", id)).text).toContain(`\n${thread.cwd}\nred 中文\n1\n2\n`);

  await bridge.json("terminal", "close", id);
  expect(isRunning(pid)).toBe(false);
  await expect.poll(() => isRunning(keeper)).toBe(false);
  expect(await bridge.cli(["terminal", "read", id])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("No terminal has the id"),
  });
});

test("a program's last output is kept, even when it exits in a flood with no bridge", async () => {
  const { bridge, thread } = await startThread();
  const shell = await openShell(bridge, thread);
  await shell.run("until [ -e ~/go ]; do sleep 0.05; done; seq 300000; exit 5");
  await bridge.stop("SIGKILL");
  bridge.writeFolder(".", { go: "" });
  await expect.poll(() => isRunning(shell.pid)).toBe(false);
  await bridge.start();
  await expect.poll(shell.info).toMatchObject({ state: "exited", exitCode: 5 });
  const lines = (await shell.text()).split("\n");
  expect(lines.length).toBeGreaterThanOrEqual(5000);
  expect(lines).toEqual(lines.map((_, index) => String(300_001 - lines.length + index)));
  await expect(shell.run("echo")).rejects.toThrow("Restart it first");
});

test("a stuck viewer of a flood is sent a bounded amount, and holds up nobody", async () => {
  const { bridge, thread } = await startThread();
  const [flooded, other] = [await openShell(bridge, thread), await openShell(bridge, thread)];
  const [stuck, lively] = [watch(bridge, flooded, { stuck: true }), watch(bridge, flooded)];
  await expect.poll(() => Math.min(stuck.characters, lively.characters)).toBeGreaterThan(0);
  await flooded.run("seq 400000; touch ~/poured; yes");
  await expect.poll(() => lively.recent, { timeout: 40_000 }).toContain("y\r\ny\r\n");
  await other.run("echo other-$((1+1))");
  await expect.poll(other.text).toContain("other-2");
  await flooded.type("\x03");
  await flooded.run("echo calm-$((2+2))");
  await expect.poll(() => lively.recent).toContain("calm-4");
  expect(stuck.characters).toBeLessThan(1_000_000);
});

test.for(["archive", "destroy"])("%s ends all that the thread started, and nothing else", async (step) => {
  const { bridge, thread } = await startThread();
  const bystander = await openShell(bridge, await bridge.newThread({ id: thread.projectId }));
  const shell = await openShell(bridge, thread);
  const stubborn = `sh -c 'trap "" HUP TERM; echo $$ >> ~/pids; while :; do sleep 1; done'`;
  await shell.run(`(${stubborn} &); ${stubborn} & ${stubborn}`);
  const pids = () => fileText(join(bridge.userHome, "pids")).split("\n").filter(Boolean).map(Number);
  await expect.poll(pids).toHaveLength(3);
  await bridge.api.threads[step].mutate({ threadId: thread.id });
  expect([shell.pid, ...pids()].filter(isRunning)).toEqual([]);
  expect(await terminalsOf(bridge, thread)).toEqual([]);
  expect(isRunning(bystander.pid)).toBe(true);
  await expect(openShell(bridge, thread)).rejects.toThrow(/archived|destroyed/);
});

test("stop leaves terminals running, and stop --all ends them with or without a bridge", async () => {
  const { bridge, thread } = await startThread();
  const first = await openShell(bridge, thread);
  await bridge.json("stop");
  expect(isRunning(first.pid)).toBe(true);
  await bridge.json("stop", "--all");
  expect(isRunning(first.pid)).toBe(false);

  await bridge.stop();
  await bridge.start();
  expect(await first.info()).toMatchObject({ state: "lost" });
  const second = await openShell(bridge, thread);
  await bridge.json("stop", "--all");
  expect(isRunning(second.pid)).toBe(false);
  expect(await keeperPid(bridge)).toBeNull();
});

test("a keeper of another version is named, and left alone", async () => {
  const { bridge, thread } = await startThread();
  const path = socketPath(new HomePaths(bridge.home), "keeper");
  secureSocketFolder(path);
  const future = createServer((socket) =>
    socket.end(`${JSON.stringify({ version: 999, pid: process.pid })}\n`),
  );
  await once(future.listen(path), "listening");
  // Before the bridge's disposal, which would signal the process that the greeting names.
  onTestFinished(() => new Promise((resolve) => future.close(resolve)));
  await expect(openShell(bridge, thread)).rejects.toThrow(/another version.*999.*stop --all/);
  expect(await bridge.cli(["doctor"])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("another version"),
  });
});

test("a guest of one thread reads its terminals only, and a thread's terminals are limited", async () => {
  const { bridge, thread } = await startThread();
  const mine = await openShell(bridge, thread);
  const theirs = await openShell(bridge, await bridge.newThread({ id: thread.projectId }));
  const { token } = await bridge.api.access.createToken.mutate({ role: "guest", threadId: thread.id });
  const guest = bridge.connect(token).terminals;
  expect((await guest.list.query()).map(({ id }) => id)).toEqual([mine.id]);
  expect(await guest.read.query(mine.target)).toHaveProperty("text");
  await expect(guest.read.query({ id: theirs.id, threadId: thread.id })).rejects.toThrow("No terminal");

  await Promise.all(Array.from({ length: 19 }, () => openShell(bridge, thread)));
  await expect(openShell(bridge, thread)).rejects.toThrow("20 terminals already");
});

test("doctor reports with or without a bridge, and names a broken config", async () => {
  const bridge = await startBridge();
  const check = async (name) => (await bridge.json("doctor")).checks.find((one) => one.name === name);
  expect(await check("Terminals")).toMatchObject({ status: "ok" });
  await bridge.stop();
  bridge.writeConfig({ providers: { absent: { command: "trestle-test-absent" } } });
  expect(await check("absent")).toMatchObject({
    status: "missing",
    fix: expect.stringContaining("extra_path_dirs"),
  });
  bridge.writeConfig({ extra_path_dirs: 7 });
  expect(await bridge.cli(["doctor"])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("extra_path_dirs"),
  });
});
