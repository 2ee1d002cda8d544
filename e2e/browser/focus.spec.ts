import { TEST_AGENT } from "../support/bridge.ts";
import { approval, button, confirm } from "../support/page.ts";
import { expect, openThread, pair, region, test } from "../support/playwright.ts";

async function press(control) {
  await control.focus();
  await control.page().keyboard.press("Enter");
}

async function choose(page, menu, action) {
  await press(button(page, menu));
  await expect(page.getByRole("menuitem").first()).toBeFocused();
  await press(page.getByRole("menuitem", { name: action }));
}

const holdsFocus = (area) => area.evaluate((element) => element.matches(":focus-within"));

test("the focus goes to the next row when a menu or a dialog removes one, and returns from a toast", async ({
  page,
  bridge,
}) => {
  const project = await bridge.addProject();
  for (const title of ["One", "Two", "Three", "Four"])
    await bridge.settled(await bridge.newThread(project, undefined, { title }));
  await pair(page, bridge, "/tasks");
  const row = (name) => region(page, "sidebar").getByRole("link", { name });
  const from = async (name, action) => {
    await row(name).focus();
    await choose(page, `Actions for ${name}`, action);
  };

  await from("Three", "Rename");
  await expect(page.getByRole("dialog").getByRole("textbox")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(button(page, "Actions for Three")).toBeFocused();

  await from("Three", "Archive");
  await expect(row("Two")).toBeFocused();
  await press(button(page, "Dismiss"));
  await expect(row("Two")).toBeFocused();

  await from("Two", "Destroy");
  await button(page.getByRole("dialog"), "Destroy").click();
  await expect(row("One")).toBeFocused();
});

test("after a removal the focus stays in the list, and on nothing that would remove more", async ({
  page,
  bridge,
}) => {
  await bridge.api.providers.add.mutate({ key: "other", entry: { ...TEST_AGENT, label: "Other" } });
  await bridge.api.providers.setDefault.mutate({ key: "test" });
  await pair(page, bridge, "/settings/providers");
  await choose(page, "Actions for Other", "Remove");
  await confirm(page, "Remove");
  await expect(page.getByRole("heading", { name: "Other" })).toBeHidden();
  await expect.poll(() => holdsFocus(page.getByRole("list", { name: "Providers" }))).toBe(true);

  await page.getByRole("link", { name: "Keybindings" }).click();
  const row = page.getByRole("listitem").filter({ hasText: "sidebar.toggle" });
  await press(row.getByRole("button", { name: "Remove" }));
  await expect(row).toContainText("Changed");
  await expect.poll(() => holdsFocus(row)).toBe(true);
  await expect(page.locator("button:focus")).toHaveCount(0);
});

test("answering a request leaves the focus in the conversation", async ({ page, bridge }) => {
  await openThread(page, bridge, "run ls");
  await button(page, "Allow").click();
  await expect(approval(page)).toBeHidden();
  await expect.poll(() => holdsFocus(page.getByRole("log"))).toBe(true);
});

test("a dialog that was opened with the focus nowhere leaves it in the page's content", async ({
  page,
  bridge,
}) => {
  await pair(page, bridge, "/usage");
  await expect(page.getByRole("heading", { name: "Usage", exact: true })).toBeVisible();
  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("dialog").getByRole("combobox")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("main")).toBeFocused();
});
