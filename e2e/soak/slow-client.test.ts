import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { socketUrl } from "@trestle/protocol/socket";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { startBridge } from "../support/vitest.ts";

const megabytes = ({ pid }) =>
  Number(execFileSync("ps", ["-o", "rss=", "-p", `${pid}`], { encoding: "utf8" })) / 1024;

/** A signed-in client that asks, and reads nothing. */
async function deafClient(bridge) {
  const { token } = await bridge.api.access.createToken.mutate({ role: "guest" });
  const socket = new WebSocket(`${socketUrl(bridge.url)}?connectionParams=1`);
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  socket.on("error", () => {}).pause();
  let id = 0;
  const send = (frame) => new Promise((resolve) => socket.send(JSON.stringify(frame), resolve));
  await send({ method: "connectionParams", data: { token } });
  return (method, path, input) => send({ id: ++id, method, params: { path, input } });
}

test("a client that follows a thread and stops reading costs bounded memory", {
  timeout: 240_000,
}, async () => {
  const bridge = await startBridge();
  const thread = await bridge.newThread(await bridge.addProject());
  const talk = async (turns) => {
    for (let turn = 0; turn < turns; turn++) {
      await bridge.send(thread, `say ${"word ".repeat(100_000)}`);
      await bridge.settled(thread);
    }
  };
  await talk(10);
  const before = megabytes(bridge.child);
  // Unbounded, the 40 MB that follow would be held once for each of these.
  for (let client = 0; client < 10; client++) {
    const ask = await deafClient(bridge);
    await ask("subscription", "transcript.follow", { threadId: thread.id, after: 0 });
  }
  await talk(30);
  expect(megabytes(bridge.child) - before).toBeLessThan(200);
  expect(await bridge.turn(thread, "say Still here")).toBe("Still here");
});

test("a client that keeps asking and never reads costs bounded memory", { timeout: 240_000 }, async () => {
  const bridge = await startBridge();
  const { key } = await bridge.api.tasks.create.mutate({
    projectId: (await bridge.addProject()).id,
    title: "Long",
    description: "x".repeat(65_000),
  });
  const before = megabytes(bridge.child);
  const ask = await deafClient(bridge);
  // Unbounded, the answers would take 650 MB.
  for (let count = 1; count <= 10_000; count++) {
    await ask("query", "tasks.get", { key });
    if (count % 100 === 0) await bridge.api.tasks.get.query({ key });
  }
  expect(megabytes(bridge.child) - before).toBeLessThan(200);
});
