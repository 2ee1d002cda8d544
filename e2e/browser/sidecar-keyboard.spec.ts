import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { drawn, iframe, palette, runUi, within } from "../support/contributions.ts";
import { button } from "../support/page.ts";
import { composer, expect, openThread, pair, region, test } from "../support/playwright.ts";

test("a dialog takes focus, keeps it, and gives it back", async ({ page, bridge }) => {
  await runUi(bridge, ["dialog", "header"]);
  await openThread(page, bridge);
  const dialog = page.getByRole("dialog", { name: "dialog" });
  const hasKeyboard = (id) => expect.poll(() => within(page, id, () => document.hasFocus())).toBe(true);
  await expect(drawn(page, "header")).toBeVisible();

  await composer(page).focus();
  await page.keyboard.press("ControlOrMeta+Shift+U");
  await hasKeyboard("dialog");
  for (const key of ["Tab", "Shift+Tab"]) {
    await button(dialog, "Close").focus();
    await page.keyboard.press(key);
    await hasKeyboard("dialog");
    await drawn(page, "dialog").focus();
    await page.keyboard.press(key);
    await expect(button(dialog, "Close")).toBeFocused();
  }
  await drawn(page, "dialog").click();
  await hasKeyboard("dialog");
  await within(page, "dialog", () =>
    addEventListener("keydown", (event) => event.preventDefault(), { once: true }),
  );
  await page.keyboard.press("Escape");
  expect(await within(page, "dialog", () => host.call("echo", "still open"))).toBe("still open");
  await page.keyboard.press("ControlOrMeta+Shift+U");
  await expect(dialog).toBeHidden();
  await expect(composer(page)).toBeFocused();

  await within(page, "header", (element) => {
    element.onclick = () => host.navigation.open("ui", "dialog");
  });
  const closings = [
    // The key's release would go to a frame that is being removed, which may never acknowledge it.
    () => page.keyboard.down("Escape"),
    () => button(dialog, "Close").click(),
    () => within(page, "dialog", () => void setTimeout(host.navigation.close)),
  ];
  for (const close of closings) {
    await drawn(page, "header").click();
    await hasKeyboard("dialog");
    await close();
    await expect(dialog).toBeHidden();
    await hasKeyboard("header");
    await expect(drawn(page, "header")).toBeFocused();
  }
});

test("shortcuts, the palette and the app's own keys inside a frame", async ({ page, bridge }) => {
  await runUi(bridge, ["pane", "panel"]);
  const thread = await openThread(page, bridge);
  await expect(button(page, "panel")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+b");
  await expect(drawn(page, "panel")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+Shift+Y");
  await expect(drawn(page, "pane")).toBeVisible();
  await expect(page.getByRole("dialog")).toBeHidden();

  // With no thread open, the panel's key is the sidebar's again.
  await drawn(page, "pane").click();
  await within(page, "pane", () =>
    addEventListener("keydown", (event) => event.key === "k" && event.preventDefault()),
  );
  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.press("ControlOrMeta+b");
  await expect(region(page, "sidebar")).toBeHidden();
  await expect(page.getByRole("dialog")).toBeHidden();

  await within(page, "pane", () => void setTimeout(host.navigation.close));
  await expect(page).toHaveURL(new RegExp(thread.id));
  await palette(page, "Sampler: pane");
  await expect(drawn(page, "pane")).toBeVisible();
  await page.reload();
  await expect(drawn(page, "pane")).toBeVisible();
  await bridge.api.plugins.disable.mutate({ id: "ui" });
  await expect(page.getByText("Its plugin is off.")).toBeVisible();
});

test("a frame cannot keep Mod+N from the app", async ({ page, bridge }) => {
  writeFileSync(join(bridge.home, "keybindings.json"), '[{ "key": "mod+n", "command": "palette.open" }]');
  await runUi(bridge, ["pane"]);
  await pair(page, bridge, "/plugins/ui/pane");
  await expect(region(page, "sidebar").getByRole("button", { name: /Search.*N$/ })).toBeVisible();
  await drawn(page, "pane").click();
  await within(page, "pane", () => addEventListener("keydown", (event) => event.preventDefault(), true));
  await page.keyboard.press("ControlOrMeta+n");
  await expect(page.getByRole("combobox")).toBeFocused();
});

test("the arrow keys run through the sidebar and a plugin's rows", async ({ page, bridge }) => {
  await runUi(bridge, ["section"]);
  const thread = await openThread(page, bridge);
  await within(page, "section", () => {
    window.heard = [];
    const row = (id) => ({
      id,
      onFocus: (active) => heard.push(`${id} ${active}`),
      onSelect: () => heard.push(`${id} select`),
      onExpand: () => heard.push(`${id} expand`),
      onCollapse: () => heard.push(`${id} collapse`),
    });
    host.sidebar.register([row("a"), row("b")]);
    addEventListener("keydown", host.sidebar.handleKeydown);
  });
  await expect(iframe(page, "section")).toHaveAttribute("data-has-rows");
  const heard = () => within(page, "section", () => heard.join(", "));
  await region(page, "sidebar").getByRole("link", { name: thread.title }).focus();
  await page.keyboard.press("ArrowDown");
  await expect.poll(heard).toBe("a true");
  for (const key of ["ArrowRight", "j", "ArrowLeft", "Enter", "ArrowDown"]) await page.keyboard.press(key);
  await expect(page.getByRole("link", { name: "Settings" })).toBeFocused();
  await expect.poll(heard).toBe("a true, a expand, a false, b true, b collapse, b select, b false");
  await within(page, "section", () => host.sidebar.select("a"));
  expect(await heard()).toMatch(/a true$/);
});
