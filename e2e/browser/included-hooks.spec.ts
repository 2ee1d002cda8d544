import { expectAccessible, expectAccessibleOnPhone } from "../support/axe.ts";
import { startIssues } from "../support/github.ts";
import { approval, button, items } from "../support/page.ts";
import { composer, expect, openThread, pair, region, send, test } from "../support/playwright.ts";
import { pluginRow } from "../support/plugins.ts";
import { frameOf, openSettings } from "../support/web-halves.ts";

test("Rules remembers a command from its request, and its rules are edited in Settings", async ({
  page,
  bridge,
}) => {
  await bridge.api.plugins.enable.mutate({ id: "rules" });
  const thread = await openThread(page, bridge, "run npm test && make all");
  const always = button(approval(page), "Always allow npm test, make all (Rules)");
  await expect(always).toBeVisible();
  await expectAccessible(page, "Always allow");
  await expectAccessibleOnPhone(page, "Always allow on a phone");
  await always.click();
  await expect(items(page, "agent")).toHaveCount(1);
  await send(page, "run make all");
  await expect(items(page, "agent")).toHaveCount(2);
  await expect(items(page, "tool").last()).toContainText("Approved by Rules: allow command make all");
  await expectAccessible(page, "Approved by a plugin");

  await openSettings(page, "Plugins");
  await button(pluginRow(page, "Rules"), "Settings").click();
  const panel = frameOf(page, "Rules");
  await panel.getByLabel("Rules for").selectOption("app");
  const rules = panel.getByRole("textbox");
  await expect(rules).toHaveValue("allow command npm test\nallow command make all");
  await rules.fill("forbid make");
  await button(panel, "Save").press("Enter");
  await expect(panel.getByRole("alert")).toContainText("Line 1");
  await panel.getByRole("alert").scrollIntoViewIfNeeded();
  await pluginRow(page, "Rules").scrollIntoViewIfNeeded();
  await expectAccessible(page, "Rules");
  await expectAccessibleOnPhone(page, "Rules on a phone");
  await rules.fill("deny command make *");
  await button(panel, "Save").press("Enter");
  await expect(button(panel, "Save")).toBeDisabled();
  expect(await bridge.turn(thread, "run make all")).toBe("Skipped.");
});

test("GitHub issues lists, imports and mentions", async ({ page, scratch: bridge }) => {
  const issue = (number, title, labels) => ({ number, title, labels, body: "", state: "OPEN" });
  const { github } = await startIssues(bridge, [
    issue(13, "<b>Login</b> fails on phones", ["bug", "mobile"]),
    issue(12, "Dark mode"),
  ]);
  await pair(page, bridge);
  await composer(page).pressSequentially("Fix #login");
  await page.getByRole("option", { name: "#13" }).click();
  await expect(composer(page)).toHaveValue("Fix #13 (https://github.test/acme/app/issues/13) ");
  await region(page, "sidebar").getByRole("link", { name: "GitHub issues" }).click();
  const list = frameOf(page, "GitHub issues");
  await button(list, "Import #13").press("Enter");
  await expect(button(list, "Open GHAPP-13")).toBeVisible();
  await expectAccessible(page, "GitHub issues");
  await expectAccessibleOnPhone(page, "GitHub issues on a phone");
  await button(list, "Open GHAPP-13").press("Enter");
  await expect(page.getByRole("main")).toContainText("<b>Login</b> fails on phones");
  github.close();
});
