import { SETTLE_MS } from "../../packages/design/gestures.ts";
import { detail, texts } from "../support/agent.ts";
import { approval, button, chooseFromMenu, items } from "../support/page.ts";
import { composer, expect, openThread, pair, send, test } from "../support/playwright.ts";
import { frameElement, frameOf, tab } from "../support/web-halves.ts";

async function centreOf(control) {
  const { x, y, width, height } = await control.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** The second half of a double click, once its target is ready for an ordinary click. */
async function secondHalfOn(control) {
  const { mouse } = control.page();
  await control.hover();
  await expect(control).toBeEnabled();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

/** Keeps controls settling until the function that this returns is called, so that no test races the clock. */
async function holdSettling(page) {
  await page.evaluate((settleMs) => {
    const real = window.setTimeout;
    const held = [];
    window.setTimeout = (run, ms) => (ms === settleMs ? -held.push(run) : real(run, ms));
    window.letSettle = () => {
      window.setTimeout = real;
      for (const run of held) run();
    };
  }, SETTLE_MS);
  return () => page.evaluate(() => window.letSettle());
}

/** Resolves once the bridge has all that the page sent before, since the socket keeps its order. */
async function flush(page) {
  await send(page, "say flushed");
  await expect(page.getByRole("list", { name: "Queued messages" })).toContainText("say flushed");
}

async function askTwice(page, bridge) {
  const thread = await openThread(page, bridge, "run first");
  await bridge.send(thread, "run second");
  await expect(approval(page)).toContainText("first");
  return thread;
}

async function expectSecondUnanswered(page, bridge, thread) {
  await flush(page);
  expect(await bridge.settled(thread)).toMatchObject({ attention: "approval" });
  expect(await texts(bridge, thread, "agent")).toEqual(["Done."]);
}

test("a double click on Allow answers one request", async ({ page, bridge }) => {
  const thread = await askTwice(page, bridge);
  await button(page, "Allow").click();
  await expect(approval(page)).toContainText("second");
  await secondHalfOn(button(page, "Allow"));
  await expectSecondUnanswered(page, bridge, thread);
  await button(page, "Allow").click();
  await expect(items(page, "agent")).toHaveText(["Done.", "Done.", "flushed"]);
});

test("a held Enter on Allow answers one request", async ({ page, bridge }) => {
  const thread = await askTwice(page, bridge);
  await button(page, "Allow").focus();
  await page.keyboard.down("Enter");
  await expect(approval(page)).toContainText("second");
  await button(page, "Allow").focus();
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await expectSecondUnanswered(page, bridge, thread);
});

test("a double click on Stop, or its key held down, stops one turn", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge, "wait");
  for (const text of ["wait", "run last"]) await bridge.send(thread, text);
  await expect(items(page, "agent")).toHaveCount(1);
  await button(page, "Stop").click();
  await expect(items(page, "agent")).toHaveCount(2);
  await secondHalfOn(button(page, "Stop"));
  await flush(page);
  await page.keyboard.down("ControlOrMeta");
  await page.keyboard.down(".");
  await expect(approval(page)).toContainText("last");
  await page.keyboard.down(".");
  await page.keyboard.up(".");
  await page.keyboard.up("ControlOrMeta");
  await button(page, "Allow").click();
  await expect(items(page, "agent")).toHaveText(["Waiting.", "Waiting.", "Done.", "flushed"]);
});

test("a row that slides under the pointer takes no click until it has settled", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge, "wait");
  await expect(items(page, "agent")).toHaveText(["Waiting."]);
  for (const text of ["one", "two", "three"]) await bridge.send(thread, text);
  const remove = button(page, "Remove queued message");
  await expect(remove).toHaveCount(3);
  const letSettle = await holdSettling(page);
  const place = await centreOf(remove.last());
  await page.mouse.click(...place);
  await expect(remove).toHaveCount(2);
  await expect(remove.last()).toBeDisabled();
  await page.mouse.click(...place);
  await letSettle();
  await flush(page);
  expect((await detail(bridge, thread)).queue.map(({ text }) => text)).toEqual(["one", "two", "say flushed"]);
  await remove.last().click();
  await expect(remove).toHaveCount(2);
});

test.describe("on a touch screen", () => {
  test.use({ viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true });

  test("a request that has just appeared takes no tap, but takes a key", async ({ page, bridge }) => {
    const thread = await openThread(page, bridge);
    await holdSettling(page);
    await bridge.send(thread, "run make");
    await expect(button(page, "Allow")).toBeDisabled();
    await page.touchscreen.tap(...(await centreOf(button(page, "Allow"))));
    await button(page, "Reject").press("Enter");
    await expect(items(page, "agent")).toHaveText(["Skipped."]);
  });

  test("a second tap in one place removes no second row", async ({ page, bridge }) => {
    const thread = await openThread(page, bridge, "wait");
    await expect(items(page, "agent")).toHaveText(["Waiting."]);
    for (const text of ["one", "two", "three"]) await bridge.send(thread, text);
    const remove = button(page, "Remove queued message");
    await expect(remove).toHaveCount(3);
    await expect(remove.last()).toBeEnabled();
    const [x, y] = await centreOf(remove.last());
    const devtools = await page.context().newCDPSession(page);
    const touch = (type, touchPoints, timestamp) =>
      devtools.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp });
    // The taps are stamped 0.2 s apart, however long the first takes to have its effect.
    const start = Date.now() / 1000;
    for (const at of [start, start + 0.2]) {
      await touch("touchStart", [{ x, y }], at);
      await touch("touchEnd", [], at + 0.02);
      await expect(remove).toHaveCount(2);
    }
    await composer(page).fill("last");
    await button(page, "Queue").press("Enter");
    await expect(page.getByRole("list", { name: "Queued messages" }).getByRole("listitem")).toHaveText([
      "one",
      "two",
      "last",
    ]);
  });
});

test("neither a held Enter nor a double click goes through a confirmation", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge);
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox").fill("Merge into the base");
  await page.keyboard.down("Enter");
  await expect(button(page, "Merge")).toBeFocused();
  await button(page, "Merge").evaluate((merge) =>
    merge.addEventListener("click", () => (merge.hidden = true)),
  );
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await expect(button(page, "Merge")).toBeVisible();
  await button(page, "Cancel").click();

  await chooseFromMenu(page, "Thread actions", "Destroy…");
  await secondHalfOn(button(page, "Destroy"));
  await button(page, "Cancel").click();
  await button(page, "Thread actions").click();
  await secondHalfOn(page.getByRole("menuitem", { name: "Archive" }));
  await page.keyboard.press("Escape");
  await send(page, "say still here");
  await expect(items(page, "agent")).toHaveText(["still here"]);
  expect(await bridge.settled(thread)).toMatchObject({ status: "active" });
});

test("fast clicks on a harmless control all count, and a held Enter goes on typing", async ({
  page,
  bridge,
}) => {
  await openThread(page, bridge);
  const project = button(page, "app");
  await project.click({ clickCount: 3 });
  await expect(project).toHaveAttribute("aria-expanded", "false");
  await project.dblclick();
  await expect(project).toHaveAttribute("aria-expanded", "false");
  await composer(page).focus();
  for (const key of ["Shift", "Enter", "Enter", "Enter"]) await page.keyboard.down(key);
  await expect(composer(page)).toHaveValue("\n\n\n");
});

test("a double click on the Scheduler's Delete only asks", async ({ page, bridge }) => {
  await bridge.addProject();
  await bridge.api.plugins.enable.mutate({ id: "scheduler" });
  await pair(page, bridge);
  await button(page.frameLocator('[title="Schedules button"]'), "Schedules").click();
  const dialog = page.frameLocator('iframe[title="Schedules"]');
  await button(dialog, "New schedule").click();
  await dialog.getByLabel("Name").fill("Tidy");
  await dialog.getByLabel("Prompt").fill("Sweep");
  await button(dialog, "Save").click();
  await button(dialog, "Edit: Tidy").click();
  // The dialog grows to its form a moment after the form is drawn.
  const fitsForm = () => dialog.locator("html").evaluate((html) => html.scrollHeight <= innerHeight);
  await expect(dialog.getByText("Next run")).toBeVisible();
  await expect.poll(fitsForm).toBe(true);
  await button(dialog, "Delete…").dblclick();
  await expect(button(dialog, "Delete for good")).toBeEnabled();
  await button(dialog, "Cancel").click();
  await button(dialog, "Pause: Tidy").click();
  await expect(button(dialog, "Resume: Tidy")).toBeVisible();
});

test("a double click deletes one of a plugin's rows", async ({ page, bridge }) => {
  await bridge.api.plugins.enable.mutate({ id: "notes" });
  await openThread(page, bridge);
  await tab(page, "Notes").click();
  await expect(frameElement(page, "Notes")).not.toHaveAttribute("inert");
  const panel = frameOf(page, "Notes");
  const notes = panel.getByRole("listitem");
  await panel.getByRole("textbox").pressSequentially("Milk\nEggs\n");
  await expect(notes).toHaveCount(2);
  await button(notes.first(), "Delete").click();
  await expect(notes).toHaveCount(1);
  await secondHalfOn(button(notes, "Delete"));
  await panel.getByRole("textbox").pressSequentially("Tea\n");
  await expect(notes).toContainText(["Eggs", "Tea"]);
});

test("a dialog outlasts the double click that opened it, and closes with a click outside or Back", async ({
  page,
  bridge,
}) => {
  await pair(page, bridge, "/settings/plugins");
  await page.getByRole("link", { name: "Providers" }).click();
  const dialog = page.getByRole("dialog");
  await button(page, "Add agent").click();
  await expect(dialog).toBeVisible();
  await page.mouse.move(5, 700);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.keyboard.type("Mine");
  await expect(dialog.getByRole("textbox").first()).toHaveValue("Mine");
  await page.mouse.click(5, 700);
  await expect(dialog).toBeHidden();

  await button(page, "Add agent").click();
  await expect(dialog).toBeVisible();
  await page.goBack();
  await expect(dialog).toBeHidden();
});
