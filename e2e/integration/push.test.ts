import { createECDH, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import ece from "http_ece";
import { expect, onTestFinished, test } from "vitest";
import { startBridge } from "../support/vitest.ts";

/** A push service on loopback, with the browser that it serves. It answers with `status`. */
async function startDevice(bridge) {
  const { id: sessionId, token } = await bridge.api.access.createToken.mutate({ role: "owner" });
  const api = bridge.connect(token);
  const [privateKey, authSecret] = [createECDH("prime256v1"), randomBytes(16)];
  const keys = { p256dh: privateKey.generateKeys("base64url"), auth: authSecret.toString("base64url") };
  const device = { status: 201, headers: [], received: [] };
  const server = createServer(async (request, response) => {
    const plain = ece.decrypt(await buffer(request), { version: "aes128gcm", privateKey, authSecret });
    response.writeHead(device.status).end();
    device.headers.push(request.headers);
    device.received.push(JSON.parse(plain));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const endpoint = `http://127.0.0.1:${server.address().port}/push`;
  const key = await api.push.key.mutate();
  await api.push.add.mutate({ endpoint, keys });
  const hears = (...bodies) => expect.poll(() => device.received.map(({ body }) => body)).toEqual(bodies);
  return Object.assign(device, { sessionId, endpoint, keys, key, hears });
}

async function start() {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const thread = await bridge.newThread(project, undefined, { title: "Plums" });
  return { bridge, project, thread, threadId: thread.id, device: await startDevice(bridge) };
}

test("a device is told, encrypted and signed, that a thread needs the user, has finished or has failed", async () => {
  const { bridge, thread, threadId, device } = await start();
  await bridge.stop();
  await bridge.start();
  await bridge.send(thread, "run make");
  await expect.poll(() => device.received).toEqual([{ threadId, title: "Plums", body: "Needs approval" }]);
  expect(device.headers[0]).toMatchObject({
    "content-encoding": "aes128gcm",
    authorization: expect.stringMatching(`^vapid t=.+, k=${device.key}$`),
  });
  expect(device.headers[0].topic).toMatch(/^[\w-]{32}$/);
  expect(device.headers[0].topic).not.toContain(threadId.slice(0, 8));
  await bridge.json("thread", "approve", threadId);
  await device.hears("Needs approval", "Finished");
  await bridge.send(thread, "crash");
  await device.hears("Needs approval", "Finished", "Failed");
  const recipe = { "trestle.json": JSON.stringify({ setup: "true" }) };
  await bridge.newThread(await bridge.addProject("other", recipe));
  await device.hears("Needs approval", "Finished", "Failed", "Waiting for you");
});

test("nothing is pushed about a thread while a window looks at it", async () => {
  const { bridge, project, thread, threadId, device } = await start();
  const looking = await new Promise((resolve, onError) => {
    const subscription = bridge.api.push.look.subscribe(
      { threadId },
      { onData: () => resolve(subscription), onError },
    );
  });
  await bridge.turn(thread, "say seen");
  const other = await bridge.newThread(project, "say unseen");
  await expect.poll(() => device.received).toMatchObject([{ threadId: other.id }]);

  looking.unsubscribe();
  await bridge.turn(thread, "say unseen");
  await expect.poll(() => device.received).toMatchObject([{ threadId: other.id }, { threadId }]);
});

test("a subscription ends when it is gone, removed or signed out, and outlasts a failure", async () => {
  const { bridge, thread, device } = await start();
  const [gone, removed, signedOut] = [
    await startDevice(bridge),
    await startDevice(bridge),
    await startDevice(bridge),
  ];
  const { endpoint, keys } = device;
  await expect(bridge.api.push.add.mutate({ endpoint, keys })).rejects.toThrow("paired browser");
  gone.status = 410;
  device.status = 500;
  await bridge.turn(thread, "say one");
  for (const each of [device, gone, removed, signedOut]) await each.hears("Finished");

  await bridge.api.push.remove.mutate({ endpoint: removed.endpoint });
  await bridge.api.access.revoke.mutate({ id: signedOut.sessionId });
  await bridge.turn(thread, "say two");
  await bridge.turn(thread, "say three");
  await device.hears("Finished", "Finished", "Finished");
  expect([gone, removed, signedOut].map(({ received }) => received.length)).toEqual([1, 1, 1]);
});
