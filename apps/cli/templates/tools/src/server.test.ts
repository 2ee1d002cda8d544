import { activateServer } from "@trestle/plugin-sdk/testing";
import { expect, onTestFinished, test } from "vitest";
import serverHalf from "./server.ts";

test("what one agent remembers, another recalls", async () => {
  const server = await activateServer(serverHalf, { id: "my-plugin" });
  onTestFinished(server.deactivate);
  const fact = { topic: "tests", fact: "Run them with npm test." };

  await server.callTool("remember", fact, { threadId: "first" });
  expect(await server.callTool("recall", {}, { threadId: "second" })).toEqual({ facts: [fact] });
  await expect(server.callTool("remember", { topic: 7 })).rejects.toThrow("both as text");
});
