import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { claude } from "../fixtures/model/claude.ts";
import { gemini } from "../fixtures/model/gemini.ts";
import { useRealAgent } from "../fixtures/model/real-agent.ts";
import { becomes } from "../support/checks.ts";
import { startIssues } from "../support/github.ts";
import { runHooks } from "../support/hooks.ts";
import { connectAs, pluginHandle } from "../support/plugins.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

test("Rules answers by each project's rules, and remembers what the user always allows", async () => {
  const bridge = await startBridge({ deadlines: { plugin_hook: 30_000 } });
  const [project, other] = [await bridge.addProject(), await bridge.addProject("other")];
  await bridge.json("plugin", "enable", "rules");
  const { call } = pluginHandle(bridge, "rules");
  await call("save", { projectId: project.id, text: "allow command npm test *\nallow path *.md" });
  await call("save", { projectId: "all", text: "deny command rm *" });
  await expect(call("save", { projectId: "all", text: "permit all" })).rejects.toThrow("Line 1");
  await expect(call("save", { projectId: "all", text: "", replacing: "older" })).rejects.toThrow(
    "changed elsewhere",
  );
  const thread = await bridge.newThread(project);
  expect(await bridge.turn(thread, "run npm test -- a")).toBe("Done.");
  expect(await bridge.turn(thread, "edit README.md")).toBe("Done.");
  expect(await bridge.turn(thread, "run npm test && rm x")).toBe("Skipped.");
  expect(await bridge.settled(await bridge.newThread(other, "run npm test"))).toMatchObject({
    attention: "approval",
  });

  await bridge.send(thread, "run npm test && make all");
  await bridge.settled(thread);
  const { requestId, offers } = (await bridge.items(thread)).at(-1).approval;
  expect(offers).toMatchObject([{ name: "Rules", what: "make all" }]);
  await bridge.api.conversation.alwaysAllow.mutate({ threadId: thread.id, requestId, pluginId: "rules" });
  await becomes(bridge, thread, ({ activity }) => activity === "idle");
  await bridge.stop();
  await bridge.start();
  expect(await bridge.turn(thread, "run make all")).toBe("Done.");
  const guest = await connectAs(bridge, { role: "guest" });
  await expect(
    guest.plugins.invoke.mutate({ id: "rules", method: "read", input: { projectId: "all" } }),
  ).rejects.toThrow("read-only");
});

test("Notify tells of a thread that needs you, in either format, once its host is granted", async () => {
  const heard = [];
  const server = createServer(async (request, response) => {
    heard.push({ url: request.url, token: request.headers.authorization, body: await text(request) });
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const { row, save, call } = pluginHandle(bridge, "notify");
  await bridge.json("plugin", "enable", "notify");
  await save({ url: `http://${host}/topic`, waitSeconds: 0, appUrl: "https://trestle.test/" });
  await expect.poll(row).toMatchObject({
    error: expect.stringContaining("did not take the message"),
    sandbox: { refused: [{ target: host }] },
  });
  await bridge.json("plugin", "grants", "notify", "--set", JSON.stringify({ hosts: [host] }));
  await call("test");

  const thread = await bridge.newThread(project, "run cat secrets", { title: "Café & <!channel>" });
  await expect.poll(() => heard).toHaveLength(2);
  const query = Object.fromEntries(new URL(heard[1].url, "http://any").searchParams);
  expect([query, heard[1].body]).toEqual([
    { title: thread.title, click: `https://trestle.test/threads/${thread.id}` },
    "Needs your approval",
  ]);
  await save({ format: "webhook", token: "made-up", whenFinished: true });
  await bridge.json("thread", "approve", thread.id);
  await expect.poll(() => heard).toHaveLength(3);
  expect([heard[2].token, JSON.parse(heard[2].body)]).toMatchObject([
    "Bearer made-up",
    {
      event: "finished",
      threadId: thread.id,
      text: expect.stringContaining("Café &amp; &lt;!channel&gt;: Has finished"),
    },
  ]);
});

test("Notify without an address is quiet, and asks for one only when it is tried", async () => {
  const bridge = await startBridge();
  const { row, save, call } = pluginHandle(bridge, "notify");
  await bridge.json("plugin", "enable", "notify");
  await save({ waitSeconds: 0 });
  const thread = await bridge.newThread(await bridge.addProject(), "run cat secrets");
  await becomes(bridge, thread, ({ attention }) => attention === "approval");
  await bridge.json("thread", "approve", thread.id);
  await bridge.settled(thread);
  expect(await row()).toMatchObject({ error: null });
  await expect(call("test")).rejects.toThrow("no address yet");
});

test("GitHub issues imports through the real gh, follows GitHub, and closes an issue only if asked to", async () => {
  const bridge = scratchBridge();
  const issues = [12, 13].map((number) => ({
    number,
    title: `Fault ${number} `,
    body: "It fails.",
    state: "OPEN",
    labels: ["bug"],
  }));
  const { github, project } = await startIssues(bridge, issues);
  onTestFinished(() => github.close());
  const { call, log, save } = pluginHandle(bridge, "github-issues");
  const projectId = project.id;
  const task = (key = "GHAPP-12") => bridge.api.tasks.get.query({ key });
  const move = (key, status) => bridge.json("task", "move", key, status);
  await call("sync");
  expect(await call("list", { projectId })).toMatchObject({
    problem: null,
    issues: [{ number: 12, taskKey: null }, {}],
  });
  for (const number of [12, 12, 13]) await call("import", { projectId, number });
  expect(await task()).toMatchObject({
    title: "Fault 12 ",
    tags: ["bug"],
    description: "It fails.\n\nhttps://github.test/acme/app/issues/12",
  });

  await bridge.json("task", "edit", "GHAPP-12", "--title", "Mine");
  const started = await bridge.json("task", "start", "GHAPP-12", "--provider", "test");
  expect(started).toMatchObject({ projectId, taskKey: "GHAPP-12" });
  await call("sync");
  expect(await task()).toMatchObject({ title: "Mine", status: "in_progress" });
  for (const [state, status] of [
    ["CLOSED", "done"],
    ["OPEN", "todo"],
  ]) {
    Object.assign(issues[0], { state, title: "Renamed" });
    await call("sync");
    expect(await log()).toBe("");
    expect(await task()).toMatchObject({ title: "Renamed", status });
  }

  await move("GHAPP-12", "done");
  await call("sync");
  await save({ closeIssues: true });
  await move("GHAPP-13", "done");
  await expect.poll(() => issues.map(({ state }) => state)).toEqual(["OPEN", "CLOSED"]);
});

test("a draft is given the user's messages as the plugins left them", async () => {
  const bridge = scratchBridge();
  const model = await useRealAgent(bridge, gemini);
  onTestFinished(() => model.stop());
  await bridge.start();
  await runHooks(
    bridge,
    "editor",
    ["turns.intercept"],
    `api.turns.beforeDispatch(({ text }) => text.includes("hunter2") ? { block: "No." } : { text: text.replace("KEY123", "REDACTED") });`,
  );
  const thread = await bridge.newThread(await bridge.addProject(), undefined, { provider: gemini.key });
  model.script({ text: "Seen." });
  await bridge.turn(thread, "Use KEY123");
  await bridge.turn(thread, "The password is hunter2");
  writeFileSync(join(thread.cwd, "README.md"), "Changed\n");
  let asked = "";
  model.script((request) => {
    asked = JSON.stringify(request);
    return { text: "Change the README" };
  });
  await bridge.json("thread", "draft", thread.id);
  expect(asked).toContain("Use REDACTED");
  expect(asked).not.toMatch(/KEY123|hunter2/);
});

test.each([gemini, claude])("Rules judges the commands of the real $key", async (agent) => {
  const bridge = scratchBridge();
  const model = await useRealAgent(bridge, agent);
  onTestFinished(() => model.stop());
  await bridge.start();
  const project = await bridge.addProject();
  await bridge.api.plugins.enable.mutate({ id: "rules" });
  const text = "allow command touch *\ndeny command rm -rf *";
  await pluginHandle(bridge, "rules").call("save", { projectId: project.id, text });
  const thread = await bridge.newThread(project, undefined, { provider: agent.key });
  model.script(agent.run("touch made"), agent.run("rm -rf made"), { text: "Tried." });
  await bridge.turn(thread, "Work");
  const answers = (await bridge.items(thread)).flatMap(({ approval }) => approval?.state ?? []);
  expect([answers, existsSync(join(thread.cwd, "made"))]).toEqual([["approved", "rejected"], true]);
});
