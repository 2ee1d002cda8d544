import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "./playwright.ts";

const AXE = readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8");

/** The two schemes differ only in their colours. */
const RULES_BY_SCHEME = { dark: { runOnly: ["color-contrast", "link-in-text-block"] }, light: {} };

/** Runs in the page. Frames have other origins, where axe does not reach. */
async function seriousViolations(options) {
  const { violations } = await window.axe.run({ resultTypes: ["violations"], iframes: false, ...options });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
}

/** Runs axe on what the page shows, in light and in dark. A failure lets the test go on to the next view. */
export async function expectAccessible(page, view) {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(AXE);
  for (const [colorScheme, rules] of Object.entries(RULES_BY_SCHEME)) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await expect(page.locator("html")).toHaveCSS("color-scheme", colorScheme);
    // Halfway through a transition, a colour is neither scheme's.
    await page.waitForFunction(() => !document.getAnimations().some((one) => one instanceof CSSTransition));
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${view} ${colorScheme}.png`) });
    expect.soft(await page.evaluate(seriousViolations, rules), `${view}, in ${colorScheme}`).toEqual([]);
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
