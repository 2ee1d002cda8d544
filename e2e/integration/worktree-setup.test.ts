import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { texts } from "../support/agent.ts";
import { isRunning } from "../support/bridge.ts";
import { fileText, terminalFor, terminalsOf } from "../support/terminals.ts";
import { startBridge } from "../support/vitest.ts";

async function projectWith(files, config) {
  const bridge = await startBridge(config);
  const project = await bridge.addProject("app", files);
  return { bridge, project, newThread: () => bridge.newThread(project) };
}

test("nothing runs before consent, which lasts until the command or its script changes", async () => {
  const { bridge, project, newThread } = await projectWith({
    "trestle.json": '{"setup": "sh setup.sh"}',
    "setup.sh": "echo first > ran",
  });
  const ran = (thread) => () => fileText(join(thread.cwd, "ran"));
  const first = await newThread();
  expect(first.setup).toBe("needs-consent");
  expect(await bridge.cli(["terminal", "setup", "--thread", first.id])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/sh setup\.sh.*--allow/s),
  });
  expect(await terminalsOf(bridge, first)).toEqual([]);
  await bridge.json("terminal", "setup", "--thread", first.id, "--allow");
  await expect.poll(ran(first)).toBe("first\n");
  await expect.poll(ran(await newThread())).toBe("first\n");

  const shown = await bridge.api.workspace.script.query({ threadId: first.id, name: "setup" });
  bridge.writeFolder("app", { "setup.sh": "echo second > ran" });
  bridge.git(project.path, "commit", "--all", "--message", "Change the script");
  const changed = await newThread();
  expect(changed.setup).toBe("needs-consent");
  const stale = { threadId: changed.id, name: "setup", consent: shown.fingerprint };
  await expect(bridge.api.workspace.start.mutate(stale)).rejects.toThrow("new or has changed");
  expect(await terminalsOf(bridge, changed)).toEqual([]);
});

test("the ignored files that are named are copied, from a file as Windows saves it", async () => {
  const { bridge, newThread } = await projectWith({
    ".gitignore": ".env\n*.local\nsecrets/\n",
    "trestle.json":
      '\uFEFF{\r\n  // Not in git\r\n\r\n  "setup": "", "run": null, "copy": [".env", "**/café *.local", "secrets", "absent"],\r\n}\r\n',
  });
  const copied = { ".env": "KEY=é", "web/café 1.local": "deep", "secrets/key": "folder" };
  bridge.writeFolder("app", { ...copied, "other.local": "unnamed" });
  const thread = await newThread();
  expect(thread.setup).toBeNull();
  for (const [path, content] of Object.entries(copied))
    expect(fileText(join(thread.cwd, path))).toBe(content);
  expect(existsSync(join(thread.cwd, "other.local"))).toBe(false);
});

test.for([
  ["broken JSON", '{"setup": ', /trestle\.json/],
  ["a path out of the project", '{"copy": ["../.env"]}', /inside the project/],
])("with %s, the thread starts and says what is wrong", async ([, recipe, problem]) => {
  const { bridge, newThread } = await projectWith({ "trestle.json": recipe });
  const thread = await newThread();
  expect(thread).toMatchObject({
    status: "active",
    setup: "failed",
    setupProblem: expect.stringMatching(problem),
  });
  expect(await texts(bridge, thread, "notice")).toEqual([thread.setupProblem]);
});

test("saving keeps the file's comments, and each thread runs on a port of its own", async () => {
  const { bridge, project, newThread } = await projectWith({
    "trestle.json": '{\n  // Ours\n  "team": 1\n}\n',
  });
  await bridge.api.workspace.saveRecipe.mutate({
    projectId: project.id,
    recipe: { run: "echo $TRESTLE_PORT" },
  });
  expect(fileText(join(project.path, "trestle.json"))).toMatch(/\/\/ Ours.*"team": 1.*"run"/s);
  const ports = new Set();
  for (const thread of [await newThread(), await newThread()]) {
    await bridge.json("terminal", "run", "--thread", thread.id);
    const { port } = await bridge.api.threads.get.query({ threadId: thread.id });
    await expect.poll((await terminalFor(bridge, thread, "run")).text).toBe(String(port));
    ports.add(port);
  }
  expect(ports.size).toBe(2);
});

test("Run leaves a running command alone, and Restart replaces it", async () => {
  const { bridge, newThread } = await projectWith({ "trestle.json": '{"run": "sleep 600"}' });
  const thread = await newThread();
  const run = () => bridge.json("terminal", "run", "--thread", thread.id, "--allow");
  const { id, pid } = await run();
  expect(await run()).toMatchObject({ id, pid });
  await bridge.json("terminal", "restart", id);
  expect(isRunning(pid)).toBe(false);
  expect(await terminalsOf(bridge, thread)).toMatchObject([{ id, state: "running" }]);
});

test("a terminal editor opens in a tab, and a missing one names the setting", async () => {
  const { bridge, newThread } = await projectWith(undefined, { editor: "vi" });
  const { id: threadId } = await newThread();
  const { terminal } = await bridge.api.workspace.openInEditor.mutate({ threadId });
  expect(terminal).toMatchObject({ purpose: "command", label: "vi", state: "running" });
  bridge.writeConfig({ editor: "trestle-test-absent" });
  await expect(bridge.api.workspace.openInEditor.mutate({ threadId })).rejects.toThrow(/not found.*"editor"/);
});
