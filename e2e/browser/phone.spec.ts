import { approval, button, items } from "../support/page.ts";
import { composer, expect, pair, region, test } from "../support/playwright.ts";

test.use({ viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true });

test("at 390 px a thread fits, the sidebar is a sheet and the panel is full-screen", async ({
  page,
  bridge,
}) => {
  await bridge.addProject();
  await pair(page, bridge);
  await expect(region(page, "sidebar")).toBeHidden();
  await composer(page).fill(`run ${"unbroken".repeat(20)}`);
  await button(page, "Start thread").tap();
  await expect(approval(page)).toBeInViewport({ ratio: 1 });
  for (const control of await region(page, "composer").getByRole("button").all())
    await expect(control).toBeInViewport({ ratio: 1 });
  expect(await page.getByRole("log").evaluate((log) => log.scrollWidth)).toBe(390);
  await button(page, "Allow").tap();
  await expect(items(page, "agent")).toHaveText(["Done."]);

  await button(page, "Show panel").tap();
  expect(await region(page, "right-panel").boundingBox()).toMatchObject({ x: 0, width: 390 });
  await button(page, "Hide panel").tap();
  await button(page, "Show sidebar").tap();
  await region(page, "sidebar").getByRole("link", { name: "Settings" }).tap();
  await expect(region(page, "sidebar")).toBeHidden();
  await expect(button(page, "Add agent")).toBeInViewport({ ratio: 1 });
});
