import { approval, button, items } from "../support/page.ts";
import { composer, expect, pair, region, test } from "../support/playwright.ts";
import { configureGit, numbered, read } from "../support/review.ts";
import { agentArea, ready } from "../support/terminal-page.ts";

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Fails if the control is more than `most` presses away. */
async function tabTo(control, most) {
  await expect(control).toBeVisible();
  const isFocused = () => control.evaluate((element) => element === document.activeElement);
  for (let presses = 0; presses < most && !(await isFocused()); presses++) await press(control.page(), "Tab");
  await expect(control).toBeFocused();
}

async function runCommand(page, title, key = "ControlOrMeta+k") {
  await press(page, key);
  await expect(region(page, "command-palette").getByRole("combobox")).toBeFocused();
  await page.keyboard.type(title);
  await expect(page.getByRole("option", { selected: true })).toContainText(title);
  await press(page, "Enter");
}

test("a newcomer goes from an empty home to merged work by keyboard alone", async ({ page, bridge }) => {
  configureGit(bridge);
  const checkout = bridge.makeRepository();
  await pair(page, bridge);
  await tabTo(button(page, "Add a project"), 15);
  await press(page, "Enter");
  await expect(page.getByRole("combobox", { name: "Folder" })).toBeFocused();
  await page.keyboard.type("app\n");
  await expect(composer(page)).toBeFocused();
  await page.keyboard.type("edit README.md\n");
  await expect(approval(page)).toBeVisible();
  await expect(page.locator("[aria-live=polite]", { hasText: "Needs approval" })).toBeAttached();
  await press(page, "ControlOrMeta+Shift+Enter");
  await expect(items(page, "agent")).toHaveText(["Done."]);
  await page.keyboard.type("shell seq 100 > many.txt\n");
  await expect(items(page, "agent")).toHaveCount(2);

  await press(page, "ControlOrMeta+Shift+d");
  await expect(page.getByRole("tab", { name: "Changes" })).toBeFocused();
  const line = (number) =>
    button(page.getByRole("region", { name: "many.txt" }), `Comment on line ${number}`);
  await tabTo(line(1), 20);
  await press(page, "ArrowDown", "ArrowDown", "Enter");
  await page.keyboard.type("Why three?");
  await press(page, "ControlOrMeta+Enter");
  await expect(line(3)).toBeFocused();
  await tabTo(button(page, "Send 1 comment…"), 5);
  await runCommand(page, "Send review comments");
  await expect(page.getByLabel("Summary")).toBeFocused();
  await press(page, "ControlOrMeta+Enter");
  await expect(items(page, "agent").last()).toContainText("Why three?");

  await runCommand(page, "Commit changes");
  await expect(page.getByLabel("Commit message")).toBeFocused();
  await press(page, "ControlOrMeta+Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  await runCommand(page, "Merge into the base");
  await expect(button(page, "Merge")).toBeFocused();
  await press(page, "Enter");
  await expect.poll(() => read(checkout, "README.md")).toBe("Hello\nedited\n");
});

test("arrows walk the file tree, and an opened file takes the keys", async ({ page, bridge }) => {
  const project = await bridge.addProject("app", { "src/long.txt": numbered(300), "top.txt": "" });
  await pair(page, bridge, `/threads/${(await bridge.newThread(project)).id}`);
  await expect(composer(page)).toBeFocused();
  await runCommand(page, "Show files");
  await tabTo(button(page, "src"), 6);
  await press(page, "ArrowRight");
  await expect(button(page, "long.txt")).toBeVisible();
  await press(page, "ArrowDown", "Enter");
  await expect(page.getByText("line 1", { exact: true })).toBeVisible();
  await expect(page.locator(".cm-content")).toBeFocused();
  await press(page, "ControlOrMeta+End");
  await expect(page.getByText("line 300")).toBeInViewport();
  await button(page, "Hide panel").press("Enter");
  await expect(composer(page)).toBeFocused();
});

test("the palette leads out of a terminal, which keeps Tab and Ctrl+K", async ({ page, bridge }) => {
  const thread = await bridge.newThread(await bridge.addProject(), undefined, { provider: "shell" });
  await pair(page, bridge, `/threads/${thread.id}`);
  await ready(agentArea(page));
  await runCommand(page, "Go home", "ControlOrMeta+Shift+k");
  await expect(region(page, "home")).toBeVisible();
});
