import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { HomePaths } from "@trestle/system/home";
import { secureSocketFolder, socketPath } from "@trestle/system/sockets";
import { expect, onTestFinished, test } from "vitest";
import { gate, texts } from "../support/agent.ts";
import { isRunning, ROOT } from "../support/bridge.ts";
import { keeperPid, terminalFor } from "../support/terminals.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

const agentPid = async (bridge, thread) => JSON.parse(await bridge.turn(thread, "session")).pid;

/** The run file has the new bridge's token. */
function reconnect(bridge) {
  for (const client of bridge.clients.splice(0)) void client.close();
  bridge.api = bridge.connect(JSON.parse(readFileSync(join(bridge.home, "bridge.json"), "utf8")).token);
}

test("restart keeps the agent, its request and its token, and the first process still stops it all", async () => {
  const bridge = await startBridge();
  const thread = await bridge.newThread(await bridge.addProject());
  const pid = await agentPid(bridge, thread);
  await bridge.turn(thread, "run make");
  const requests = await bridge.json("thread", "requests", thread.id);
  const statuses = [await bridge.json("status"), await bridge.json("restart"), await bridge.json("restart")];
  expect(new Set(statuses.map((status) => status.pid)).size).toBe(3);
  expect(statuses[2].url).toBe(statuses[0].url);

  reconnect(bridge);
  await bridge.json("thread", "approve", thread.id, "--request", requests[0].id);
  await expect.poll(async () => (await texts(bridge, thread, "agent")).at(-1)).toBe("Done.");
  expect(await bridge.turn(thread, "mcp thread_list")).toMatch(/^Result/);
  expect(await agentPid(bridge, thread)).toBe(pid);
  await bridge.stop();
  expect([pid, statuses[2].pid].filter(isRunning)).toEqual([]);
});

test("a detached bridge restarts, but not with a config that the next one could not read", async () => {
  const bridge = scratchBridge();
  await bridge.cli(["serve", "--detach", "--no-open", "--port", "0"]);
  onTestFinished(() => bridge.cli(["stop"]));
  const first = await bridge.json("status");
  writeFileSync(join(bridge.home, "config.json"), '{ "port": "any" }');
  expect((await bridge.cli(["restart"])).stderr).toContain("wrong value");
  bridge.writeConfig({});
  const second = await bridge.json("restart");
  expect(second.url).toBe(first.url);
  await expect.poll(() => isRunning(first.pid)).toBe(false);
});

test("after a crash, stop ends the agents that the keeper holds", async () => {
  const bridge = await startBridge();
  const pid = await agentPid(bridge, await bridge.newThread(await bridge.addProject()));
  await bridge.stop("SIGKILL");
  expect(isRunning(pid)).toBe(true);
  expect((await bridge.cli(["stop"])).stdout).toContain("Its agents have ended");
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("an agent that no bridge claims is ended, and what it said is kept", async () => {
  const bridge = await startBridge({ deadlines: { agent_unclaimed: 200 } });
  const thread = await bridge.newThread(await bridge.addProject());
  const pid = await agentPid(bridge, thread);
  await bridge.send(thread, gate(bridge).prompt);
  await expect.poll(() => texts(bridge, thread, "agent")).toContain("Waiting.");
  await bridge.stop("SIGKILL");
  await expect.poll(() => isRunning(pid)).toBe(false);
  await bridge.start();
  expect(await bridge.settled(thread)).toMatchObject({ halt: "cut-off" });
  expect(await texts(bridge, thread, "agent")).toContain("Waiting.");
});

const KEEPERS = join(ROOT, "e2e/releases/keepers");

test.for(readdirSync(KEEPERS))(
  "the keeper %s keeps its terminals beside this version's agents",
  async (name) => {
    const bridge = scratchBridge();
    // Here it finds the native module for terminals.
    const folder = mkdtempSync(join(ROOT, "node_modules/.keeper-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, "keeper.mjs"), gunzipSync(readFileSync(join(KEEPERS, name))));
    const socket = socketPath(new HomePaths(bridge.home), "keeper");
    secureSocketFolder(socket);
    const old = spawn(process.execPath, [join(folder, "keeper.mjs"), socket], { env: {} });
    await once(old.stdout, "data");

    await bridge.start();
    const thread = await bridge.newThread(await bridge.addProject());
    await bridge.json("terminal", "new", "--thread", thread.id);
    const terminal = await terminalFor(bridge, thread, "shell");
    await terminal.run("kept=$((6 * 7))");
    await bridge.stop();
    await bridge.start();
    expect(await bridge.turn(thread, "say Hello")).toBe("Hello");
    await terminal.run("echo still $kept");
    await expect.poll(terminal.text).toContain("still 42");
    expect(await keeperPid(bridge)).toBe(old.pid);
  },
);
