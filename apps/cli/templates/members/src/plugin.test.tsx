// @vitest-environment happy-dom
import type { TrestleCapability } from "@trestle/plugin-sdk/server";
import { activateServer } from "@trestle/plugin-sdk/testing";
// Ahead of the web half, which takes its components from this.
import { activateWeb } from "@trestle/plugin-sdk/testing-web";
import { expect, onTestFinished, test } from "vitest";
import manifest from "../t3-plugin.json" with { type: "json" };
import serverHalf from "./server.ts";
import webHalf from "./web.tsx";

const thread = { threadId: "first", projectId: "app" };

async function start() {
  const capabilities = manifest.trestle.capabilities as TrestleCapability[];
  const server = await activateServer(serverHalf, { trestle: { capabilities } });
  onTestFinished(server.deactivate);
  return server;
}

test("a key is blocked, and a command writes the prompt", async () => {
  const server = await start();
  const send = (text: string) =>
    server.callHook("turns.beforeDispatch", { ...thread, provider: "any", text });
  expect([await send("Hello"), await send("-----BEGIN PRIVATE KEY-----")]).toEqual([
    null,
    { block: expect.any(String) },
  ]);
  expect(await server.callHook("slashCommands.register", { ...thread, args: "a.ts" }, "explain")).toEqual({
    prompt: expect.stringContaining("a.ts"),
  });
});

test("a failed turn gets a badge, which the menu clears", async () => {
  const server = await start();
  const web = await activateWeb(webHalf, { rpc: server.rpc });
  await server.callHook("turns.afterRunCompleted", {
    ...thread,
    turn: 1,
    status: "failed",
    startedAt: "",
    completedAt: "",
  });
  await expect.poll(web.badges).toEqual({ first: "Failed once" });
  await web.press("menu", "clear", thread);
  expect(web.badges()).toEqual({});
});
