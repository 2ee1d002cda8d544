import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { button } from "../support/page.ts";
import { composer, expect, openThread, pair, region, test } from "../support/playwright.ts";
import { runSidecar } from "../support/sidecars.ts";
import { runWebHalf, tab } from "../support/web-halves.ts";

const fileOf = (bridge) => join(bridge.home, "keybindings.json");
const row = (page, id) => page.getByRole("listitem").filter({ has: page.getByText(id, { exact: true }) });

test("keybindings.json applies as it is saved, with its when clauses", async ({ page, bridge }) => {
  await openThread(page, bridge);
  const rules = [
    { key: "mod+b", command: "-sidebar.toggle" },
    { key: "mod+k", command: "plugin.absent.command" },
    { key: "alt+s", command: "settings.open" },
    { key: "alt+s", command: "sidebar.toggle", when: "composerFocus && !unknown" },
    { key: "g", command: "tasks.open" },
    { key: "nonsense+x", command: "thread.new" },
  ];
  writeFileSync(fileOf(bridge), JSON.stringify(rules));
  await expect(page.getByText("keybindings.json has a problem")).toBeVisible();

  await composer(page).press("g");
  await expect(composer(page)).toHaveValue("g");
  await page.keyboard.press("ControlOrMeta+b");
  await page.keyboard.press("Alt+s");
  await expect(region(page, "sidebar")).toBeHidden();

  await composer(page).blur();
  await page.keyboard.press("Alt+s");
  await expect(region(page, "settings")).toBeVisible();
  await page.keyboard.press("g");
  await expect(page).toHaveURL(/\/tasks$/);
  await page.keyboard.press("ControlOrMeta+k");
  await expect(region(page, "command-palette")).toBeVisible();
});

test("Settings records a key, shows its conflict, and resets it", async ({ page, bridge }) => {
  await pair(page, bridge, "/settings/keybindings");
  await row(page, "sidebar.toggle").getByTitle("Change this key").click();
  await expect(page.getByRole("textbox", { name: "Key" })).toBeFocused();
  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("dialog")).toContainText("also the key of “Open the command palette”");
  await page.keyboard.press("Enter");

  await expect(row(page, "sidebar.toggle")).toContainText("This command wins.");
  await expect(row(page, "palette.open")).toContainText("That command wins.");
  expect(JSON.parse(readFileSync(fileOf(bridge), "utf8"))).toEqual([
    { key: "mod+b", command: "-sidebar.toggle" },
    { key: "mod+k", command: "sidebar.toggle" },
  ]);
  await page.keyboard.press("ControlOrMeta+k");
  await expect(region(page, "sidebar")).toBeHidden();

  await button(row(page, "sidebar.toggle"), "Reset to the default").click();
  await expect(row(page, "palette.open")).not.toContainText("wins");
  await page.keyboard.press("ControlOrMeta+b");
  await expect(region(page, "sidebar")).toBeVisible();
});

test("Settings lists the commands that only a thread's page offers", async ({ page, bridge }) => {
  await openThread(page, bridge);
  await page.keyboard.press("ControlOrMeta+k");
  const options = region(page, "command-palette").getByRole("option");
  await expect(options.filter({ hasText: "Archive thread" })).toBeVisible();
  // The first option is the thread itself.
  const titles = (await options.allInnerTexts()).slice(1).map((text) => text.split("\n")[0]);
  await page.goto(`${bridge.url}/settings/keybindings`);
  const listed = page.getByRole("list", { name: "Commands" }).getByRole("heading");
  const missing = async () => {
    const known = await listed.allInnerTexts();
    return titles.filter((title) => !known.includes(title));
  };
  await expect.poll(missing, "Add these to apps/web/src/features/keybindings/catalog.ts").toEqual([]);
});

test("plugins' panels are listed in both formats, and can be given a key", async ({ page, bridge }) => {
  await runWebHalf(bridge, "half", `panel(() => <p>Hello</p>, "greeting");`);
  await runSidecar(bridge, "ui", {
    files: { "ui.js": "export default { mount() {} };" },
    ui_contributions: [{ id: "checks", label: "Checks", placement: "session.panel", entrypoint: "ui.js" }],
  });
  await openThread(page, bridge);
  await region(page, "sidebar").getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Keybindings" }).click();
  await expect(row(page, "plugin.ui.checks").getByRole("heading")).toContainText("Checks");
  await expect(row(page, "panel.half.greeting").getByRole("heading")).toHaveText("Show the greeting panel");
  await button(row(page, "panel.half.greeting"), "Add a key").click();
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.keyboard.press("Alt+g");
  await button(page, "Save").click();
  await expect(row(page, "panel.half.greeting")).toContainText("Changed");
  await button(page, "Close Settings").click();
  await expect(composer(page)).toBeFocused();
  await page.keyboard.press("Alt+g");
  await expect(tab(page, "greeting")).toHaveAttribute("aria-selected", "true");
});
