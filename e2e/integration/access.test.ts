import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startBridge } from "../support/vitest.ts";
import { callOnce, http } from "../support/wire.ts";

const STATUS = { path: "environment.status" };

async function redeem(bridge, link, headers) {
  const body = JSON.stringify({ code: link.split("#pair=")[1], label: "Test" });
  const response = await http(bridge, "POST", "/api/pair", { body, headers });
  return { status: response.status, ...JSON.parse(response.body) };
}

test("a pairing link works once, even when it is opened twice at once", async () => {
  const bridge = await startBridge();
  const answers = await Promise.all([1, 2].map(() => redeem(bridge, bridge.pairingUrl)));
  expect(answers.toSorted((a, b) => a.status - b.status)).toMatchObject([
    { status: 200, role: "owner" },
    { status: 401, error: expect.stringContaining("works once") },
  ]);
});

test("a browser's token is bound to the origin that paired", async () => {
  const bridge = await startBridge();
  const { token } = await redeem(bridge, bridge.pairingUrl, { origin: bridge.url });
  expect(await callOnce(bridge, token, STATUS, { origin: bridge.url })).toBe("answered");
  expect(await callOnce(bridge, token, STATUS, { origin: "http://other.test" })).toBe("signed out");
});

test("an expired link is refused, and a guest's access ends with their link", async () => {
  const bridge = await startBridge();
  const brief = await bridge.api.access.pair.mutate({ expiresInMs: 1 });
  const { url, expiresAt } = await bridge.api.access.pair.mutate({ role: "guest", expiresInMs: 60_000 });
  await redeem(bridge, url);
  await expect.poll(Date.now).toBeGreaterThan(brief.expiresAt);
  expect((await redeem(bridge, brief.url)).status).toBe(401);
  expect(await bridge.api.access.list.query()).toMatchObject([{ role: "guest", expiresAt }]);
});

test("a token outlives a restart, is stored only as a hash, and stops working when revoked", async () => {
  const bridge = await startBridge();
  const { id, token } = await bridge.api.access.createToken.mutate({ role: "owner" });
  await bridge.stop();
  for (const name of readdirSync(bridge.home).filter((file) => file.startsWith("trestle.db")))
    expect(readFileSync(join(bridge.home, name)).includes(token)).toBe(false);

  await bridge.start();
  const closeCodes = [];
  await bridge.connect(token, { onClose: ({ code }) => closeCodes.push(code) }).projects.list.query();
  await bridge.api.access.revoke.mutate({ id });
  await expect.poll(() => closeCodes[0]).toBe(4401);
  expect(await callOnce(bridge, token, STATUS)).toBe("signed out");
  await expect(bridge.api.access.revoke.mutate({ id })).rejects.toThrow("No session has the id");
});

test("an agent's own token ends with its process", async () => {
  const bridge = await startBridge();
  const thread = await bridge.newThread(await bridge.addProject());
  const { env } = JSON.parse(await bridge.turn(thread, "session"));
  expect(env.TRESTLE_HOME).toBeUndefined();
  const { session } = await bridge.connect(env.TRESTLE_TOKEN).environment.status.query();
  expect(session).toMatchObject({ role: "agent", threadId: thread.id });
  await bridge.api.threads.archive.mutate({ threadId: thread.id });
  await expect.poll(() => callOnce(bridge, env.TRESTLE_TOKEN, STATUS)).toBe("signed out");
});

test("an agent's token with a mode and a thread writes only while both allow it", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const { id: threadId } = await bridge.newThread(project);
  const { token } = await bridge.api.access.createToken.mutate({
    role: "agent",
    mode: "full-access",
    threadId,
  });
  const agent = bridge.connect(token);
  const write = () => agent.tasks.create.mutate({ projectId: project.id, title: "Mine" });
  await expect(write()).rejects.toThrow("Full access");
  await bridge.api.threads.configure.mutate({ threadId, mode: "full-access" });
  expect(await write()).toMatchObject({ title: "Mine" });
  await bridge.api.threads.archive.mutate({ threadId });
  await expect(write()).rejects.toThrow("Full access");
});

test("an unknown Host gets 403, and a known one works on any port", async () => {
  const bridge = await startBridge({ allowed_hosts: ["Workbench.test"] });
  const get = (host) => http(bridge, "GET", "/", { headers: { host } });
  expect(await get("other.test")).toEqual({ status: 403, body: expect.stringContaining("allowed_hosts") });
  expect((await get("localhost.other.test")).status).toBe(403);
  await expect(callOnce(bridge, undefined, STATUS, { host: "other.test" })).rejects.toThrow("403");
  expect((await get("localhost:1")).status).toBe(200);
  expect((await get("workbench.test")).status).toBe(200);
});

test("a guest of one thread is listed that thread and its project alone", async () => {
  const bridge = await startBridge();
  const [project, other] = [await bridge.addProject("one"), await bridge.addProject("two")];
  const thread = await bridge.newThread(project);
  await bridge.newThread(other);
  const { token } = await bridge.api.access.createToken.mutate({ role: "guest", threadId: thread.id });
  const guest = bridge.connect(token);
  const watched = (list) => new Promise((onData) => list.watch.subscribe(undefined, { onData }));
  expect(await guest.threads.list.query()).toMatchObject([{ id: thread.id }]);
  expect((await watched(guest.threads)).rows).toMatchObject([{ id: thread.id }]);
  expect(await guest.projects.list.query()).toEqual([project]);
  expect((await watched(guest.projects)).rows).toEqual([project]);
});

test("a malformed or oversized pairing request is refused", async () => {
  const bridge = await startBridge();
  const post = async (body) => (await http(bridge, "POST", "/api/pair", { body })).status;
  expect([await post("{"), await post("{}"), await post("x".repeat(5000))]).toEqual([400, 400, 413]);
});
