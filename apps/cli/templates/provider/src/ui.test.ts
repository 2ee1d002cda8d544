// @vitest-environment happy-dom
import { createProviderContext } from "@trestle/plugin-sdk/testing";
import { expect, test } from "vitest";
import ui from "./ui.ts";

test("it shows what is stored and what comes, each once, and sends what is typed", async () => {
  const stored = [{ seq: 1, payload: { role: "user", text: "One" } }];
  const transcript = ({ after }: { after: number }) => stored.slice(after);
  const { context, emit, requests } = createProviderContext({ methods: { transcript } });
  const dispose = ui.mount(document.body, context);
  emit(1, { role: "user", text: "One" });
  emit(2, { role: "agent", text: "Two" });
  await expect.poll(() => document.querySelector("[role=log]")?.textContent).toBe("OneTwo");

  Object.assign(document.querySelector("input") ?? {}, { value: "Three" });
  document.querySelector("form")?.requestSubmit();
  expect(requests).toEqual([["send", "Three"]]);
  dispose();
});
