import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { detail, texts } from "../support/agent.ts";
import { TEST_AGENT } from "../support/bridge.ts";
import { openShell } from "../support/terminals.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

// A preset's key brings its advice. The command is always the test's own.
const NAMED_AGENT = { providers: { gemini: { kind: "acp", command: "trestle-test-agent" } } };

function installAgent(bridge) {
  const script = `#!/bin/sh\nexec "${TEST_AGENT.command}" "${TEST_AGENT.args[0]}"\n`;
  const folder = bridge.writeFolder("tools", { "trestle-test-agent": script });
  chmodSync(join(folder, "trestle-test-agent"), 0o755);
  return folder;
}

async function startThread(bridge) {
  const thread = await bridge.newThread(await bridge.addProject(), "say hello", { provider: "gemini" });
  return bridge.settled(thread);
}

async function retry(bridge, thread) {
  await bridge.api.conversation.retry.mutate({ threadId: thread.id });
  await bridge.settled(thread);
}

const info = async (bridge) => (await bridge.api.providers.list.query()).find(({ key }) => key === "gemini");

test("an agent that is only on the login shell's PATH is found", async () => {
  const bridge = scratchBridge(NAMED_AGENT);
  const folder = installAgent(bridge);
  bridge.writeFolder(".", { ".profile": `echo Welcome\nexport PATH="${folder}:$PATH"\n` });
  await bridge.start();
  expect((await info(bridge)).foundAt).toBe(join(folder, "trestle-test-agent"));
  expect(await texts(bridge, await startThread(bridge), "agent")).toEqual(["hello"]);
});

test("a missing agent gives the places searched and the setting, and keeps the prompt", async () => {
  const bridge = await startBridge(NAMED_AGENT);
  const thread = await startThread(bridge);
  expect(thread.attention).toBe("error");
  expect(await bridge.items(thread)).toMatchObject([
    {
      text: expect.stringContaining("Gemini is not installed"),
      command: expect.stringContaining("npm install"),
      detail: expect.stringMatching(/\/usr\/bin\n.*extra_path_dirs/s),
    },
  ]);
  expect((await detail(bridge, thread)).queue).toMatchObject([{ text: "say hello" }]);

  installAgent(bridge);
  bridge.writeConfig({ ...NAMED_AGENT, extra_path_dirs: ["~/tools"] });
  await retry(bridge, thread);
  expect(await texts(bridge, thread, "agent")).toEqual(["hello"]);
});

test.for(["start", "prompt"])(
  "an agent signed out at its %s gives advice and keeps the prompt",
  async (stage) => {
    const bridge = await startBridge({
      providers: { gemini: { ...TEST_AGENT, env: { AGENT_SIGNED_OUT: stage } } },
    });
    const thread = await startThread(bridge);
    expect((await bridge.items(thread)).at(-1)).toMatchObject({
      text: expect.stringContaining("is not signed in"),
      command: (await info(bridge)).signIn,
    });
    expect((await info(bridge)).signedOut).toBe(true);

    bridge.writeFolder(".", { "signed-in": "" });
    await retry(bridge, thread);
    expect(await texts(bridge, thread, "user")).toEqual(["say hello"]);
    expect(await texts(bridge, thread, "agent")).toEqual(["hello"]);
    expect((await info(bridge)).signedOut).toBe(false);
  },
);

test("a program that is no ACP agent fails with its output, and the prompt is kept", async () => {
  const args = ["-e", "console.error('unknown flag'); process.exit(2)"];
  const bridge = await startBridge({ providers: { gemini: { ...TEST_AGENT, args } } });
  const thread = await startThread(bridge);
  expect(await bridge.items(thread)).toMatchObject([{ level: "error", detail: "unknown flag" }]);
  expect((await detail(bridge, thread)).queue).toHaveLength(1);
});

test("`provider remove` names the threads that use it, and asks only in a terminal", async () => {
  const bridge = await startBridge();
  const thread = await bridge.newThread(await bridge.addProject(), undefined, { title: "Needs it" });
  const keys = async () => (await bridge.api.providers.list.query()).map(({ key }) => key);
  const shell = await openShell(bridge, thread);
  await shell.run(`trestle --home "${bridge.home}" provider remove test`);
  await expect.poll(shell.text).toMatch(/Needs it\s+Remove it all the same\?/);
  await shell.run("n");
  await expect.poll(shell.text).toContain("Nothing was removed.");
  expect(await keys()).toContain("test");

  const scripted = await bridge.cli(["--json", "provider", "remove", "test"]);
  expect(scripted).toMatchObject({
    exitCode: 0,
    stdout: "null",
    stderr: expect.stringContaining("Needs it"),
  });
  expect(await keys()).not.toContain("test");
});
