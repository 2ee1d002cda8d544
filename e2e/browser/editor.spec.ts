import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "../support/axe.ts";
import { button, chooseFromMenu, confirm, secondTab } from "../support/page.ts";
import { composer, expect, pair, region, test } from "../support/playwright.ts";
import { numbered, read, startReview, write } from "../support/review.ts";

const panel = (page) => region(page, "right-panel");
const editor = (page, path) => page.getByRole("textbox", { name: `Text of ${path}`, exact: true });
const tabs = (page) => page.getByRole("tablist", { name: "Open files" }).getByRole("tab");

async function open(page, name) {
  await page.keyboard.press("ControlOrMeta+p");
  await page.getByRole("combobox", { name: "File name" }).fill(name);
  await page.keyboard.press("Enter");
  await expect(editor(page, name.replace(/:\d+$/, ""))).toBeFocused();
}

async function start(page, bridge, files, terms) {
  const { thread } = await startReview(bridge, files);
  await pair(page, bridge, `/threads/${thread.id}`, terms);
  await expect(page.getByRole("tab", { name: "Files" })).toBeVisible();
  return thread;
}

test("a file is edited in tabs, keeps its form, and an unsaved edit outlasts a reload", async ({
  page,
  bridge,
}) => {
  const { cwd } = await start(page, bridge, {
    "app.ts": "\uFEFFconst café = 1;\r\nlet b = café;",
    "long.txt": numbered(900),
  });
  await open(page, "app.ts");
  await expect(editor(page, "app.ts").locator("span", { hasText: "const" })).toHaveCSS(
    "color",
    "rgb(138, 58, 185)",
  );
  await page.keyboard.type("// note\n");
  await page.keyboard.press("ControlOrMeta+f");
  await page.keyboard.type("café");
  await page.getByRole("textbox", { name: "Replace" }).pressSequentially("thé");
  await button(page, "Replace all").click();
  await expectAccessible(page, "The editor");

  await open(page, "long.txt");
  await page.keyboard.press("Control+g");
  await page.keyboard.type("700\n");
  await expect(editor(page, "long.txt").getByText("line 700")).toBeInViewport();
  await page.keyboard.press("Shift+ArrowDown");
  await page.keyboard.press("Shift+ArrowDown");
  await page.keyboard.press("ControlOrMeta+l");
  await expect(composer(page)).toHaveValue("long.txt:700-701\n```txt\nline 700\nline 701\n```\n");

  await tabs(page).first().click();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(editor(page, "app.ts")).toContainText("café");
  await page.keyboard.press("Control+y");
  const other = await secondTab(page);
  await expect(editor(other, "app.ts")).toContainText("// noteconst thé");
  await page.reload();
  await expect(tabs(page)).toHaveText(["app.ts", "long.txt"]);
  await button(page, "Save").click();
  await expect(button(other, "Save")).toBeHidden();
  expect(read(cwd, "app.ts")).toBe("\uFEFF// note\r\nconst thé = 1;\r\nlet b = thé;");

  write(cwd, { "app.ts": "changed elsewhere\n" });
  await expect(editor(page, "app.ts")).toHaveText("changed elsewhere");
  await expect(button(page, "Save")).toBeHidden();
});

test("an edit that clashes is marked, and one of a deleted file can be saved anew", async ({
  page,
  bridge,
}) => {
  const { cwd } = await start(page, bridge, { "a.txt": numbered(3) });
  await open(page, "a.txt:2");
  await page.keyboard.type("my ");
  write(cwd, { "a.txt": numbered(3).replace("line 2", "their line") });
  await button(page, "Keep both").click();
  await expect(panel(page).getByRole("status")).toContainText("the same lines in 1 place");
  await expect(editor(page, "a.txt")).toContainText("my line 2=======their line");
  expect(read(cwd, "a.txt")).not.toContain("my");

  await page.keyboard.press("ControlOrMeta+s");
  await page.keyboard.type("B");
  await page.keyboard.press("ControlOrMeta+s");
  await expect.poll(() => read(cwd, "a.txt")).toContain("B<<<<<<<");

  await editor(page, "a.txt").fill("settled\n");
  rmSync(join(cwd, "a.txt"));
  await button(page, "Save it anew").click();
  await expect(button(page, "Save it anew")).toBeHidden();
  await expect.poll(() => existsSync(join(cwd, "a.txt")) && read(cwd, "a.txt")).toBe("settled\n");
});

test("files are made, renamed with their edit, and deleted with an undo", async ({ page, bridge }) => {
  const { cwd } = await start(page, bridge, {
    "docs/guide.md": "# Guide\n\nOne\nparagraph, with [a link](../src/new.ts).\n\n<img src=x>\n",
  });
  await page.setViewportSize({ width: 1700, height: 800 });
  await page.getByRole("tab", { name: "Files" }).click();
  await button(page, "Widen the panel").click();
  await chooseFromMenu(page, "Folder actions", "New file");
  await page.getByLabel("Path").fill("docs/guide.md");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("exists already");
  await page.getByLabel("Path").fill("src/old.ts");
  await page.keyboard.press("Enter");
  await expect(editor(page, "src/old.ts")).toBeFocused();
  await page.keyboard.type("export {};");
  await chooseFromMenu(page, "Actions for src/old.ts", "Rename");
  await expect(page.getByLabel("Path")).toBeFocused();
  await page.keyboard.type("new\n");
  await expect(tabs(page)).toHaveText(["new.ts"]);
  await button(page, "Save").click();
  await expect.poll(() => read(cwd, "src/new.ts")).toBe("export {};");

  await open(page, "docs/guide.md");
  await button(page, "Rendered view").click();
  await expect(panel(page).getByRole("heading", { name: "Guide" })).toBeVisible();
  await expect(panel(page).locator(".prose :is(img, br)")).toHaveCount(0);
  await expectAccessible(page, "Rendered Markdown");
  await button(page, "a link").click();
  await expect(editor(page, "src/new.ts")).toHaveText("export {};");

  await chooseFromMenu(page, "Actions for src", "Delete");
  await button(page, "Delete").click();
  await expect(tabs(page)).toHaveText(["guide.md"]);
  await button(page, "Undo").click();
  await expect(button(panel(page), "new.ts")).toBeVisible();

  await page.getByRole("tab", { name: "Changes" }).click();
  await page.getByRole("tab", { name: "Files" }).click();
  await expect(button(panel(page), "new.ts")).toBeVisible();
  await open(page, "docs/guide.md:3");

  await page.setViewportSize({ width: 390, height: 800 });
  await button(page, "Show panel").click();
  await editor(page, "docs/guide.md").fill("unsaved");
  await expectAccessible(page, "The editor on a phone");
  await tabs(page).press("Delete");
  await confirm(page, "Discard");
  await expect(tabs(page)).toHaveCount(0);
  expect(read(cwd, "docs/guide.md")).toContain("# Guide");
});

test("a file that is not UTF-8 is read-only and says why", async ({ page, bridge }) => {
  await start(page, bridge, { "latin.txt": Buffer.from("caf\xe9", "latin1") });
  await open(page, "latin.txt");
  await page.keyboard.type("x");
  await expect(panel(page)).toContainText("not UTF-8, so it is read-only");
  await expect(editor(page, "latin.txt")).toHaveText("caf\uFFFD");
});

test("a guest reads and finds, and changes nothing", async ({ page, bridge }) => {
  await start(page, bridge, { "a.txt": "text" }, { role: "guest" });
  await open(page, "a.txt");
  await page.keyboard.type("x");
  await expect(editor(page, "a.txt")).toHaveText("text");
  await button(page, "File actions").click();
  await expect(page.getByRole("menuitem")).toHaveText(["Find", "Go to a line…"]);
});
