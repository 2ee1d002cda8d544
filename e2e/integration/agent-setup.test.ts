import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { texts } from "../support/agent.ts";
import { isRunning, TEST_AGENT } from "../support/bridge.ts";
import { serveRegistries } from "../support/registry.ts";
import { terminalFor } from "../support/terminals.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

async function withRegistries() {
  const bridge = scratchBridge();
  const { requests, close } = await serveRegistries(bridge);
  onTestFinished(close);
  return { bridge: await bridge.start(), requests };
}

const session = async (bridge, thread) => JSON.parse(await bridge.turn(thread, "session"));

test("a preset is installed into the home only after consent, and the registry is not fetched for it", async () => {
  const { bridge, requests } = await withRegistries();
  const refused = await bridge.cli(["provider", "install", "codex"]);
  expect(refused.stderr).toMatch(/npm install .* @agentclientprotocol\/codex-acp\n.*Nothing was installed/s);
  await expect(
    bridge.api.agentSetup.install.mutate({ source: { preset: "codex" }, consent: "other" }),
  ).rejects.toThrow("has changed");
  expect(requests).toEqual([]);

  const { foundAt } = await bridge.json("provider", "install", "codex", "--yes");
  expect(foundAt).toContain(join(bridge.home, "agents/codex"));
  const thread = await bridge.newThread(await bridge.addProject(), undefined, { provider: "codex" });
  expect(await bridge.turn(thread, "say Installed")).toBe("Installed");
  expect(requests).not.toContain("/registry.json");
});

test("registry entries are installed from npm and from an archive, and go with their provider", async () => {
  const { bridge } = await withRegistries();
  const listed = await bridge.json("provider", "registry");
  expect(listed.filter(({ supported }) => !supported).map(({ id }) => id)).toEqual(["optioned"]);
  const project = await bridge.addProject();
  for (const [provider, mode] of [
    ["quill", "calm"],
    ["anvil", undefined],
  ]) {
    await bridge.json("provider", "install", provider, "--registry", "--yes");
    const { env } = await session(bridge, await bridge.newThread(project, undefined, { provider }));
    expect(env.QUILL_MODE).toBe(mode);
  }
  for (const _ of [1, 2]) await bridge.json("provider", "install", "anvil", "--registry", "--yes");
  expect(readdirSync(join(bridge.home, "agents/anvil"))).toHaveLength(2);
  await bridge.json("provider", "remove", "anvil");
  expect(readdirSync(join(bridge.home, "agents"))).toEqual(["quill"]);
});

test.for([
  ["tampered", "does not match its checksum"],
  ["escaping", "outside its own folder"],
  ["missing", "npm failed"],
])("an install of %s fails with its cause, and leaves nothing", async ([id, cause]) => {
  const { bridge } = await withRegistries();
  expect((await bridge.cli(["provider", "install", id, "--registry", "--yes"])).stderr).toContain(cause);
  expect(readdirSync(join(bridge.home, "agents", id))).toEqual([]);
  expect((await bridge.json("provider", "list")).map(({ key }) => key)).not.toContain(id);
});

async function signedOut() {
  const bridge = await startBridge({
    providers: { test: { ...TEST_AGENT, env: { AGENT_SIGNED_OUT: "prompt" } } },
  });
  const project = await bridge.addProject();
  const threads = [await bridge.newThread(project, "say One"), await bridge.newThread(project, "say Two")];
  for (const thread of threads) expect(await bridge.settled(thread)).toMatchObject({ halt: "failed" });
  const replies = async () =>
    (await Promise.all(threads.map((thread) => texts(bridge, thread, "agent")))).flat();
  const signIn = (methodId, key) =>
    bridge.api.agentSetup.signIn.mutate({ threadId: threads[0].id, methodId, key });
  return { bridge, thread: threads[0], replies, signIn };
}

test("a sign-in with a key sends every message that waited for it", async () => {
  const { replies, signIn } = await signedOut();
  await expect(signIn("key", "wrong")).rejects.toThrow("Wrong key");
  await signIn("key", "sesame");
  await expect.poll(replies).toEqual(["One", "Two"]);
});

test("a sign-in in a terminal is hidden from guests, and outlives the bridge", async () => {
  const { bridge, thread, replies, signIn } = await signedOut();
  const { id } = await signIn("code");
  const guest = bridge.connect((await bridge.api.access.createToken.mutate({ role: "guest" })).token);
  expect(await guest.terminals.list.query()).toEqual([]);
  await expect(guest.terminals.read.query({ threadId: thread.id, id })).rejects.toThrow("Only the owner");
  await bridge.stop();
  await bridge.start();
  await (await terminalFor(bridge, thread, "sign-in")).run("sesame");
  await expect.poll(replies).toEqual(["One", "Two"]);
  await expect.poll(() => bridge.api.terminals.list.query()).toEqual([]);
});

test("MCP servers reach the agents of their projects, and their secrets reach nothing else", async () => {
  const bridge = await startBridge();
  const [app, other] = [await bridge.addProject(), await bridge.addProject("other")];
  const threads = [await bridge.newThread(app), await bridge.newThread(other)];
  const before = await session(bridge, threads[0]);
  await bridge.json(
    "mcp",
    "add",
    "docs",
    "--secret",
    "Authorization=Bearer xyzzy",
    "--",
    "http://127.0.0.1:1/mcp",
  );
  await bridge.json("mcp", "add", "docs", "--project", app.id, "--secret", "TOKEN=xyzzy", "--", "cat", "-u");
  await bridge.json("mcp", "add", "gone", "--project", app.id, "--", "no-such-program");
  expect((await bridge.cli(["mcp", "add", "trestle", "--", "cat"])).stderr).toContain("belongs to Trestle");
  expect((await bridge.cli(["mcp", "add", "a", "ftp://127.0.0.1/x"])).stderr).toContain("http or https");
  expect((await bridge.cli(["mcp", "add", "a", "--secret", "a b=1", "cat"])).stderr).toContain(
    "only letters",
  );
  expect(JSON.stringify(await bridge.json("mcp", "list"))).not.toContain("xyzzy");
  expect(statSync(join(bridge.home, "secrets/mcp-servers.json")).mode & 0o077).toBe(0);
  await expect.poll(() => isRunning(before.pid)).toBe(false);
  await bridge.turn(threads[0], "say Started");
  for (const file of ["trestle.db", "trestle.db-wal", "config.json", "logs/bridge.log"])
    expect(readFileSync(join(bridge.home, file), "latin1")).not.toContain("xyzzy");

  expect((await session(bridge, threads[0])).mcpServers.slice(1)).toEqual([
    {
      name: "docs",
      command: expect.stringMatching(/^\/.*cat$/),
      args: ["-u"],
      env: [{ name: "TOKEN", value: "xyzzy" }],
    },
  ]);
  expect((await texts(bridge, threads[0], "notice")).join()).toContain('"gone"');
  expect((await session(bridge, threads[1])).mcpServers.slice(1)).toMatchObject([
    { type: "http", headers: [{ name: "Authorization", value: "Bearer xyzzy" }] },
  ]);
});

test("agents, terminals, scripts and git get the login shell's variables, and its order of folders", async () => {
  const bridge = scratchBridge();
  const own = bridge.writeFolder("nvm", {
    git: '#!/bin/sh\necho "$GREETING" >> ~/git-saw\nexec /usr/bin/git "$@"\n',
  });
  chmodSync(join(own, "git"), 0o755);
  bridge.writeFolder(".", {
    ".profile": `echo Welcome\nexport GREETING="a=b é" PATH="${own}:$PATH" TRESTLE_URL=wrong\n`,
  });
  await bridge.start();
  const project = await bridge.addProject("app", { "trestle.json": '{ "run": "echo script $GREETING" }' });
  const thread = await bridge.newThread(project);
  const { env } = await session(bridge, thread);
  expect(env).toMatchObject({ GREETING: "a=b é", TRESTLE_URL: bridge.url });
  expect(env.PATH.split(":")[0]).toBe(own);
  expect(new Set(readFileSync(join(bridge.userHome, "git-saw"), "utf8").trim().split("\n"))).toEqual(
    new Set(["a=b é"]),
  );

  await bridge.json("terminal", "run", "--thread", thread.id, "--allow");
  await expect.poll((await terminalFor(bridge, thread, "run")).text).toContain("script a=b é");
  await bridge.json("terminal", "new", "--thread", thread.id);
  const shell = await terminalFor(bridge, thread, "shell");
  await shell.run("echo shell $GREETING");
  await expect.poll(shell.text).toContain("shell a=b é");
});

test("the first turn waits for consent and for setup, across a restart, unless that is skipped", async () => {
  const bridge = await startBridge();
  const setup = "until [ -e go ]; do sleep 0.05; done; touch ready";
  const project = await bridge.addProject("app", { "trestle.json": JSON.stringify({ setup }) });
  const first = await bridge.newThread(project, "shell test -e ready");
  expect(await bridge.settled(first)).toMatchObject({ attention: "input", waitsForSetup: true, turn: null });
  await bridge.json("terminal", "setup", "--thread", first.id, "--allow");
  await bridge.stop();
  await bridge.start();
  expect(await bridge.json("thread", "show", first.id)).toMatchObject({ activity: "busy", turn: null });
  writeFileSync(join(first.cwd, "go"), "");
  await expect.poll(() => texts(bridge, first, "agent")).toEqual(["Ran it."]);

  const second = await bridge.newThread(project, "say Early");
  await bridge.json("terminal", "skip-setup", "--thread", second.id);
  await expect.poll(() => texts(bridge, second, "agent")).toEqual(["Early"]);
  expect(existsSync(join(second.cwd, "ready"))).toBe(false);
});
