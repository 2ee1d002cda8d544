import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { texts } from "../support/agent.ts";
import { becomes, untilExists } from "../support/checks.ts";
import { enter } from "../support/preview.ts";
import { history } from "../support/repositories.ts";
import { configureGit, read, write } from "../support/review.ts";
import {
  replaceBubblewrap,
  shareAgentState,
  startSandboxed,
  startServer,
  viaProxy,
} from "../support/sandbox.ts";
import { fileText, terminalConfig, terminalFor } from "../support/terminals.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

async function serve() {
  const server = await startServer();
  onTestFinished(server.close);
  return server;
}

describe("another host", () => {
  test("becomes a request, whose answer holds for the turn, for the project, or not at all", async () => {
    const bridge = await startBridge();
    const [t, server] = [await startSandboxed(bridge), await serve()];
    const host = `127.0.0.1:${server.port}`;
    const ask = async (answer) => {
      await bridge.send(t.thread, `try ${viaProxy(server)} && ${viaProxy(server)}`);
      await expect
        .poll(() => bridge.json("thread", "requests", t.threadId))
        .toMatchObject([{ kind: "network", title: `Connect to ${host}` }]);
      expect(await bridge.json("thread", "show", t.threadId)).toMatchObject({ attention: "approval" });
      await answer();
      await becomes(bridge, t.thread, ({ activity }) => activity === "idle");
      return t.answer();
    };
    expect(await ask(() => bridge.json("thread", "reject", t.threadId))).toMatchObject({ ok: false });
    expect(server.visits).toBe(0);
    expect((await bridge.items(t.thread)).findLast(({ approval }) => approval).call.output).toContain(
      `--host ${host}`,
    );
    expect(await ask(() => bridge.json("thread", "approve", t.threadId))).toEqual({
      ok: true,
      output: "visit 1visit 2",
    });
    const choice = { optionId: "project" };
    await ask(() => bridge.api.conversation.answer.mutate({ threadId: t.threadId, choice }));
    expect(await bridge.json("project", "grants", t.project.id)).toMatchObject({ hosts: [host] });

    const next = await startSandboxed(bridge, { project: t.project });
    expect(await next.attempt(`curl --silent http://${host}/`)).toEqual({ ok: true, output: "visit 5" });
    await bridge.json("project", "grants", t.project.id, "--set", "{}");
    expect(await next.attempt(`curl --silent http://${host}/`)).toMatchObject({ ok: false });
  });

  test("that is granted meanwhile is let through in every thread that waits for it", async () => {
    const bridge = await startBridge();
    const [t, server] = [await startSandboxed(bridge), await serve()];
    const both = [t, await startSandboxed(bridge, { project: t.project })];
    for (const each of both) await bridge.send(each.thread, `try ${viaProxy(server)}`);
    for (const each of both) await expect.poll(each.requests).toHaveLength(1);
    await bridge.api.conversation.answer.mutate({ threadId: t.threadId, choice: { optionId: "project" } });
    await expect.poll(() => server.visits).toBe(2);
  });

  test("that a server was allowed stays allowed for it, through turns", async () => {
    const bridge = await startBridge();
    const [t, server] = [await startSandboxed(bridge), await serve()];
    await bridge.settled(t.thread);
    const recipe = { run: `while ${viaProxy(server)}; do sleep 0.05; done` };
    await bridge.api.workspace.saveRecipe.mutate({ projectId: t.project.id, recipe });
    await bridge.json("terminal", "run", "--thread", t.threadId);
    await expect.poll(t.requests).toHaveLength(1);
    await bridge.json("thread", "approve", t.threadId);
    await t.attempt("true");
    const before = server.visits;
    await expect.poll(() => server.visits).toBeGreaterThan(before + 2);
  });

  test("waits through a restart of the bridge, and is refused when the turn is stopped", async () => {
    const bridge = await startBridge();
    const [t, server] = [await startSandboxed(bridge), await serve()];
    await bridge.send(t.thread, `try ${viaProxy(server)}`);
    await expect.poll(t.requests).toHaveLength(1);
    await bridge.stop("SIGKILL");
    await bridge.start();
    await bridge.json("thread", "approve", t.threadId);
    await becomes(bridge, t.thread, ({ activity }) => activity === "idle");
    expect(await t.answer()).toEqual({ ok: true, output: "visit 1" });

    await bridge.send(t.thread, `try ${viaProxy(server)}`);
    await expect.poll(t.requests).toHaveLength(1);
    await bridge.json("thread", "stop", t.threadId);
    expect([await t.requests(), server.visits]).toEqual([[], 1]);
  });

  test("is asked about for a setup too, and no longer once that has ended", async () => {
    const bridge = await startBridge();
    const [project, server] = [await bridge.addProject(), await serve()];
    await bridge.api.workspace.saveRecipe.mutate({
      projectId: project.id,
      recipe: { setup: `${viaProxy(server)} > got` },
    });
    const [t, other] = [await startSandboxed(bridge, { project }), await startSandboxed(bridge, { project })];
    for (const each of [t, other]) await expect.poll(each.requests).toHaveLength(1);
    await bridge.json("thread", "approve", t.threadId);
    await becomes(bridge, t.thread, ({ setup }) => setup === null);
    expect(read(t.thread.cwd, "got")).toBe("visit 1");
    await bridge.api.terminals.close.mutate((await terminalFor(bridge, other.thread, "setup")).target);
    await expect.poll(other.requests).toEqual([]);
  });
});

test("a refused file is explained with the command that grants it, and a repository can only ask", async () => {
  const bridge = await startBridge();
  write(bridge.userHome, { ".npmrc": "token", "data/old": "" });
  const asked = { read: ["~/.npmrc"], write: ["~/data"] };
  const t = await startSandboxed(bridge, { files: { "trestle.json": JSON.stringify({ sandbox: asked }) } });
  expect(await t.notices()).toMatchObject([{ remedy: "grants", detail: "Read ~/.npmrc\nChange ~/data" }]);
  const work = `touch ~/data/new; cat ${bridge.userHome}/.npmrc`;
  expect(await t.attempt(work)).toMatchObject({ ok: false });
  const grant = `trestle project grants ${t.project.id}`;
  await expect
    .poll(async () => (await t.notices()).flatMap(({ command }) => command ?? []).sort())
    .toEqual([`${grant} --read ${bridge.userHome}/.npmrc`, `${grant} --write ${bridge.userHome}/data`]);
  expect(await bridge.json("project", "grants", t.project.id)).toMatchObject({ read: [], write: [], asked });
  expect(await bridge.json("project", "grants", t.project.id, "--accept")).toMatchObject(asked);
  expect(await t.attempt(work)).toEqual({ ok: true, output: "token" });
  expect(existsSync(join(bridge.userHome, "data/new"))).toBe(true);

  for (const [flags, cause] of [
    [["--read", join(bridge.home, "secrets")], "Trestle's home"],
    [["--host", "https://example.com/"], 'no "https://"'],
    [["--set", '{"host": []}'], "host"],
  ])
    expect((await bridge.cli(["project", "grants", t.project.id, ...flags])).stderr).toContain(cause);

  write(t.project.path, { "trestle.json": '{"sandbox": {"read": ' });
  const show = (...flags) => bridge.cli(["project", "grants", t.project.id, ...flags]);
  expect((await show()).stdout).toMatch(/Read ~\/.npmrc.*trestle\.json.*line 1/s);
  expect(await show("--accept")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("line 1") });
});

test("a grant works through ~: for a new file, a file in a hidden folder, and a folder that the sandbox had made", async () => {
  const bridge = await startBridge();
  write(bridge.userHome, { ".aws/config": "region", ".aws/credentials": "key" });
  const t = await startSandboxed(bridge);
  expect(await t.attempt("mkdir ~/fresh")).toMatchObject({ ok: true });
  await bridge.json(
    "project",
    "grants",
    t.project.id,
    "--read",
    "~/.aws/config",
    "--write",
    "~/report.txt",
    "--write",
    "~/fresh",
  );
  expect(await t.attempt("printf a > ~/report.txt && printf b > ~/fresh/file && cat ~/.aws/*")).toEqual({
    ok: true,
    output: "region",
  });
  expect([read(bridge.userHome, "report.txt"), read(bridge.userHome, "fresh/file")]).toEqual(["a", "b"]);
});

test("the bridge reads no hidden file at the agent's word", async () => {
  const bridge = await startBridge();
  write(bridge.userHome, { ".ssh/key": "SECRET" });
  for (const mode of ["sandboxed", "full-access"]) {
    const t = await startSandboxed(bridge, { mode, project: await bridge.addProject(mode) });
    await bridge.turn(t.thread, `overwrite ${bridge.userHome}/.ssh/key`);
    expect(JSON.stringify(await bridge.items(t.thread)).includes("SECRET")).toBe(mode === "full-access");
  }
});

test.each([
  ["sandboxed", []],
  ["full-access", ["check", "run", "setup"]],
])("the commands of a %s thread get out: %j", async (mode, expected) => {
  const bridge = await startBridge();
  const project = await bridge.addProject("app", { ".gitignore": "ran-*" });
  const names = ["check", "run", "setup"];
  const recipe = Object.fromEntries(
    names.map((name) => [name, `touch ${bridge.folder}/${name}; touch ran-${name}`]),
  );
  await bridge.api.workspace.saveRecipe.mutate({ projectId: project.id, recipe });
  const { thread, threadId } = await startSandboxed(bridge, { project, mode });
  await becomes(bridge, thread, ({ setup }) => setup === null);
  await bridge.api.workspace.start.mutate({ threadId, name: "run" });
  await bridge.json("thread", "check", threadId);
  for (const name of names) await expect.poll(() => existsSync(join(thread.cwd, `ran-${name}`))).toBe(true);
  expect(names.filter((name) => existsSync(join(bridge.folder, name)))).toEqual(expected);
});

test("its tools start and prompt only sandboxes like its own", async () => {
  const bridge = await startBridge();
  const t = await startSandboxed(bridge);
  const free = await bridge.newThread(t.project, undefined, { mode: "full-access" });
  const asking = await bridge.newThread(t.project);
  const elsewhere = await bridge.addProject("other");
  const task = await bridge.api.tasks.create.mutate({ projectId: t.project.id, title: "Task" });
  const call = (name, input) => bridge.turn(t.thread, `mcp ${name} ${JSON.stringify(input)}`);
  for (const [name, input] of [
    ["thread_start", { mode: "full-access" }],
    ["thread_start", { mode: "approval-required" }],
    ["thread_start", { projectId: elsewhere.id }],
    ["thread_start", { provider: "shell" }],
    ["thread_start", { worktree: false }],
    ["thread_start", { fromBranch: "main" }],
    ["thread_prompt", { threadId: free.id, text: "say hi" }],
    ["thread_prompt", { threadId: asking.id, text: "say hi" }],
    ["check_run", { threadId: free.id }],
    ["task_start", { key: task.key }],
    ["task_move", { key: task.key, status: "done" }],
  ])
    expect(await call(name, input), `${name} ${JSON.stringify(input)}`).toMatch(/^Refused: .*[sS]andbox/);
  for (const command of [
    `thread send ${free.id} hi`,
    `thread new --project ${t.project.id} --provider test --mode full-access`,
  ])
    expect(await t.attempt(`trestle ${command}`)).toMatchObject({
      ok: false,
      output: expect.stringContaining("sandboxed"),
    });
  expect(await bridge.api.threads.list.query()).toHaveLength(3);

  const started = JSON.parse((await call("thread_start", {})).replace("Result: ", ""));
  expect(started.mode).toBe("sandboxed");
  expect(await call("thread_prompt", { threadId: started.id, text: "say hi" })).toMatch(/^Result/);
  await expect.poll(() => texts(bridge, started, "agent")).toEqual(["hi"]);
});

test("a change of mode restarts the agent and the server, and a turn goes on", async () => {
  const bridge = await shareAgentState(scratchBridge()).start();
  const project = await bridge.addProject();
  const recipe = { run: "echo side$SANDBOX_RUNTIME; sleep 1000" };
  await bridge.api.workspace.saveRecipe.mutate({ projectId: project.id, recipe });
  const t = await startSandboxed(bridge, { project, mode: "full-access" });
  await bridge.api.workspace.start.mutate({ threadId: t.threadId, name: "run" });
  const server = await terminalFor(bridge, t.thread, "run");
  await bridge.send(t.thread, "wait");
  await expect.poll(() => texts(bridge, t.thread, "agent")).toEqual(["Waiting."]);
  expect(await bridge.json("thread", "set", t.threadId, "--mode", "sandboxed")).toMatchObject({
    mode: "sandboxed",
  });
  await expect
    .poll(async () => (await texts(bridge, t.thread, "agent")).at(-1))
    .toContain("go on from there");
  await expect.poll(server.text).toContain("side1");
  const outside = `touch ${bridge.folder}/out`;
  expect(await t.attempt(outside)).toMatchObject({ ok: false });

  await bridge.turn(t.thread, "switch default");
  expect(await bridge.json("thread", "show", t.threadId)).toMatchObject({ mode: "sandboxed" });
  await t.setMode("full-access");
  expect(await bridge.turn(t.thread, "history")).toMatch(/^wait \| Your last turn was cut off/);
  expect(await t.attempt(outside)).toMatchObject({ ok: true });
  await expect.poll(server.text).toMatch(/side\s*$/);
});

test("a server in it is previewed, reached by its agent, and poses as none of the user's", async () => {
  const bridge = await startBridge();
  const [project, taken] = [await bridge.addProject(), await serve()];
  const script = `for (const port of [process.env.TRESTLE_PORT, ${taken.port}]) require("http").createServer((_, to) => to.end("inside " + port)).listen(port)`;
  await bridge.api.workspace.saveRecipe.mutate({
    projectId: project.id,
    recipe: { run: `${process.execPath} -e '${script}'` },
  });
  const t = await startSandboxed(bridge, { project });
  await bridge.api.workspace.start.mutate({ threadId: t.threadId, name: "run" });
  const { port } = await bridge.api.threads.get.query({ threadId: t.threadId });
  const preview = async (wanted) => {
    const { url } = await bridge.json("thread", "preview", t.threadId, "--port", `${wanted}`);
    return (await (await enter(url)).get("/")).text;
  };
  for (const each of [port, taken.port]) await expect.poll(() => preview(each)).toBe(`inside ${each}`);
  expect(await (await fetch(`http://127.0.0.1:${port}/`)).text()).toBe(`inside ${port}`);
  expect(await t.attempt("curl --silent http://localhost:$TRESTLE_PORT/")).toEqual({
    ok: true,
    output: `inside ${port}`,
  });
});

test("an agent in a terminal has a terminal of its own, and commits while the bridge is away", async () => {
  const bridge = await startBridge(terminalConfig({ yolo_flag: "--yolo" }));
  const t = await startSandboxed(bridge, { provider: "cli" });
  const terminal = await terminalFor(bridge, t.thread, "agent");
  await expect.poll(terminal.text).toContain("argument <--yolo>");
  await terminal.run("echo began$SANDBOX_RUNTIME; sleep 1000");
  await expect.poll(terminal.text).toContain("began1");
  await terminal.type("\x03");
  await bridge.api.terminals.show.mutate({ ...terminal.target, look: { cols: 91, rows: 23 } });
  await terminal.run(
    `until [ "$(stty size < /dev/tty)" = "23 91" ]; do sleep 0.02; done; touch ${bridge.folder}/out; echo status $?`,
  );
  await expect.poll(terminal.text).toContain("status 1");
  await terminal.run(`touch ready; ${untilExists("go")}; git commit -q --allow-empty -m Away; echo > done`);
  await expect.poll(() => existsSync(join(t.thread.cwd, "ready"))).toBe(true);
  await bridge.stop();
  write(t.thread.cwd, { go: "" });
  await expect.poll(() => fileText(join(t.thread.cwd, "done"))).toBe("\n");
  await bridge.start();
  await bridge.json("thread", "show", t.threadId);
  expect(history(bridge, t.project.path, t.thread.branch)[0]).toBe("Away");

  await t.setMode("approval-required");
  const outside = await terminalFor(bridge, t.thread, "agent");
  await expect.poll(outside.text).toContain("argument <>");
  await outside.run("echo side$SANDBOX_RUNTIME.");
  await expect.poll(outside.text).toContain("side.");
});

describe("where there can be no sandbox", () => {
  test.each([
    [undefined, "apt install bubblewrap"],
    [
      "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1",
      "apparmor_restrict_unprivileged_userns",
    ],
  ])("Sandboxed is refused with the fix, and nothing falls back (%s)", async (script, fix) => {
    const bridge = await startBridge();
    const before = await startSandboxed(bridge);
    await bridge.stop();
    replaceBubblewrap(bridge, script);
    await bridge.start();
    const other = await bridge.newThread(before.project);
    for (const command of [
      ["new", "--project", before.project.id, "--provider", "test"],
      ["set", other.id],
    ]) {
      const { exitCode, stderr } = await bridge.cli(["thread", ...command, "--mode", "sandboxed"]);
      expect([exitCode, stderr]).toEqual([1, expect.stringContaining(fix)]);
    }
    expect((await bridge.api.threads.list.query()).map(({ mode }) => mode)).toEqual([
      "sandboxed",
      "approval-required",
    ]);
    expect(await bridge.turn(before.thread, `shell touch ${bridge.folder}/out`)).toContain(fix);
    expect(existsSync(join(bridge.folder, "out"))).toBe(false);
    expect(JSON.stringify(await bridge.json("doctor"))).toContain(fix);
  });

  test("doctor tries one for real", async () => {
    expect(JSON.stringify(await scratchBridge().json("doctor"))).toContain("a trial kept a program");
    const bridge = scratchBridge();
    // It passes the quick look, and then confines nothing.
    replaceBubblewrap(
      bridge,
      'while [ $# -gt 0 ] && [ "$1" != -- ]; do shift; done; [ $# = 0 ] || { shift; exec "$@"; }',
    );
    expect(JSON.stringify(await bridge.json("doctor"))).toContain("A trial failed");
  });

  test("a thread needs a worktree of its own", async () => {
    const bridge = await startBridge();
    configureGit(bridge);
    const project = await bridge.addProject();
    const plain = await bridge.api.projects.add.mutate({ path: bridge.writeFolder("plain") });
    const inPlace = await bridge.newThread(project, undefined, { worktree: false });
    for (const refused of [
      () => bridge.newThread(project, undefined, { worktree: false, mode: "sandboxed" }),
      () => bridge.newThread(plain, undefined, { mode: "sandboxed" }),
      () => bridge.api.threads.configure.mutate({ threadId: inPlace.id, mode: "sandboxed" }),
    ])
      await expect(refused()).rejects.toThrow("needs a worktree");
  });
});
