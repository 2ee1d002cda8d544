// @vitest-environment happy-dom
import { activateServer } from "@trestle/plugin-sdk/testing";
// Ahead of the web half, which takes its components from this.
import { activateWeb } from "@trestle/plugin-sdk/testing-web";
import { createRoot } from "react-dom/client";
import { expect, onTestFinished, test } from "vitest";
import serverHalf from "./server.ts";
import webHalf from "./web.tsx";

test("the button adds one to its thread's count", async () => {
  const server = await activateServer(serverHalf, { storage: { first: 41 } });
  onTestFinished(server.deactivate);
  const { panels } = await activateWeb(webHalf, { rpc: server.rpc });
  const Panel = panels.get("main")?.component ?? expect.unreachable();
  const page = document.createElement("div");
  const root = createRoot(page);
  onTestFinished(() => root.unmount());

  root.render(<Panel threadId="first" />);
  await expect.poll(() => page.textContent).toContain("41");
  page.querySelector("button")?.click();
  await expect.poll(() => page.textContent).toContain("42");
  expect(server.stored()).toEqual({ first: 42 });
});

test("a guest cannot add", async () => {
  const server = await activateServer(serverHalf);
  onTestFinished(server.deactivate);
  await expect(server.guestRpc.invoke("add", { threadId: "first" })).rejects.toThrow("read-only");
});
