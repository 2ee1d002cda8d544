import { expectAccessible, expectAccessibleAtBothSizes } from "../support/axe.ts";
import { FAILING, GH_FOLDER, pull, signIn } from "../support/github.ts";
import { approval, button, items, unfold } from "../support/page.ts";
import { composer, expect, pair, region, send, test } from "../support/playwright.ts";
import { addBareRemote, numbered, write } from "../support/review.ts";
import { drawer, enter, ready, screen } from "../support/terminal-page.ts";

const SOURCE = '// The most.\nexport function limit() {\n  return ["one", 1];\n}\n';

test.slow();

/** Checks the dialog, menu or list that has just been opened, and closes it. */
async function checkOverlay(page, view, role = "dialog") {
  await expect(page.getByRole(role)).toBeVisible();
  await expectAccessible(page, view);
  await page.keyboard.press("Escape");
  await expect(page.getByRole(role)).toBeHidden();
}

async function runCommand(page, title) {
  await button(region(page, "sidebar"), "Search Ctrl+K").click();
  await page.getByRole("combobox").fill(title);
  await page.getByRole("option", { name: title }).first().click();
  await expect(region(page, "command-palette")).toBeHidden();
}

test("signed out, the welcome, the home page and the palette", async ({ page, bridge }) => {
  await page.goto(bridge.url);
  await button(page, "Pair").click();
  await expect(page.getByRole("alert")).toBeVisible();
  await expectAccessible(page, "Signed out");
  await pair(page, bridge);
  await expect(button(page, "Add a project")).toBeVisible();
  await expectAccessible(page, "Welcome");
  await button(page, "Add a project").click();
  await checkOverlay(page, "Add a project");

  const project = await bridge.addProject();
  for (const prompt of ["run ls", "crash", "say Done"])
    await bridge.settled(await bridge.newThread(project, prompt));
  await composer(page).fill("@");
  await expect(page.getByRole("option", { name: "README.md" })).toBeVisible();
  await expectAccessible(page, "Home");
  await button(page, "Access: Ask first").click();
  await checkOverlay(page, "A picker");
  await page.keyboard.press("ControlOrMeta+k");
  await checkOverlay(page, "The palette");
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox").fill("zzzzqq");
  await checkOverlay(page, "The palette with no match");
  await bridge.stop();
  await expect(page.getByText("Offline. Reconnecting…")).toBeVisible();
  await expectAccessible(page, "Offline");
});

test("a thread's timeline, approval, terminal and details", async ({ page, bridge }) => {
  const thread = await bridge.newThread(await bridge.addProject("app", { "limit.js": SOURCE }), "rich");
  await bridge.settled(thread);
  await bridge.turn(thread, `say \`\`\`\n${"wide ".repeat(60)}\n\`\`\``);
  await pair(page, bridge, `/threads/${thread.id}`);
  await unfold(page);
  await button(page, "Read README.md").click();
  await expect(page.locator(".hljs-keyword")).toBeVisible();
  await expectAccessible(page, "The timeline");
  await send(page, "crash");
  await expect(button(page, "Restart the agent")).toBeVisible();
  await send(page, "edit limit.js");
  await expect(approval(page)).toBeVisible();
  await send(page, "say Next");
  await expect(button(page, "Edit queued message")).toBeVisible();
  await expectAccessible(page, "An approval");
  await button(page, "Toggle terminal").click();
  await ready(drawer(page));
  await enter(drawer(page), "seq 40");
  await expect(screen(drawer(page))).toContainText("39");
  await button(page, "Find in terminal").click();
  await expectAccessible(page, "The terminal");
  await button(page, "Thread actions").click();
  await checkOverlay(page, "A menu", "menu");
  for (const command of ["Share thread…", "Destroy thread…", "Run"]) {
    await runCommand(page, command);
    await checkOverlay(page, command);
  }
});

test("Changes and Files, wide and on a phone", async ({ page, bridge }) => {
  const project = await bridge.addProject("app", { "src/limit.js": SOURCE, "long.txt": numbered(200) });
  addBareRemote(bridge, project);
  const thread = await bridge.newThread(project, "shell touch $(seq -f 'z%g' 12)");
  await bridge.settled(thread);
  write(thread.cwd, { "src/limit.js": SOURCE.replaceAll(/most|one|limit/g, "two") });
  await pair(page, bridge, `/threads/${thread.id}`);
  await page.getByRole("tab", { name: "Changes" }).click();
  await button(page, "Widen the panel").click();
  await button(page, "File tree").click();
  await button(page, "Comment on line 2").click();
  await page.keyboard.type("Why?");
  await expectAccessible(page, "Changes");
  await button(page, "Send 1 comment…").click();
  await checkOverlay(page, "Send comments");
  for (const command of ["Commit changes…", "Undo the last turn…", "Open a pull request…", "Open a file…"]) {
    await runCommand(page, command);
    await checkOverlay(page, command);
  }
  await page.getByRole("tab", { name: "Files" }).click();
  await button(page, "long.txt").click();
  await expect(page.getByText("line 20", { exact: true })).toBeVisible();
  await expectAccessible(page, "Files");

  await page.setViewportSize({ width: 390, height: 780 });
  await expect(items(page, "agent")).toBeVisible();
  await expectAccessible(page, "A thread at 390 px");
  await button(page, "Show sidebar").click();
  await expectAccessible(page, "The sidebar at 390 px");
});

test("tasks, pull requests and usage", async ({ page, scratch }) => {
  scratch.writeConfig({ extra_path_dirs: [GH_FOLDER] });
  const bridge = await scratch.start();
  const project = await bridge.addProject();
  addBareRemote(bridge, project);
  const thread = await bridge.newThread(project, "spend 1200 300 0.25");
  signIn(bridge, [FAILING, pull(9, { headRefName: thread.branch, isDraft: true })]);
  const add = (task) => bridge.api.tasks.create.mutate({ projectId: project.id, ...task });
  const { key } = await add({ title: "First", description: "In **bold**", priority: 5, tags: ["bug"] });
  await add({ title: "Part", parentKey: key, status: "in_review" });
  await add({ title: "Later", blockedBy: [key] });

  await pair(page, bridge, `/tasks/${key}`);
  await expect(page.getByText("In bold")).toBeVisible();
  await expectAccessible(page, "The board and a task");
  await button(page, "New task").click();
  await checkOverlay(page, "New task");
  await page.getByRole("button", { name: /^Start/ }).click();
  await checkOverlay(page, "Start a task");
  await page.getByRole("link", { name: "Pull requests" }).click();
  await page.getByText("1 of 3 checks failed").click();
  await expectAccessible(page, "Pull requests");
  await page.getByRole("link", { name: "Usage" }).click();
  await expect(page.getByText("Test agent").first()).toBeVisible();
  await expectAccessible(page, "Usage");
});

test("what a guest sees", async ({ page, bridge }) => {
  const project = await bridge.addProject("app", { "limit.js": SOURCE });
  const { key } = await bridge.api.tasks.create.mutate({ projectId: project.id, title: "First" });
  const thread = await bridge.settled(await bridge.newThread(project, "rich"));
  await bridge.turn(thread, "shell echo two >> limit.js");
  await bridge.api.threads.configure.mutate({ threadId: thread.id, mode: "approval-required" });
  await bridge.send(thread, "run ls");
  await pair(page, bridge, `/threads/${thread.id}`, { role: "guest" });
  await expect(approval(page)).toBeVisible();
  await page.getByRole("tab", { name: "Changes" }).click();
  await expect(region(page, "right-panel")).toContainText("two");
  await expectAccessibleAtBothSizes(page, "A guest's thread");
  await page.getByRole("tab", { name: "Files" }).click();
  await button(region(page, "right-panel"), "limit.js").click();
  await expect(page.getByText("// The most.")).toBeVisible();
  await expectAccessible(page, "A guest's Files");
  await page.goto(`${bridge.url}/tasks/${key}`);
  await expect(page.getByText("First").first()).toBeVisible();
  await expectAccessible(page, "A guest's board");
  await page.getByRole("link", { name: "Settings" }).click();
  await expect(region(page, "settings-nav")).toBeVisible();
  await expectAccessible(page, "A guest's Settings");
});

test("every section of Settings", async ({ page, bridge }) => {
  const thread = await bridge.newThread(await bridge.addProject());
  await bridge.api.threads.archive.mutate({ threadId: thread.id });
  await pair(page, bridge, "/settings/providers");
  const dialogs = {
    Providers: "Add agent",
    Keybindings: "Ctrl+K",
    Plugins: "Add plugin",
    Environments: "Add by link",
    Access: "Pair a device",
  };
  const sections = region(page, "settings-nav").getByRole("link");
  const settings = region(page, "settings");
  await expect(sections).toHaveCount(10);
  for (const name of await sections.allInnerTexts()) {
    await sections.filter({ hasText: name }).click();
    await expect(settings.getByRole("heading", { name, exact: true }).first()).toBeVisible();
    await expect(settings.getByRole("status")).toHaveCount(0);
    await expectAccessible(page, name);
    if (!dialogs[name]) continue;
    await settings.getByRole("button").filter({ hasText: dialogs[name] }).click();
    await checkOverlay(page, dialogs[name]);
  }
});
