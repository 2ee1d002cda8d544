import { approval, button, items } from "../support/page.ts";
import { composer, expect, openThread, pair, region, test } from "../support/playwright.ts";
import { runSidecar } from "../support/sidecars.ts";
import { drawer, enter, rows, screen } from "../support/terminal-page.ts";
import { openShell } from "../support/terminals.ts";
import { toasts } from "../support/web-halves.ts";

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
  await button(page, "Show panel").tap();
  const address = page.url();
  await page.evaluate(() => history.back());
  await expect(region(page, "right-panel")).toBeHidden();
  await expect(page).toHaveURL(address);
  await expect(items(page, "agent")).toHaveText(["Done."]);
  await button(page, "Show sidebar").tap();
  await region(page, "sidebar").getByRole("link", { name: "Settings" }).tap();
  await expect(region(page, "sidebar")).toBeHidden();
  await expect(button(page, "Add agent")).toBeInViewport({ ratio: 1 });
});

test("a plugin's chip and panel button fit, and leave a task's thread its title", async ({
  page,
  bridge,
}) => {
  const placed = (id, placement) => ({ id, label: id, placement, entrypoint: "ui.js" });
  await runSidecar(bridge, "ui", {
    files: { "ui.js": "export default { mount() {} };" },
    ui_contributions: [placed("chip", "titlebar"), placed("checks", "session.panel")],
  });
  const project = await bridge.addProject();
  const { key } = await bridge.api.tasks.create.mutate({ projectId: project.id, title: "Tidy" });
  await pair(page, bridge, `/threads/${(await bridge.api.tasks.start.mutate({ key })).id}`);
  await expect(page.locator('iframe[title="chip"]')).toBeInViewport({ ratio: 1 });
  await expect(button(page, "checks")).toBeInViewport({ ratio: 1 });
  expect((await page.getByRole("heading", { name: "APP-1: Tidy" }).boundingBox()).width).toBeGreaterThan(50);
  const chip = await button(page, "checks").boundingBox();
  expect((await toasts(page).boundingBox()).y).toBeGreaterThan(chip.y + chip.height);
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

/** Drags a finger from the middle of `area`, downwards if `distance` is positive. */
async function swipe(area, distance) {
  const { x, y, width, height } = await area.boundingBox();
  const session = await area.page().context().newCDPSession(area.page());
  const at = (step) => [{ x: x + width / 2, y: y + height / 2 + (distance * step) / 10 }];
  await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: at(0) });
  for (let step = 1; step <= 10; step++)
    await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: at(step) });
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await session.detach();
}

test("a swipe scrolls the terminal's history, or the program that fills it", async ({ page, bridge }) => {
  await openThread(page, bridge);
  await button(page, "Terminal").tap();
  await enter(drawer(page), "seq 200");
  await expect.poll(() => rows(drawer(page))).toContain("200");
  const firstRow = async () => Number((await rows(drawer(page)))[0]);
  const atEnd = await firstRow();
  await swipe(screen(drawer(page)), 180);
  await expect.poll(firstRow).toBeLessThan(atEnd - 7);
  await swipe(screen(drawer(page)), -250);
  await expect.poll(firstRow).toBe(atEnd);

  await enter(drawer(page), "printf '\\033[?1049hfull%s' screen; cat -v");
  await expect(screen(drawer(page))).toContainText("fullscreen");
  await swipe(screen(drawer(page)), 60);
  await expect(screen(drawer(page))).toContainText("^[[A^[[A");
});

test("the drawer opens only when it is asked for", async ({ page, bridge }) => {
  const project = await bridge.addProject();
  await bridge.api.workspace.saveRecipe.mutate({
    projectId: project.id,
    recipe: { run: "echo serving; cat" },
  });
  const thread = await bridge.newThread(project);
  await openShell(bridge, thread);
  await pair(page, bridge, `/threads/${thread.id}`);
  await expect(button(page, "Run")).toBeVisible();
  await bridge.api.workspace.start.mutate({ threadId: thread.id, name: "run" });
  await expect(button(page, "Stop running")).toBeVisible();
  await expect(drawer(page)).toBeHidden();

  await button(page, "Stop running").tap();
  await button(page, "Run").tap();
  await expect(screen(drawer(page))).toContainText("serving");
  await page.reload();
  await expect(button(page, "Stop running")).toBeVisible();
  await expect(drawer(page)).toBeHidden();
  await button(page, "Terminal").tap();
  await expect(screen(drawer(page))).toContainText("serving");
});
