import { join } from "node:path";
import { isRunning } from "../support/bridge.ts";
import { button, chooseFromMenu } from "../support/page.ts";
import { composer, expect, openThread, pair, test } from "../support/playwright.ts";
import { drawer, enter, keyboard, panel, pasteInto, ready, rows, screen } from "../support/terminal-page.ts";
import { COUNTER, counts, fileText, keeperPid, terminalFor, terminalsOf } from "../support/terminals.ts";

async function openDrawer(page, bridge) {
  const thread = await openThread(page, bridge);
  await button(page, "Toggle terminal").click();
  await ready(drawer(page));
  return { thread, shell: await terminalFor(bridge, thread, "shell") };
}

test("tabs open, rename, move and close, and the drawer follows the keyboard", async ({ page, bridge }) => {
  const { thread } = await openDrawer(page, bridge);
  await enter(drawer(page), "echo first-$((1+1))");
  await button(drawer(page), "New terminal").click();
  await expect(drawer(page).getByRole("tab")).toHaveCount(2);
  await ready(drawer(page));
  await enter(drawer(page), "echo second-$((2+2))");
  await chooseFromMenu(page, "Terminal actions", "Rename…");
  await page.getByLabel("Name", { exact: true }).fill("<b>Logs</b>");
  await button(page, "Rename").click();
  await chooseFromMenu(page, "Terminal actions", "Move to the panel");
  await expect(panel(page).getByRole("tab", { name: "<b>Logs</b>" })).toBeVisible();
  await expect(screen(panel(page))).toContainText("second-4");
  await expect(screen(drawer(page))).toContainText("first-2");

  await page.keyboard.press("Control+`");
  await expect(drawer(page)).toBeHidden();
  await expect(composer(page)).toBeFocused();
  await page.keyboard.press("Control+`");
  await ready(drawer(page));
  await enter(drawer(page), "exit");
  await expect(drawer(page)).toBeHidden();
  await chooseFromMenu(page, "Terminal actions", "Close");
  await expect(panel(page)).toContainText("No terminal here");
  expect(await terminalsOf(bridge, thread)).toEqual([]);
});

test("a reload gives the same screen and modes, and a question is answered once", async ({
  page,
  bridge,
}) => {
  const { thread, shell } = await openDrawer(page, bridge);
  const typed = () => fileText(join(thread.cwd, "typed"));
  // Application cursor keys and bracketed paste, two questions, then every byte of input to a file.
  await enter(
    drawer(page),
    String.raw`stty raw -echo; printf '\033[?1h\033[?2004h\033[c\033[6n中文 é\r\n'; cat > typed`,
  );
  await expect(screen(drawer(page))).toContainText("中文 é");
  await expect.poll(typed).toMatch(/R$/);
  await page.keyboard.press("a");
  await expect.poll(typed).toMatch(/^.\[\?1;2c.\[\d+;\d+Ra$/);
  const [before, input] = [await rows(drawer(page)), typed()];

  await page.reload();
  await expect.poll(() => rows(drawer(page))).toEqual(before);
  await keyboard(drawer(page)).press("ArrowUp");
  await pasteInto(drawer(page), "pasted");
  await expect.poll(typed).toBe(`${input}\x1bOA\x1b[200~pasted\x1b[201~`);
  expect(isRunning(shell.pid)).toBe(true);
});

test("a megabyte of pasted lines arrives whole", async ({ page, bridge }) => {
  const { thread } = await openDrawer(page, bridge);
  const text = Array.from({ length: 80_000 }, (_, line) => `line ${line} é\n`).join("");
  expect(text.length).toBeGreaterThan(1_000_000);
  // The end is marked in a file, as the kernel's echo of the paste can land after the shell's next line.
  await enter(drawer(page), "cat > f; echo $? > saved");
  await pasteInto(drawer(page), text);
  await page.keyboard.press("Control+D");
  await expect.poll(() => fileText(join(thread.cwd, "saved"))).toBe("0\n");
  expect(fileText(join(thread.cwd, "f")) === text).toBe(true);
  await enter(drawer(page), "echo after-$((2*4))");
  await expect(screen(drawer(page))).toContainText("after-8");

  await pasteInto(drawer(page), "x".repeat(2_000_001));
  await expect(page.getByText("at most 2,000,000 characters")).toBeVisible();
});

test("Ctrl+C ends a flood, and the window catches up", async ({ page, bridge }) => {
  await openDrawer(page, bridge);
  await enter(drawer(page), "yes flood");
  await expect.poll(async () => (await rows(drawer(page))).at(0)).toBe("flood");
  await page.keyboard.press("Control+C");
  await enter(drawer(page), "echo calm-$((3*3))");
  await expect(screen(drawer(page))).toContainText("calm-9");
});

test("a narrow guest neither resizes a wide terminal nor types into it", async ({
  page,
  browser,
  bridge,
}) => {
  await page.setViewportSize({ width: 2300, height: 800 });
  const { thread, shell } = await openDrawer(page, bridge);
  const columns = async (mark) => {
    await shell.run(`echo ${mark} $(stty size)`);
    const printed = new RegExp(`${mark} \\d+ (\\d+)`);
    await expect.poll(shell.text).toMatch(printed);
    return Number(printed.exec(await shell.text())[1]);
  };
  const wide = await columns("before");
  expect(wide).toBeGreaterThanOrEqual(200);

  const guest = await browser.newPage({ viewport: { width: 340, height: 700 } });
  await pair(guest, bridge, `/threads/${thread.id}`, { role: "guest", threadId: thread.id });
  await button(guest, "Toggle terminal").click();
  await expect(screen(drawer(guest))).toContainText("before");
  await expect(button(guest, "New terminal")).toBeHidden();
  await enter(drawer(guest), "intruder");
  expect(await columns("after")).toBe(wide);
  await expect(screen(drawer(guest))).toContainText("after");
  expect(await shell.text()).not.toContain("intruder");
  await guest.close();
});

test("a counter goes on through another thread, a reload and a restart", async ({ page, bridge }) => {
  const { thread, shell } = await openDrawer(page, bridge);
  const other = await bridge.newThread({ id: thread.projectId }, undefined, { title: "Other" });
  const latest = async () => counts((await rows(drawer(page))).join("\n"), shell.pid).at(-1) ?? 0;
  const keepsCounting = async () => {
    const now = counts(await shell.text(), shell.pid).at(-1) ?? 0;
    await expect.poll(latest).toBeGreaterThan(now);
  };
  await enter(drawer(page), COUNTER);
  await keepsCounting();
  await page.locator(`a[href$="${other.id}"]`).click();
  await expect(drawer(page)).toBeHidden();
  await page.goBack();
  await keepsCounting();
  await page.reload();
  await keepsCounting();
  await bridge.stop();
  await bridge.start();
  await keepsCounting();
});

test("find, copy, links and colours", async ({ page, context, bridge }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await openThread(page, bridge);
  await page.addStyleTag({ content: `[data-t3-region="terminal"] { --terminal-background: oklch(0% 0 0) }` });
  await button(page, "Toggle terminal").click();
  await ready(drawer(page));
  await expect(drawer(page).locator(".xterm-scrollable-element")).toHaveCSS(
    "background-color",
    "rgb(0, 0, 0)",
  );

  await enter(drawer(page), `echo nee''dle; seq 200; echo nee''dle; echo ${bridge.url}/tasks`);
  await expect(screen(drawer(page))).toContainText("200needle");
  const link = await screen(drawer(page)).getByText(`${bridge.url}/tasks`).boundingBox();
  await page.mouse.move(link.x + 20, link.y + 5);
  await expect(drawer(page).getByTitle("click to open")).toBeVisible();
  const opened = context.waitForEvent("page");
  await page.keyboard.down("Control");
  await page.mouse.click(link.x + 20, link.y + 5);
  await page.keyboard.up("Control");
  await expect(await opened).toHaveURL(`${bridge.url}/tasks`);
  await (await opened).close();

  await page.keyboard.press("Control+Shift+F");
  await page.keyboard.type("needle");
  await expect(drawer(page).getByText("2 of 2")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(screen(drawer(page))).toContainText("needle12");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Control+Shift+C");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("needle");
});

test("an open terminal follows the appearance, and tells a program its colours", async ({ page, bridge }) => {
  const { thread } = await openDrawer(page, bridge);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(drawer(page).locator(".xterm-scrollable-element")).toHaveCSS(
    "background-color",
    "rgb(20, 21, 24)",
  );
  await expect(screen(drawer(page))).toHaveCSS("color", "rgb(227, 228, 232)");
  await enter(drawer(page), String.raw`stty raw -echo; printf '\033]11;?\a'; cat > answer`);
  await expect.poll(() => fileText(join(thread.cwd, "answer"))).toBe("\x1b]11;rgb:1414/1515/1818\x1b\\");
});

test("a tab whose keeper died says so, and restarts", async ({ page, bridge }) => {
  await openDrawer(page, bridge);
  process.kill(await keeperPid(bridge), "SIGKILL");
  await expect(drawer(page).getByRole("status")).toContainText("This terminal was lost");
  await button(drawer(page), "Restart").click();
  await expect(drawer(page).getByRole("status")).toBeHidden();
  await enter(drawer(page), "echo back-$((5+5))");
  await expect(screen(drawer(page))).toContainText("back-10");
});
