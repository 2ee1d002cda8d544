import { expectAccessible } from "../support/axe.ts";
import { button } from "../support/page.ts";
import { composer, expect, pair, region, test } from "../support/playwright.ts";
import { numbered, startReview } from "../support/review.ts";

test("text is searched for in the files, and a match opens at its line", async ({ page, bridge }) => {
  const { thread } = await startReview(bridge, {
    "src/queue.ts": `${numbered(300)}  export const retry = () => Retry.again(); // <b>\n`,
    "src/queue.test.ts": "retry(3);\n",
    "README.md": "Retry when it fails.\n",
  });
  await pair(page, bridge, `/threads/${thread.id}`);
  await expect(composer(page)).toBeFocused();
  await page.keyboard.press("ControlOrMeta+Shift+F");
  const search = page.getByRole("search", { name: "Search in files" });
  const field = page.getByLabel("Text to search for");
  await page.keyboard.type("Retry");
  await expect(search.getByRole("status")).toHaveText("3 lines in 3 files");
  await expect(search.locator("mark")).toHaveText(["Retry", "retry", "retry"]);
  await expectAccessible(page, "Text search");
  await button(page, "Match case").click();
  await expect(search.getByRole("heading")).toHaveText(["README.md", "src/queue.ts"]);
  await page.getByLabel("Paths to search").fill("src, !*.test.ts");
  await expect(search.getByRole("heading")).toHaveText(["src/queue.ts"]);

  await search.getByTitle("src/queue.ts:301").click();
  await expect(region(page, "right-panel").getByText("line 300")).toBeInViewport();
  await page.keyboard.press("ControlOrMeta+Shift+F");
  await expect(field).toBeFocused();
  await button(page, "Regular expression").click();
  await field.fill("line (\\d");
  await expect(search.getByRole("alert")).toContainText("missing closing parenthesis");
  await field.fill("line \\d$");
  await expect(search.getByRole("status")).toHaveText("9 lines in 1 file");
  await field.press("Escape");
  await expect(button(region(page, "right-panel"), "README.md")).toBeVisible();
});

test("a search is cancelled while it waits for the bridge", async ({ page, bridge }) => {
  const { thread } = await startReview(bridge);
  await pair(page, bridge, `/threads/${thread.id}`);
  await page.getByRole("tab", { name: "Files" }).click();
  await button(page, "Search in files").click();
  const search = page.getByRole("search", { name: "Search in files" });
  await expect(search).toBeVisible();
  bridge.child.kill("SIGSTOP");
  try {
    await page.getByLabel("Text to search for").fill("Hello");
    await button(search, "Cancel").click();
    await expect(search.getByRole("status")).toHaveText("Stopped at 0 lines in 0 files");
  } finally {
    bridge.child.kill("SIGCONT");
  }
  await page.getByLabel("Text to search for").press("Enter");
  await expect(search.getByRole("status")).toHaveText("1 line in 1 file");
});
