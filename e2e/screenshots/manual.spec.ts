import { once } from "node:events";
import { join } from "node:path";
import { openDemo } from "../support/demo.ts";
import { approval, button, items } from "../support/page.ts";
import { composer, expect, region, test } from "../support/playwright.ts";
import { drawer, enter, ready, screen } from "../support/terminal-page.ts";

const IMAGES = join(import.meta.dirname, "../../docs/images");

async function take(page, name) {
  // Out of the way, so that nothing is drawn as pointed at.
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(IMAGES, `${name}.png`), animations: "disabled" });
}

test("takes the manual's pictures from the demo", async ({ browser, page, scratch }) => {
  const follow = (name) => region(page, "sidebar").getByRole("link", { name }).first().click();
  const panel = region(page, "right-panel");
  const diff = panel.getByRole("region", { name: "src/split.js", exact: true });

  await openDemo(page, scratch);
  await take(page, "landing-queue");

  await test.step("home", async () => {
    await follow("Trestle");
    await expect(button(region(page, "sidebar").frameLocator("iframe").first(), "Schedules")).toBeVisible();
    await composer(page).fill("Add a tip in percent, and round it up to a whole cent.");
    await take(page, "home");
    await composer(page).clear();
  });

  await test.step("thread and phone", async () => {
    await follow("Splitting a bill");
    await button(approval(page), "Allow").click();
    await expect(approval(page)).toContainText("node check.js");
    await page.getByRole("tab", { name: "Changes" }).click();
    await expect(diff.locator(".hljs-keyword").first()).toBeVisible();
    await take(page, "thread");

    const phone = await browser.newPage({
      viewport: { width: 390, height: 780 },
      hasTouch: true,
      isMobile: true,
      storageState: await page.context().storageState({ indexedDB: true }),
    });
    await phone.goto(page.url());
    await expect(approval(phone)).toBeInViewport({ ratio: 1 });
    await expect(phone.locator("[class*=hljs-]").first()).toBeVisible();
    await composer(phone).blur();
    await take(phone, "phone");
    await phone.close();
  });

  await test.step("review", async () => {
    await button(approval(page), "Allow").click();
    await expect(items(page, "agent").last()).toContainText("Landing queue");
    await button(diff, "Comment on line 4").click();
    await page.keyboard.type("What happens with a party of zero?");
    await button(diff, "Save comment").click();
    await expect(button(page, "Send 1 comment…")).toBeVisible();
    await expect(page.locator("[data-fold]")).toBeVisible();
    await take(page, "review");
  });

  await test.step("terminal", async () => {
    await button(page, "Toggle terminal").click();
    await ready(drawer(page));
    await enter(drawer(page), "PS1='$ '; clear");
    await enter(drawer(page), "git diff --stat | cat");
    await expect(screen(drawer(page))).toContainText("1 file changed");
    await take(page, "terminal");
    await button(page, "Toggle terminal").click();
  });

  await test.step("preview", async () => {
    const previewed = page.frameLocator('[title="Preview"]').frameLocator("iframe");
    await page.getByRole("tab", { name: "Preview" }).click();
    await button(panel, "Run").click();
    await page
      .getByRole("dialog")
      .getByRole("button", { name: /^Allow/ })
      .click();
    await button(previewed, "Split").click();
    await expect(previewed.getByRole("status")).toHaveText("334 + 333 + 333");
    await button(page, "Point at an element").click();
    await expect(previewed.locator("html > div")).toBeAttached();
    await button(previewed, "Split").click({ force: true });
    await expect(composer(page)).toHaveValue(/#split/);
    if (await drawer(page).isVisible()) await button(page, "Toggle terminal").click();
    await take(page, "preview");
    await composer(page).clear();
  });

  await test.step("editor", async () => {
    for (const path of ["check.js", "src/split.js"]) {
      await page.keyboard.press("ControlOrMeta+p");
      await page.getByRole("combobox", { name: "File name" }).fill(path);
      await expect(page.getByRole("option").first()).toContainText(path.split("/").at(-1));
      await page.keyboard.press("Enter");
      const editor = page.getByRole("textbox", { name: `Text of ${path}`, exact: true });
      await expect(editor).toBeFocused();
      await expect(editor.locator("span", { hasText: "const" }).first()).toBeVisible();
    }
    await page.keyboard.press("Control+g");
    await page.keyboard.type("3\n");
    await page.keyboard.insertText('  if (people < 1) throw new RangeError("Nobody");\n');
    await expect(button(page, "Save")).toBeVisible();
    await take(page, "editor");
  });

  await test.step("attempts", async () => {
    await follow("Round the result");
    await page.getByRole("link", { name: "Compare" }).click();
    for (const name of ["Attempt 1", "Attempt 2"]) {
      const attempt = page.getByRole("region", { name });
      await expect(attempt).toContainText(/Check (passed|failed)/);
      await expect(attempt.locator(".hljs-keyword").first()).toBeVisible();
    }
    await take(page, "attempts");
  });

  await test.step("tasks", async () => {
    await follow("Tasks");
    await expect(page.getByRole("main")).toContainText("Refuse a party of zero");
    await take(page, "tasks");
  });

  await test.step("plugins", async () => {
    await follow("Settings");
    await page.getByRole("link", { name: "Plugins", exact: true }).click();
    await expect(page.getByRole("main")).toContainText("Notes");
    await take(page, "plugins");
  });

  scratch.child.kill();
  await once(scratch.child, "exit");
});
