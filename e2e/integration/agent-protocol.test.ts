import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { detail, texts } from "../support/agent.ts";
import { TEST_AGENT } from "../support/bridge.ts";
import { startBridge } from "../support/vitest.ts";

async function start(config, settings) {
  const bridge = await startBridge(config);
  const thread = await bridge.newThread(await bridge.addProject(), undefined, settings);
  const now = () => bridge.api.threads.get.query({ threadId: thread.id });
  return { bridge, thread, threadId: thread.id, now };
}

test.for([
  ["noise", /sent .*\. It was left out/, "Downloading..."],
  ["invalid", /not valid ACP/, "toolCallId"],
  ["huge", /32 MiB/, ""],
])("after %s, the thread says what was unreadable and goes on", async ([prompt, text, quoted]) => {
  const { bridge, thread, now } = await start();
  await bridge.turn(thread, prompt);
  const notice = (await bridge.items(thread)).find(({ type }) => type === "notice");
  expect(notice.text).toMatch(text);
  expect(notice.detail).toContain(quoted);
  expect(await now()).toMatchObject({ activity: "idle" });
  expect(await bridge.turn(thread, "say Still here")).toBe("Still here");
});

test("a request with no options can be rejected", async () => {
  const { bridge, thread, threadId } = await start();
  await bridge.turn(thread, "optionless");
  await bridge.json("thread", "reject", threadId);
  await expect.poll(() => texts(bridge, thread, "agent")).toEqual(["cancelled"]);
});

test("a question's answer is checked, and its secret reaches only the agent", async () => {
  const { bridge, thread, threadId } = await start();
  await bridge.turn(thread, "question");
  const answer = (json) => bridge.cli(["thread", "answer", threadId, json]);
  for (const [json, problem] of [
    ["red", "Give a JSON object"],
    ['{"colour":{"a":1}}', "an object whose values are text"],
    ["[]", "an object whose values are text"],
    ["{}", '"colour" needs an answer'],
    ['{"colour":"green"}', 'one of "red", "blue"'],
    ['{"colour":"red","copies":0}', "at least 1"],
    ['{"color":"red"}', 'no field "color"'],
  ])
    expect((await answer(json)).stderr).toContain(problem);
  expect((await answer('{"colour":"red","token":"xyzzy"}')).exitCode).toBe(0);
  await bridge.settled(thread);
  const [, question, reply] = await bridge.items(thread);
  expect(question.values).toEqual({ colour: "red" });
  expect(JSON.parse(reply.text)).toEqual({ action: "accept", content: { colour: "red", token: "xyzzy" } });
});

test("a limit names its cause and its end, and the agent goes on then if asked, across a restart", async () => {
  const { bridge, thread, threadId, now } = await start();
  const file = join(bridge.userHome, "limit");
  writeFileSync(file, "");
  expect(await bridge.turn(thread, `limited ${file} 2000`)).toMatch(/usage limit: Weekly allowance used$/);
  expect(await now()).toMatchObject({ halt: "limited", usageLimit: { resetsAt: expect.any(Number) } });
  await bridge.api.conversation.goOnAtReset.mutate({ threadId, goesOn: true });
  await bridge.stop();
  await bridge.start();
  await expect.poll(() => texts(bridge, thread, "agent")).toEqual(["Under the limit."]);
  expect(await texts(bridge, thread, "user")).toHaveLength(1);
});

test("an agent's own change of mode stays, unless it widens access", async () => {
  const { bridge, thread, now } = await start();
  await bridge.turn(thread, "switch yolo");
  expect(await now()).toMatchObject({ mode: "approval-required" });
  expect(await bridge.turn(thread, "settings")).toBe("default swift low");
  await bridge.turn(thread, "switch plan");
  expect(await now()).toMatchObject({ plan: true });
  expect(await bridge.turn(thread, "settings")).toBe("plan swift low");
});

test("a change that the agent tells of after its turn is treated the same", async () => {
  const { bridge, thread, now } = await start();
  const switchAfterTurn = async (mode) => {
    await bridge.turn(thread, `switch-later ${mode} ${join(bridge.folder, mode)}`);
    writeFileSync(join(bridge.folder, mode), "");
  };
  await switchAfterTurn("yolo");
  await expect.poll(() => texts(bridge, thread, "notice")).toHaveLength(1);
  expect(await now()).toMatchObject({ mode: "approval-required", activity: "idle" });
  await switchAfterTurn("plan");
  await expect.poll(now).toMatchObject({ plan: true });
  expect(await bridge.turn(thread, "settings")).toBe("plan swift low");
});

test("the agent's own options are set, and set again after a restart", async () => {
  const providers = { test: { ...TEST_AGENT, env: { AGENT_OPTIONS: "1" } } };
  const { bridge, thread, threadId } = await start({ providers }, { options: { style: "ornate" } });
  await bridge.api.threads.configure.mutate({ threadId, options: { fast: true } });
  await bridge.stop();
  await bridge.start();
  expect(await bridge.turn(thread, "options")).toBe("ornate true");
});

test("a thread takes the agent's title, unless the user has named it", async () => {
  const { bridge, thread, threadId, now } = await start();
  await bridge.turn(thread, "showcase");
  expect(await now()).toMatchObject({ title: "Named by the agent" });
  await bridge.json("thread", "rename", threadId, "Mine");
  await bridge.turn(thread, "showcase");
  expect(await now()).toMatchObject({ title: "Mine" });
});

test("a queued message can be made to steer, and then goes first", async () => {
  const { bridge, thread, threadId } = await start();
  await bridge.send(thread, "wait");
  await expect.poll(() => texts(bridge, thread, "agent")).toEqual(["Waiting."]);
  await bridge.send(thread, "say Later");
  await bridge.send(thread, "say Sooner");
  const { queue } = await detail(bridge, thread);
  await bridge.api.conversation.steerQueued.mutate({ threadId, messageId: queue[1].id });
  await expect.poll(() => texts(bridge, thread, "agent")).toEqual(["Waiting.", "Sooner", "Later"]);
});
