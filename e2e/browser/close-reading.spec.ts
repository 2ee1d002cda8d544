import { expectAccessible } from "../support/axe.ts";
import { button, items } from "../support/page.ts";
import { composer, expect, pair, pick, region, test } from "../support/playwright.ts";
import { numbered, startReview, write } from "../support/review.ts";

const panel = (page) => region(page, "right-panel");
const file = (page, path) => panel(page).getByRole("region", { name: path, exact: true });
const lineButton = (scope, number) => button(scope, `Comment on line ${number}`);

const CHANGED = numbered(100).replace("line 30\n", "line thirty\n").replace("line 80\n", "  line 80\n");

async function start(page, bridge) {
  const { thread } = await startReview(bridge, { "a.txt": numbered(100) });
  write(thread.cwd, { "a.txt": CHANGED, "b.txt": "new\n" });
  await pair(page, bridge, `/threads/${thread.id}`);
  await page.getByRole("tab", { name: "Changes" }).click();
  await expect(lineButton(file(page, "b.txt"), 1)).toBeAttached();
  return { thread, diff: file(page, "a.txt") };
}

test("a diff marks words, hides whitespace, grows its context and follows the keys", async ({
  page,
  bridge,
}) => {
  const { diff } = await start(page, bridge);
  await expect(diff.locator("mark")).toHaveText(["30", "thirty", "  "]);
  const press = async (key, target) => {
    await page.keyboard.press(key);
    await expect(target).toBeFocused();
  };
  const header = (path) => page.locator(`[data-file="${path}"]`);
  await press("j", header("a.txt"));
  await press("j", button(diff, "Comment on removed line 30"));
  await press("j", button(diff, "Comment on removed line 80"));
  await press("j", header("b.txt"));
  await press("k", button(diff, "Comment on removed line 80"));
  await press("n", header("b.txt"));
  await press("p", header("a.txt"));

  await button(diff, "Show 20 more lines above").first().click();
  await expect(lineButton(diff, 7).locator("..")).toContainText("line 7");
  await button(diff, "6 unchanged lines").click();
  await button(diff, "43 unchanged lines").click();
  await button(diff, "17 unchanged lines").click();
  await expect(diff.locator("[data-line]")).toHaveCount(102);
  await expect(diff).not.toContainText("unchanged");

  await button(page, "Ignore whitespace").click();
  await expect(button(diff, "Comment on removed line 80")).toBeHidden();
  // The context that was asked for is drawn anew after the hunks.
  await expect(lineButton(diff, 1)).toBeAttached();
  await lineButton(diff, 31).press("e");
  await expect(panel(page).locator(".cm-activeLine")).toHaveText("line 31");
});

test("a comment on a range stays beside its lines, and is marked when they change", async ({
  page,
  bridge,
}) => {
  const { thread, diff } = await start(page, bridge);
  await lineButton(diff, 29).click();
  await page.keyboard.type("Use digits");
  await lineButton(diff, 31).click({ modifiers: ["Shift"] });
  await button(diff, "Save comment").click();
  await button(page, "Send 1 comment…").click();
  await button(page.getByRole("dialog"), "Send").click();
  await expect(items(page, "user").last()).toContainText(
    "a.txt:29-31\n> line 29\n> line thirty\n> line 31\nUse digits",
  );
  await bridge.settled(thread);
  const comment = diff.getByRole("complementary", { name: "Your comment" });
  await expect(comment).toContainText("Sent, on lines 29 to 31");
  await expect(button(page, "Send 1 comment…")).toBeHidden();

  write(thread.cwd, { "a.txt": `first\nsecond\n${CHANGED}` });
  await expect(comment).toContainText("Sent, on lines 31 to 33");
  write(thread.cwd, { "a.txt": `first\nsecond\n${CHANGED.replace("thirty", "3 0")}` });
  await expect(comment).toContainText("lines that have changed since");
  await expect(comment.locator("xpath=preceding-sibling::div[1]")).toContainText("line 31");

  await pick(page, "Show", "Since I last looked");
  await expect(panel(page)).toContainText("of 1 file");
  await expect(button(diff, "Comment on removed line 30").locator("..")).toContainText("line thirty");
  await diff.getByText("first").click({ clickCount: 3 });
  await expectAccessible(page, "A reviewed diff");
  await button(page, "Add to message").click();
  await expect(composer(page)).toHaveValue("a.txt:1\n```diff\n+first\n```\n");
  await button(page, "Mark as seen").click();
  await expect(panel(page)).toContainText("Nothing has changed since you last looked");

  await pick(page, "Show", "All changes");
  bridge.git(thread.cwd, "mv", "a.txt", "moved.txt");
  await expect(page.getByRole("region", { name: "moved.txt", exact: true })).toContainText("Use digits");
  bridge.git(thread.cwd, "reset", "--hard");
  const stray = page.getByRole("region", { name: "Comments on moved.txt" });
  await expectAccessible(page, "A comment whose file is gone");
  await button(stray, "Resolve comment").click();
  await expect(stray).toBeHidden();
});

test("a terminal's selection goes to the composer", async ({ page, bridge }) => {
  const { thread } = await startReview(bridge);
  await pair(page, bridge, `/threads/${thread.id}`);
  await button(page, "Toggle terminal").click();
  await expect(page.locator("[data-terminal] textarea")).toBeFocused();
  await page.keyboard.type("clear; echo fail$((1+1))\n");
  await page
    .locator(".xterm-rows")
    .getByText("fail2")
    .click({ clickCount: 3, force: true, position: { x: 4, y: 4 } });
  await button(page, "Add to message").click();
  await expect(composer(page)).toHaveValue(/^From the terminal ".+":\n```\nfail2\n```\n$/);
});
