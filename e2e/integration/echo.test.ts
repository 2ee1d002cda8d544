import { readdirSync } from "node:fs";
import { join } from "node:path";
import { PLUGIN_PROMPT_BYTES } from "@trestle/protocol/plugin-agent";
import { expect, test } from "vitest";
import { pluginHandle } from "../support/plugins.ts";
import { taskBoard } from "../support/tasks.ts";
import { startBridge } from "../support/vitest.ts";

test("Echo pages a long transcript, and drops that of a thread destroyed while it was off", async () => {
  const { bridge, project } = await taskBoard(await startBridge());
  await bridge.json("plugin", "enable", "echo");
  const prompt = "x".repeat(PLUGIN_PROMPT_BYTES);
  const thread = await bridge.newThread(project, prompt, { provider: "echo:chat" });
  await bridge.json("thread", "wait", thread.id);
  const page = (after) => pluginHandle(bridge, "echo").call("transcript", { session_id: thread.id, after });
  const first = await page(0);
  const second = await page(first.events.at(-1).seq);
  expect([first.more, second.more]).toEqual([true, false]);
  expect([...first.events, ...second.events].flatMap(({ payload }) => payload.text ?? [])).toEqual([
    prompt,
    prompt,
  ]);

  const stored = () => readdirSync(join(bridge.home, "plugins/data/echo/sessions"));
  await bridge.json("plugin", "reload", "echo");
  expect(stored()).toEqual([thread.id]);
  await bridge.json("plugin", "disable", "echo");
  await bridge.json("thread", "destroy", thread.id);
  await bridge.json("plugin", "enable", "echo");
  expect(stored()).toEqual([]);
});

test.for(["handOff", "interrupt"])("a message that Echo has queued is answered after %s", async (verb) => {
  const { bridge, project } = await taskBoard(await startBridge());
  await bridge.json("plugin", "enable", "echo");
  const { id: threadId } = await bridge.newThread(project, "word ".repeat(5000), { provider: "echo:chat" });
  const ask = (action, text) => bridge.api.pluginAgents[action].mutate({ threadId, text });
  await ask("send", "Second");
  await ask(verb);
  await ask("handBack");
  await bridge.settled({ id: threadId });
  const { events } = await pluginHandle(bridge, "echo").call("transcript", {
    session_id: threadId,
    after: 0,
  });
  expect(events.flatMap(({ payload }) => payload.text ?? []).slice(-3)).toEqual([
    "Interrupted",
    "Second",
    "Second",
  ]);
});
