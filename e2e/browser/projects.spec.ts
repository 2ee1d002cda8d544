import { existsSync } from "node:fs";
import { button, chooseFromMenu, items } from "../support/page.ts";
import { composer, expect, pair, pick, region, send, test } from "../support/playwright.ts";

const folderField = (page) => page.getByRole("combobox", { name: "Folder" });

test("a newcomer goes from the printed link to a first thread", async ({ page, bridge }) => {
  const path = bridge.makeRepository("code/shop");
  await page.goto(bridge.pairingUrl);
  await expect(page.getByText(/Found .*Test agent/)).toBeVisible();
  expect(page.url()).not.toContain("pair=");
  await button(page, "Add a project").click();
  await page.getByRole("option", { name: "code" }).click();
  await page.getByRole("option", { name: "shop git" }).click();
  await expect(folderField(page)).toHaveValue(/code\/shop\/$/);
  await button(page, "Add this folder").click();
  await expect(composer(page)).toBeFocused();
  await send(page, "say hello");
  await expect(items(page, "agent")).toHaveText(["hello"]);
  await expect(region(page, "sidebar").getByRole("link", { name: "say hello" })).toBeVisible();
  expect(bridge.git(path, "branch", "--list", "trestle/*")).toContain("trestle/say-hello");
});

test("the folder picker works by keyboard, and explains a wrong path", async ({ page, bridge }) => {
  bridge.writeFolder("plain notes");
  await pair(page, bridge);
  await button(page, "Add a project").click();
  await folderField(page).press("End");
  await page.keyboard.type(bridge.userHome);
  await expect(folderField(page)).toHaveValue(bridge.userHome);
  await folderField(page).fill("~/absent/");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("There is no folder");
  await folderField(page).fill("~/pla");
  await expect(page.getByRole("option")).toHaveText(["plain notes"]);
  await page.keyboard.press("Enter");
  await expect(folderField(page)).toHaveValue(/plain notes\/$/);
  await page.keyboard.press("Enter");
  await expect(page.getByText("This folder is not a git repository")).toBeVisible();
});

test("a new thread takes its base branch, access and place from the pickers", async ({ page, bridge }) => {
  const { path } = await bridge.addProject();
  bridge.git(path, "branch", "release");
  await pair(page, bridge);
  await pick(page, "Base branch", "release");
  await pick(page, "Access", "Full access");
  await send(page, "settings");
  await expect(items(page, "agent")).toHaveText(["yolo swift low"]);
  await button(page, "New thread").click();
  await pick(page, "Runs in", "In the checkout");
  await send(page, "settings");
  await expect(items(page, "agent")).toHaveText(["default swift low"]);
  expect(await bridge.api.threads.list.query()).toMatchObject([
    { baseBranch: "release", worktree: true },
    { cwd: path, worktree: false },
  ]);
});

test("a project is renamed, hidden, shown and removed", async ({ page, bridge }) => {
  const thread = await bridge.newThread(await bridge.addProject());
  await pair(page, bridge);
  const row = button(region(page, "sidebar"), "Shop");
  await chooseFromMenu(page, "Actions for app", "Rename");
  await page.getByLabel("Name", { exact: true }).fill("Shop");
  await page.keyboard.press("Enter");
  await chooseFromMenu(page, "Actions for Shop", "Hide");
  await expect(row).toBeHidden();
  await page.goto(`${bridge.url}/settings/projects`);
  await chooseFromMenu(page, "Actions for Shop", "Show in sidebar");
  await expect(row).toBeVisible();
  await page.goto(bridge.url);
  await chooseFromMenu(page, "Actions for Shop", "Remove");
  await expect(page.getByRole("dialog")).toContainText("1 open thread");
  await button(page, "Remove").click();
  await expect(page.getByText("Welcome to Trestle")).toBeVisible();
  expect(existsSync(thread.cwd)).toBe(true);
});
