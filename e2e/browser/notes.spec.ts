import { button } from "../support/page.ts";
import { expect, openThread, test } from "../support/playwright.ts";
import { frameElement, frameOf, tab } from "../support/web-halves.ts";

async function openNotes(page, bridge) {
  await bridge.api.plugins.enable.mutate({ id: "notes" });
  const thread = await openThread(page, bridge, undefined, { mode: "full-access" });
  await tab(page, "Notes").click();
  await expect(frameElement(page, "Notes")).not.toHaveAttribute("inert");
  return { thread, panel: frameOf(page, "Notes") };
}

test("the user and the agent share notes, and typing goes on after the palette", async ({ page, bridge }) => {
  const { thread, panel } = await openNotes(page, bridge);
  const field = panel.getByRole("textbox");
  await field.click();
  await page.keyboard.type("<b>Milk");
  await page.keyboard.press("Control+k");
  await expect(page.getByRole("combobox")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(field).toBeFocused();
  await page.keyboard.type("</b>\n");

  const notes = panel.getByRole("listitem");
  await expect(notes).toContainText(["<b>Milk</b>"]);
  await bridge.turn(thread, 'mcp plg_notes_add {"text": "Eggs"}');
  await expect(notes).toContainText(["Milk", "Eggs"]);
  await button(notes.first(), "Delete").click();
  await expect(notes).toHaveCount(1);
  expect(await bridge.turn(thread, "mcp plg_notes_list")).toContain('[{"text":"Eggs","author":"agent"}]');
});

test("the panel still takes a click once the window is as narrow as a phone", async ({ page, bridge }) => {
  const { panel } = await openNotes(page, bridge);
  await page.setViewportSize({ width: 390, height: 800 });
  await button(page, "Show panel").click();
  await panel.getByRole("textbox").fill("Milk");
  await button(panel, "Add").click();
  await expect(panel.getByRole("listitem")).toContainText(["Milk"]);
});

test("the panel's edge can be dragged across a plugin's frame", async ({ page, bridge }) => {
  await openNotes(page, bridge);
  const edge = page.getByRole("separator", { name: "Panel width" });
  const narrower = Number(await edge.getAttribute("aria-valuenow")) - 40;
  const { x } = await edge.boundingBox();
  await page.mouse.move(x + 1, 400);
  await page.mouse.down();
  let nudge = 0;
  // The browser learns where the pointer belongs only with the next frame that it draws.
  await expect(async () => {
    await page.mouse.move(x + 41, 400 + ++nudge);
    expect(await edge.getAttribute("aria-valuenow")).toBe(String(narrower));
  }).toPass({ timeout: 20_000 });
  await page.mouse.up();
  await expect.poll(async () => (await frameElement(page, "Notes").boundingBox()).width).toBe(narrower - 1);
});
