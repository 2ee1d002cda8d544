import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { button, chooseFromMenu, confirm, items } from "../support/page.ts";
import { composer, expect, openThread, pair, region, test } from "../support/playwright.ts";

test("a thread is renamed, archived and restored", async ({ page, bridge }) => {
  const { cwd } = await openThread(page, bridge);
  writeFileSync(join(cwd, "new.txt"), "");
  await chooseFromMenu(page, "Thread actions", "Rename");
  await page.getByLabel("Name", { exact: true }).fill("<b>Docs</b>");
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle("<b>Docs</b> · Trestle");
  const row = region(page, "sidebar").getByRole("link", { name: "<b>Docs</b>" });
  await chooseFromMenu(page, "Thread actions", "Archive");
  await expect(page.getByText("Its worktree is kept, with 1 untracked file.")).toBeVisible();
  await expect(row).toBeHidden();
  await expect(composer(page)).toBeHidden();
  await button(page, "Restore").click();
  await expect(row).toBeVisible();
  await expect(composer(page)).toBeVisible();
});

test("destroy lists what is saved and what is lost, and the archive brings it back", async ({
  page,
  bridge,
}) => {
  const { cwd } = await openThread(page, bridge);
  bridge.git(cwd, "commit", "--allow-empty", "--message", "Unpushed");
  for (const name of ["README.md", ".gitignore", "build.log"]) writeFileSync(join(cwd, name), "*.log\n");
  await chooseFromMenu(page, "Thread actions", "Destroy");
  await expect(page.getByRole("dialog").getByRole("region")).toHaveText([
    /Commits.*Saved.*Unpushed/,
    /Edited files.*Saved.*README.md/,
    /Untracked files.*Saved.*\.gitignore/,
    /Ignored files.*Saved.*build.log/,
  ]);
  await confirm(page, "Destroy");
  expect(existsSync(cwd)).toBe(false);
  await page.goto(`${bridge.url}/settings/archive`);
  await button(page, "Restore").click();
  await expect(page.getByText("Nothing is archived")).toBeVisible();
  expect(readFileSync(join(cwd, "README.md"), "utf8")).toBe("*.log\n");
});

test("the details keep each value on one line, and copy it whole", async ({ page, context, bridge }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const thread = await openThread(page, bridge, undefined, {
    title: "A long title that makes a long branch",
  });
  const details = region(page, "thread-details");
  const heightOf = async (text) => (await details.getByText(text, { exact: true }).boundingBox()).height;
  for (const value of [thread.branch, thread.cwd, thread.id])
    expect(await heightOf(value)).toBe(await heightOf("main"));
  await button(details, "Copy folder").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(thread.cwd);
});

test("the branch shown follows a switch, from the next turn on", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge);
  await expect(page.getByText(thread.branch, { exact: true })).toHaveCount(2);
  bridge.git(thread.cwd, "switch", "--quiet", "--create", "second-thoughts");
  await bridge.turn(thread, "say Switched");
  await expect(page.getByText("second-thoughts", { exact: true })).toHaveCount(2);
});

test("the home page sorts threads by what they need, and a visit marks one read", async ({
  page,
  bridge,
}) => {
  const project = await bridge.addProject();
  for (const prompt of ["run ls", "say done", "wait"]) await bridge.newThread(project, prompt);
  await pair(page, bridge);
  const group = (name) => region(page, "home").getByRole("region", { name }).getByRole("link");
  await expect(group("Needs you")).toContainText(["run ls"]);
  await expect(group("Working")).toHaveText([/wait/]);
  await group("Ready to review").click();
  await expect(items(page, "agent")).toHaveText(["done"]);
  await page.goBack();
  await expect(group("Recent")).toContainText(["say done"]);
});

test("the palette finds threads and runs commands", async ({ page, bridge }) => {
  await bridge.newThread(await bridge.addProject(), undefined, { title: "Repair the café" });
  await pair(page, bridge);
  const palette = region(page, "command-palette");
  const run = async (query, first) => {
    await page.keyboard.press("ControlOrMeta+k");
    await palette.getByRole("combobox").fill(query);
    await expect(palette.getByRole("option").first()).toContainText(first);
    await page.keyboard.press("Enter");
    await expect(palette).toBeHidden();
  };
  await expect(region(page, "sidebar")).toContainText("Repair the café");
  await run("cafe", "Repair the café");
  await expect(page).toHaveTitle(/Repair the café/);
  await run("dark", "Switch to dark");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await run("rename", "Rename thread");
  await expect(page.getByLabel("Name", { exact: true })).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(composer(page)).toBeFocused();
});
