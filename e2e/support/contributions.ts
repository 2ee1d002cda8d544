import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./bridge.ts";
import { expect } from "./playwright.ts";
import { runSidecar } from "./sidecars.ts";

const UI = readFileSync(join(ROOT, "e2e/fixtures/sidecar/ui.js"), "utf8");
export const PLACEMENTS = {
  header: "sidebar.header",
  navigation: "sidebar.navigation",
  section: "sidebar.section",
  footer: "sidebar.footer",
  preferences: "preferences",
  pane: "main-pane",
  dialog: "dialog",
  panel: "session.panel",
  chip: "titlebar",
  indicator: "session.indicator",
  meta: "session.meta",
};
const SHORTCUTS = { pane: "Mod+Shift+Y", dialog: "Mod+Shift+U", panel: "Mod+B" };

export const runUi = (bridge, ids, ui = UI) =>
  runSidecar(bridge, "ui", {
    name: "Sampler",
    capabilities: ["settings", "projects.read"],
    files: { "ui/all é.js": ui },
    ui_contributions: ids.map((id) => ({
      id,
      label: id,
      placement: PLACEMENTS[id],
      entrypoint: "ui/all é.js",
      shortcut: SHORTCUTS[id],
    })),
  });

export const iframe = (page, id) => page.locator(`iframe[title="${id}"]`);
export const drawn = (page, id) => iframe(page, id).contentFrame().locator("button").first();
/** Runs in the frame, once it has mounted. */
export const within = (page, id, work, value) => drawn(page, id).evaluate(work, value);
export const expectSize = (page, id, size) =>
  expect.poll(() => iframe(page, id).boundingBox()).toMatchObject(size);
export const palette = async (page, text) => {
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox").fill(text);
  await page.getByRole("option", { name: text }).first().click();
};
