import { button } from "../support/page.ts";
import { expect, region, test } from "../support/playwright.ts";

// There a frame has no `crypto.randomUUID` of its own, and the form needs one.
test("over plain HTTP under a host name, a schedule is made, run and deleted", async ({ page, scratch }) => {
  scratch.writeConfig({ allowed_hosts: ["workbench.test"] });
  const bridge = await scratch.start();
  await bridge.addProject();
  await bridge.api.plugins.enable.mutate({ id: "scheduler" });
  await page.goto(bridge.pairingUrl.replace("127.0.0.1", "workbench.test"));
  await button(page.frameLocator('[title="Schedules button"]'), "Schedules").click();
  const dialog = page.frameLocator('iframe[title="Schedules"]');
  // Until a new frame has been drawn, the browser sends a click to the page behind it.
  await button(dialog, "New schedule").press("Enter");
  await dialog.getByLabel("Name").press("Escape");
  await button(dialog, "New schedule").click();
  await dialog.getByLabel("Name").fill("Tidy <up>");
  await dialog.getByLabel("Name").dispatchEvent("keydown", { key: "Escape", isComposing: true });
  await dialog.getByLabel("Prompt").fill("Sweep the floor");
  await dialog.getByLabel("Repeat").selectOption("Every week");
  await expect(dialog.getByRole("status")).toContainText(/Next run: Mon.*09:00/);
  await dialog.getByLabel("Name").press("Enter");
  await expect(dialog.getByRole("list", { name: "Schedules" })).toContainText("app · Mondays at 09:00");

  await button(dialog, "Run now: Tidy <up>").click();
  await expect(dialog.getByRole("list", { name: "Recent runs" })).toContainText(/APP-1 Tidy <up>.*Started/);
  await button(dialog, "Edit: Tidy <up>").click();
  // That line moves the buttons as it arrives.
  await expect(dialog.getByRole("status")).toContainText("Next run");
  await button(dialog, "Delete…").click();
  await button(dialog, "Delete for good").click();
  await expect(dialog.getByRole("list", { name: "Schedules" })).toBeHidden();
  await expect(button(dialog, "New schedule")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(region(page, "sidebar").getByRole("link", { name: "APP-1: Tidy <up>" }).first()).toBeVisible();
});
