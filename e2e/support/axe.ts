import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { expect } from "./playwright.ts";

/** Runs axe on what the page shows, in light and in dark. A failure lets the test go on to the next view. */
export async function expectAccessible(page, view) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await expect(page.locator("html")).toHaveCSS("color-scheme", colorScheme);
    // Halfway through a transition, a colour is neither scheme's.
    await page.waitForFunction(() => !document.getAnimations().some((one) => one instanceof CSSTransition));
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${view} ${colorScheme}.png`) });
    // The default mode opens a tab for each run, which takes the focus and most of the time.
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    const found = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
    expect.soft(found, `${view}, in ${colorScheme}`).toEqual([]);
  }
}

export async function expectAccessibleOnPhone(page, view) {
  const size = page.viewportSize();
  await page.setViewportSize({ width: 390, height: 800 });
  await expectAccessible(page, view);
  await page.setViewportSize(size);
}

export async function expectAccessibleAtBothSizes(page, view) {
  await expectAccessible(page, view);
  await expectAccessibleOnPhone(page, `${view} on a phone`);
}
