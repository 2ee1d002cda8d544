// Its name sorts first, so that the longest test does not run on alone at the end.
import { test } from "../support/environments.ts";
import { composer, expect, openThread } from "../support/playwright.ts";
import { listeners } from "../walk/invariants/leaks.ts";
import { INVARIANTS, walk } from "../walk/walk.ts";
import { World } from "../walk/world.ts";

const STEPS = Number(process.env.TRESTLE_SOAK_STEPS ?? 300);
const SEED = Number(process.env.TRESTLE_SOAK_SEED ?? 1);

test("a random walk in one page acts on what is on screen, and leaks and loses nothing", async ({
  page,
  bridge,
  other,
}) => {
  test.setTimeout(120_000 + STEPS * 3000);
  const world = new World(page, SEED);
  await world.furnish({ Desk: bridge, Cloud: other });
  for (const { start } of INVARIANTS) await start?.(world);
  await world.enter();
  // Outside a step, Playwright searches all earlier calls at each new one, and a long walk slows to a crawl.
  await test.step("walk", () => walk(world, STEPS));
});

test("a menu or a picker that was closed listens to the window no longer", async ({ page, bridge }) => {
  await openThread(page, bridge);
  await expect(composer(page)).toBeFocused();
  const devtools = await page.context().newCDPSession(page);
  const scrolls = async () => (await listeners(devtools)).filter((name) => name.startsWith("window scroll"));
  const before = await scrolls();
  for (const opener of [
    page.getByRole("button", { name: /^Access: / }),
    page.getByRole("main").locator("[aria-haspopup=true]").first(),
  ]) {
    await opener.click();
    await expect.poll(scrolls).not.toEqual(before);
    await page.keyboard.press("Escape");
    await expect.poll(scrolls).toEqual(before);
  }
});
