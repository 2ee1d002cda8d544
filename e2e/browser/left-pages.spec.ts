import { texts } from "../support/agent.ts";
import { sidebarLink } from "../support/environments.ts";
import { approval, button, chooseFromMenu, items } from "../support/page.ts";
import { composer, expect, pair, region, test } from "../support/playwright.ts";

/** Visits Settings and then both threads, of which the first waits for approval. The page is never reloaded. */
async function visitBoth(page, bridge) {
  const project = await bridge.addProject();
  const asking = await bridge.newThread(project, "run make", { title: "Asking" });
  await bridge.newThread(project, undefined, { title: "Quiet" });
  await pair(page, bridge);
  for (let round = 0; round < 2; round++) {
    await page.keyboard.press("ControlOrMeta+,");
    await expect(region(page, "settings")).toContainText("Test agent");
    await sidebarLink(page, "Asking").click();
    await expect(approval(page)).toBeVisible();
    await sidebarLink(page, "Quiet").click();
    await expect(approval(page)).toBeHidden();
  }
  return asking;
}

test("a thread that was left takes its commands and panels with it", async ({ page, bridge }) => {
  const asking = await visitBoth(page, bridge);
  await page.keyboard.press("ControlOrMeta+Shift+Enter");
  await page.keyboard.press("ControlOrMeta+.");
  // The socket keeps its order, so the keys have had their effect once this has.
  await composer(page).fill("say after");
  await composer(page).press("Enter");
  await expect(items(page, "agent")).toHaveText(["after"]);
  expect(await bridge.settled(asking)).toMatchObject({ attention: "approval" });
  expect(await texts(bridge, asking, "agent")).toEqual([]);

  await page.keyboard.press("ControlOrMeta+Shift+d");
  await expect(region(page, "right-panel").getByRole("tab", { name: "Changes" })).toHaveCount(1);
  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("option", { name: "Show changes" })).toHaveCount(1);
  await expect(page.getByRole("option", { name: "Approve the request" })).toHaveCount(0);
});

test("Back closes a dialog that was opened over a thread", async ({ page, bridge }) => {
  await visitBoth(page, bridge);
  await chooseFromMenu(page, "Thread actions", "Destroy…");
  await expect(button(page.getByRole("dialog"), "Cancel")).toBeVisible();
  await page.goBack();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(approval(page)).toBeVisible();
});
