import { approval, button, items } from "../support/page.ts";
import { composer, expect, openThread, pair, region, test } from "../support/playwright.ts";
import { drawer, enter, screen } from "../support/terminal-page.ts";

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

test("approving, sending, the terminal and the next thread are all in the lower half", async ({
  page,
  bridge,
}) => {
  const thread = await openThread(page, bridge, "run ls");
  const tapLow = async (name) => {
    expect((await button(page, name).boundingBox()).y).toBeGreaterThan(390);
    await button(page, name).tap();
  };
  await expect(approval(page)).toBeVisible();
  await expect(button(page, "Next")).toBeHidden();
  await tapLow("Allow");
  await expect(items(page, "agent")).toHaveText(["Done."]);
  await composer(page).fill("say sent");
  await tapLow("Send");
  await expect(items(page, "agent")).toHaveText(["Done.", "sent"]);
  await tapLow("Terminal");
  await enter(drawer(page), "echo $((6*7))");
  await expect(screen(drawer(page))).toContainText("42");
  await bridge.newThread({ id: thread.projectId }, "run pwd");
  await tapLow("Next");
  await expect(approval(page)).toContainText("pwd");
  await tapLow("Threads");
  await expect(region(page, "sidebar")).toBeVisible();
});
