// @vitest-environment happy-dom
import { createMountContext } from "@trestle/plugin-sdk/testing";
import { expect, test } from "vitest";
import ui from "./ui.ts";

test("it shows the survey, and cleans up after itself", async () => {
  const { context } = createMountContext({
    session: {},
    methods: { survey: () => ({ branch: "fix", entries: 3 }) },
  });
  const dispose = ui.mount(document.body, context);
  await expect.poll(() => document.body.textContent).toContain("fix: 3");
  dispose();
  expect(document.body.children).toHaveLength(0);
});
