import { once } from "node:events";
import { readdirSync } from "node:fs";
import { openDemo } from "../support/demo.ts";
import { button, chooseFromMenu } from "../support/page.ts";
import { expect, test } from "../support/playwright.ts";

test("the demo shows the queue, attempts and a second opinion, and leaves nothing behind", async ({
  page,
  scratch,
}) => {
  test.slow();
  await openDemo(page, scratch);
  await page
    .getByRole("main")
    .getByRole("link", { name: /^Round/ })
    .first()
    .click();
  await page.getByRole("tab", { name: "Changes" }).click();
  await chooseFromMenu(page, "More git actions", "second opinion");
  await button(page.getByRole("dialog"), "Review").click();
  await expect(page.getByRole("complementary", { name: "Finding" })).toContainText(
    "Second script, on line 4",
  );
  await page.getByRole("link", { name: "Compare" }).click();
  await expect(page.getByRole("region", { name: "Attempt 2" })).toContainText(/Check failed.*toFixed/);

  scratch.child.kill();
  await once(scratch.child, "exit");
  expect(readdirSync(scratch.folder).filter((name) => name.startsWith("trestle-demo-"))).toEqual([]);
});
