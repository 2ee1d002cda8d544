import { EventEmitter, once } from "node:events";
import { texts } from "../support/agent.ts";
import { button } from "../support/page.ts";
import { composer, expect, openThread, region, test } from "../support/playwright.ts";

/** Runs `type` while no chunk of the app can load. */
async function whileLoading(page, type) {
  const typing = new EventEmitter();
  const typed = once(typing, "done");
  await page.route("**/assets/*.js", (route) => typed.then(() => route.continue()));
  await type(page.keyboard);
  typing.emit("done");
}

test("keys typed right after Mod+K reach the palette, and press no button", async ({ page, bridge }) => {
  await openThread(page, bridge);
  await button(page, "Plan").focus();
  await whileLoading(page, async (keyboard) => {
    await keyboard.press("ControlOrMeta+k");
    await keyboard.type("go homw");
    await keyboard.press("Backspace");
    await keyboard.type("e");
  });
  await expect(region(page, "command-palette").getByRole("combobox")).toHaveValue("go home");
  await page.keyboard.press("Escape");
  await expect(button(page, "Plan")).toBeFocused();
  await expect(button(page, "Plan")).toHaveAttribute("aria-pressed", "false");
});

for (const [command, field] of [
  ["Rename thread", "Name"],
  ["Commit changes", "Commit message"],
  ["New task", "Title"],
]) {
  test(`keys typed ahead go through the palette to the dialog of ${command}`, async ({ page, bridge }) => {
    await openThread(page, bridge);
    await whileLoading(page, async (keyboard) => {
      await keyboard.press("ControlOrMeta+k");
      await keyboard.type(`${command}\nTyped ahead`);
    });
    await expect(page.getByRole("dialog").getByLabel(field)).toHaveValue("Typed ahead");
  });
}

test("a name and Enter, typed right after Mod+P, open the file", async ({ page, bridge }) => {
  await openThread(page, bridge);
  await whileLoading(page, async (keyboard) => {
    await keyboard.press("ControlOrMeta+p");
    await keyboard.type("readme\n");
  });
  await expect(region(page, "right-panel").getByText("Hello", { exact: true })).toBeVisible();
  await expect(composer(page)).toHaveValue("");
});

test("Enter typed ahead confirms nothing", async ({ page, bridge }) => {
  await openThread(page, bridge);
  await whileLoading(page, async (keyboard) => {
    await keyboard.press("ControlOrMeta+k");
    await keyboard.type("Merge into the base\n\n");
  });
  await expect(button(page, "Merge")).toBeFocused();
  await button(page, "Cancel").click();
});

test("Escape gives up a dialog that is still loading", async ({ page, bridge }) => {
  await openThread(page, bridge);
  await whileLoading(page, async (keyboard) => {
    await keyboard.press("ControlOrMeta+k");
    await keyboard.type("never mind");
    await keyboard.press("Escape");
    await keyboard.type("Hello");
  });
  await page.keyboard.press("ControlOrMeta+p");
  await expect(page.getByRole("dialog", { name: "Open a file" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(composer(page)).toHaveValue("Hello");
});

test("a message typed ahead goes to the thread that the palette opens", async ({ page, bridge }) => {
  const left = await openThread(page, bridge);
  const wanted = await bridge.newThread({ id: left.projectId }, undefined, { title: "Alpha" });
  await expect(region(page, "sidebar").getByRole("link", { name: "Alpha" })).toBeVisible();
  await composer(page).focus();
  await whileLoading(page, async (keyboard) => {
    await keyboard.press("ControlOrMeta+k");
    await keyboard.type("Alpha\nsay for alpha\n");
  });
  await expect.poll(() => texts(bridge, wanted, "user")).toEqual(["say for alpha"]);
  expect(await texts(bridge, left, "user")).toEqual([]);
});
