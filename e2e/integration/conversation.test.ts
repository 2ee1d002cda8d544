import { createHash, randomUUID } from "node:crypto";
import { LIMITS } from "@trestle/protocol/limits";
import { expect, test } from "vitest";
import { detail, gate, said, stubbornPids, texts } from "../support/agent.ts";
import { isRunning, message, TEST_AGENT } from "../support/bridge.ts";
import { startBridge } from "../support/vitest.ts";
import { http } from "../support/wire.ts";

async function start(prompt, config) {
  const bridge = await startBridge(config);
  const thread = await bridge.newThread(await bridge.addProject(), prompt);
  return { bridge, thread, threadId: thread.id };
}

test("queued messages go out in order, once each, as last edited", async () => {
  const { bridge, thread, threadId } = await start();
  const { conversation } = bridge.api;
  const { prompt, open } = gate(bridge);
  await bridge.send(thread, prompt);
  const [one, two, three] = ["say one", "say two", "say three"].map(message);
  for (const next of [one, two, one, three]) await conversation.send.mutate({ threadId, message: next });
  const edit = (text) => conversation.editQueued.mutate({ threadId, messageId: one.id, text });
  await expect(edit(" ")).rejects.toThrow("The message is empty");
  await edit("say first");
  await conversation.removeQueued.mutate({ threadId, messageId: two.id });
  open();
  await bridge.settled(thread);
  await conversation.send.mutate({ threadId, message: three });
  expect((await bridge.settled(thread)).unread).toBe(true);
  expect(await texts(bridge, thread, "agent")).toEqual(["Waiting.", "first", "three"]);
  await expect(edit("too late")).rejects.toThrow("left the queue");
});

test("a long message arrives whole, and what is past a limit is refused", async () => {
  const { bridge, thread } = await start();
  const long = "é中\n".repeat(200_000);
  expect(await bridge.turn(thread, `digest ${long}`)).toBe(createHash("sha256").update(long).digest("hex"));
  await expect(bridge.send(thread, "x".repeat(LIMITS.promptCharacters + 1))).rejects.toThrow("at most");
  await bridge.send(thread, "wait");
  await said(bridge, thread, /Waiting/);
  for (let sent = 0; sent < LIMITS.queuedMessages; sent++) await bridge.send(thread, "more");
  await expect(bridge.send(thread, "more")).rejects.toThrow("queued already");
});

test("an attachment must be uploaded first, and its name cannot lead out of its folder", async () => {
  const { bridge, thread, threadId } = await start();
  const { token } = await bridge.api.access.createToken.mutate({ role: "owner" });
  const file = { id: randomUUID(), name: "../../notes.txt", mimeType: "text/plain", size: 5 };
  const send = () =>
    bridge.api.conversation.send.mutate({ threadId, message: { ...message("blocks"), attachments: [file] } });
  await expect(send()).rejects.toThrow("has not been uploaded");
  const path = `/api/threads/${threadId}/attachments/${file.id}/${encodeURIComponent(file.name)}`;
  const headers = { "content-length": LIMITS.attachmentBytes + 1 };
  expect((await http(bridge, "PUT", path, { token, headers })).status).toBe(413);
  await http(bridge, "PUT", path, { token, body: "café" });
  await send();
  await bridge.settled(thread);
  expect(JSON.parse((await texts(bridge, thread, "agent"))[0])[1].resource).toEqual({
    text: "café",
    uri: expect.stringContaining(`/attachments/${threadId}/${file.id}-`),
  });
});

test("stop ends the turn and keeps an agent that listens", async () => {
  const { bridge, thread, threadId } = await start();
  const { pid } = JSON.parse(await bridge.turn(thread, "session"));
  await bridge.send(thread, "wait");
  await said(bridge, thread, /^Waiting/);
  await bridge.api.conversation.interrupt.mutate({ threadId });
  expect((await bridge.settled(thread)).activity).toBe("idle");
  expect(await texts(bridge, thread, "notice")).toEqual(["Interrupted"]);
  expect(JSON.parse(await bridge.turn(thread, "session")).pid).toBe(pid);
});

test("stop ends an agent that ignores it, and the queue goes on", async () => {
  const { bridge, thread, threadId } = await start("stubborn");
  const pids = await stubbornPids(bridge, thread);
  await bridge.send(thread, "say next");
  await bridge.api.conversation.interrupt.mutate({ threadId });
  await bridge.settled(thread);
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  expect((await bridge.items(thread)).slice(-3).map(({ text }) => text)).toEqual([
    "Interrupted",
    "say next",
    "next",
  ]);
});

test("stop works on an agent that never finishes starting", async () => {
  const silent = { ...TEST_AGENT, args: ["-e", "process.stdin.resume()"] };
  const { bridge, thread, threadId } = await start("hello", { providers: { test: silent } });
  await bridge.api.conversation.interrupt.mutate({ threadId });
  expect((await bridge.settled(thread)).activity).toBe("idle");
  expect(await bridge.items(thread)).toMatchObject([
    { text: "hello" },
    { text: expect.stringMatching(/^Interrupted/) },
  ]);
});

test("a crash is reported with the agent's last words, and the next message works", async () => {
  const { bridge, thread } = await start("crash");
  expect(await bridge.settled(thread)).toMatchObject({ activity: "needs_attention", attention: "error" });
  expect((await bridge.items(thread)).at(-1)).toMatchObject({
    level: "error",
    text: expect.stringContaining("exited with code 3"),
    detail: "out of cheese",
  });
  expect(await bridge.turn(thread, "history")).toBe("crash | history");
  expect((await bridge.settled(thread)).attention).toBeNull();
});

test("an idle agent is stopped, and resumed with its settings and no replay", async () => {
  const { bridge, thread, threadId } = await start("session", { agent_idle_minutes: 0.002 });
  await bridge.api.threads.configure.mutate({ threadId, model: "deep" });
  await bridge.settled(thread);
  const { pid } = JSON.parse((await texts(bridge, thread, "agent"))[0]);
  await expect.poll(() => isRunning(pid)).toBe(false);
  expect((await detail(bridge, thread)).agent).toBe("stopped");
  await bridge.send(thread, "settings");
  await bridge.turn(thread, "history");
  expect((await texts(bridge, thread, "agent")).slice(1)).toEqual([
    "default deep low",
    "session | settings | history",
  ]);
});

test.for([
  ["a stop", "stop"],
  ["a power cut", "cutPower"],
])("after %s, a thread carries on with its history and queue", async ([, end]) => {
  const { bridge, thread } = await start("wait");
  await said(bridge, thread, /Waiting/);
  await bridge.send(thread, "history");
  await bridge[end]();
  await bridge.start();
  await bridge.settled(thread);
  expect((await bridge.items(thread)).map(({ text }) => text)).toEqual([
    "wait",
    "Waiting.",
    expect.stringMatching(/^Interrupted/),
    "history",
    "wait | history",
  ]);
});

test("an agent that cannot resume is given a recap, once", async () => {
  const forgetful = { ...TEST_AGENT, env: { AGENT_FORGETS: "1" } };
  const { bridge, thread } = await start("say pelican", { providers: { test: forgetful } });
  await bridge.settled(thread);
  await bridge.stop();
  await bridge.start();
  expect(JSON.parse(await bridge.turn(thread, "blocks"))[0].text).toContain("User: say pelican");
  expect(JSON.parse(await bridge.turn(thread, "blocks"))).toEqual([{ type: "text", text: "blocks" }]);
});
