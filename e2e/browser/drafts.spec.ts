import { gate } from "../support/agent.ts";
import { stored } from "../support/environments.ts";
import { button, chooseFromMenu, items, secondTab } from "../support/page.ts";
import { composer, expect, openThread, pair, region, send, test } from "../support/playwright.ts";
import { pluginRow, runPlugin } from "../support/plugins.ts";
import { taskBoard } from "../support/tasks.ts";
import { frameOf, tab as panelTab } from "../support/web-halves.ts";

const field = (scope, name) => scope.getByLabel(name, { exact: true });

async function runCommand(page, title) {
  await expect(page.getByRole("main")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("dialog").getByRole("combobox").fill(title);
  await page.getByRole("dialog").getByRole("option", { name: title }).first().click();
}

async function clickOutside(page) {
  await page.mouse.click(2, 798);
}

const command = (title) => (page) => runCommand(page, title);
const click = (name) => (page) => button(page, name).first().click();

const DIALOGS = [
  ["a thread's name", "thread", (page) => chooseFromMenu(page, "Thread actions", "Rename"), "Name"],
  ["a commit", "thread", command("Commit changes"), "Commit message"],
  ["a pull request", "thread", command("Open a pull request"), "Description"],
  ["a review's summary", "thread", command("Send review comments"), "Summary"],
  ["a recipe", "thread", click("Run"), "Setup command"],
  ["a new task", "/tasks", click("New task"), "Description"],
  ["a new project", "/", click("Add project"), "Folder"],
  ["a new agent", "/settings/providers", click("Add agent"), "Command"],
  ["a new plugin", "/settings/plugins", click("Add plugin"), /a git URL/],
  ["an agent's token", "/settings/access", click("Connect an agent"), "Name"],
];

for (const [what, path, open, label] of DIALOGS) {
  test(`the text of ${what} outlasts Esc, a click outside and a reload, but not Cancel`, async ({
    page,
    bridge,
  }) => {
    const thread = await bridge.newThread(await bridge.addProject());
    await pair(page, bridge, path === "thread" ? `/threads/${thread.id}` : path);
    const typed = field(page.getByRole("dialog"), label);
    await open(page);
    await typed.fill("Half a thought");
    for (const leave of [
      () => page.keyboard.press("Escape"),
      () => clickOutside(page),
      () => page.reload(),
    ]) {
      await leave();
      await expect(typed).toBeHidden();
      await open(page);
      await expect(typed).toHaveValue("Half a thought");
    }
    await button(page.getByRole("dialog"), "Cancel").click();
    await open(page);
    await expect(typed).not.toHaveValue("Half a thought");
  });
}

test("a task's text is there after a reload and in another tab, until it is saved", async ({
  page,
  bridge,
}) => {
  const tasks = await taskBoard(bridge);
  await tasks.add("Login");
  await pair(page, bridge, "/tasks/APP-1");
  await field(page, "Add a subtask").fill("Profile it");
  await button(page, "Add a description…").click();
  await page.keyboard.type("It is slow");
  await page.reload();
  await expect(field(page, "Add a subtask")).toHaveValue("Profile it");
  const tab = await secondTab(page);
  await expect(tab.getByRole("textbox", { name: "Description" })).toHaveValue("It is slow");
  await button(tab, "Save description").click();
  await expect(page.getByRole("textbox", { name: "Description" })).toBeHidden();
  expect(await tasks.get("APP-1")).toMatchObject({ description: "It is slow" });
  await expect.poll(() => stored(page)).not.toContain("It is slow");
});

test("an edit does not replace a change from elsewhere until it is told to", async ({ page, bridge }) => {
  const tasks = await taskBoard(bridge);
  await tasks.add("Login", { description: "Old" });
  await pair(page, bridge, "/tasks/APP-1");
  await button(page, "Edit description").click();
  const description = page.getByRole("textbox", { name: "Description" });
  await description.fill("Mine");
  await tasks.edit("APP-1", { description: "An agent's findings" });
  await expect(page.getByText("An agent's findings")).toBeVisible();
  await description.press("Escape");
  await page.reload();
  await expect(description).toHaveValue("Mine");
  await expect(page.getByText("An agent's findings")).toBeVisible();
  await button(page, "Save description").click();
  await expect.poll(() => tasks.get("APP-1")).toMatchObject({ description: "Mine" });
});

test("a plugin's setting outlasts a reload, and a secret is never stored", async ({ page, bridge }) => {
  const properties = { city: { type: "string" }, token: { type: "string", format: "t3-secret" } };
  const settingsSchema = { type: "object", properties, required: ["city"] };
  const plugin = await runPlugin(bridge, "form", {
    settingsSchema,
    server: 'method("settings", () => api.settings.get());',
  });
  await pair(page, bridge, "/settings/plugins");
  const open = () => button(pluginRow(page, "form"), "Settings").click();
  await open();
  await field(page, "token").fill("hunter2");
  await page.getByRole("link", { name: "Environments" }).click();
  await button(page, "Add by link").click();
  await field(page, "Pairing link").fill("http://127.0.0.1:1/#pair=opensesame");
  await page.keyboard.press("Escape");
  await button(page, "Add by link").click();
  await expect(field(page, "Pairing link")).toHaveValue(/opensesame/);
  await page.keyboard.press("Escape");
  await page.goBack();
  await open();
  await expect(field(page, "token")).toHaveValue("hunter2");

  await field(page, "city").fill("Oslo");
  await expect.poll(() => stored(page)).toContain("Oslo");
  expect(await stored(page)).not.toMatch(/hunter2|opensesame/);
  await page.reload();
  await open();
  await expect(field(page, "city")).toHaveValue("Oslo");
  await button(page, "Save city").click();
  await expect.poll(() => plugin.call("settings")).toEqual({ city: "Oslo" });
});

test("an edit of a queued message outlasts Esc and a reload, and the message's going out", async ({
  page,
  bridge,
}) => {
  const { prompt, open } = gate(bridge);
  const thread = await openThread(page, bridge, prompt);
  await send(page, "say old");
  const editor = page.getByRole("textbox", { name: "Queued message" });
  await button(page, "Edit queued message").click();
  await editor.fill("say new");
  await editor.press("Escape");
  await page.reload();
  await button(page, "Edit queued message").click();
  await expect(editor).toHaveValue("say new");
  await button(page, "New thread").click();
  open();
  await bridge.settled(thread);
  await page.goBack();
  await expect(composer(page)).toHaveValue("say new");
});

test("a schedule's form and an unfinished note outlast a reload, and show in another tab", async ({
  page,
  bridge,
}) => {
  for (const id of ["scheduler", "notes"]) await bridge.api.plugins.enable.mutate({ id });
  await openThread(page, bridge);
  const note = (tab) => frameOf(tab, "Notes").getByRole("textbox");
  const form = (tab) => tab.frameLocator('iframe[title="Schedules"]');
  const openForm = async (tab) => {
    await button(tab.frameLocator('[title="Schedules button"]'), "Schedules").click();
    // Until a new frame has been drawn, the browser sends a click to the page behind it.
    await button(form(tab), "New schedule").press("Enter");
  };
  await panelTab(page, "Notes").click();
  await note(page).fill("Milk");
  await openForm(page);
  await form(page).getByLabel("Repeat").selectOption("Every week");
  await form(page).getByLabel("Prompt").fill("Sweep");
  await form(page).getByLabel("Prompt").press("Escape");
  await expect.poll(() => stored(page)).toContain("Sweep");
  await page.reload();
  await expect(note(page)).toHaveValue("Milk");

  const tab = await secondTab(page);
  await note(tab).fill("Eggs");
  await expect(note(page)).toHaveValue("Eggs");
  for (const each of [page, tab]) await openForm(each);
  await expect(form(page).getByLabel("Prompt")).toHaveValue("Sweep");
  await expect(form(page).getByRole("status")).toContainText(/Next run: Mon/);
  await form(tab).getByLabel("Name").fill("Tidy");
  await expect(form(page).getByLabel("Name")).toHaveValue("Tidy");
  await button(form(page), "Save").press("Enter");
  await expect(form(tab).getByLabel("Prompt")).toHaveValue("");
});

test("the draft of a removed project's thread waits 30 days for it to return", async ({ page, bridge }) => {
  await page.clock.install();
  const thread = await openThread(page, bridge);
  await composer(page).fill("For the gone one");
  const staying = await bridge.newThread(await bridge.addProject("other"));
  await page.goto(`${bridge.url}/threads/${staying.id}`);
  await composer(page).fill("For the other");
  await bridge.api.projects.remove.mutate({ projectId: thread.projectId });
  const reloadAfter = async (days) => {
    await page.clock.setSystemTime(Date.now() + days * 86_400_000);
    await page.reload();
    await expect(composer(page)).toHaveValue("For the other");
  };
  await reloadAfter(29);
  expect(await stored(page)).toContain("For the gone one");
  await reloadAfter(31);
  await expect.poll(() => stored(page)).not.toContain("For the gone one");
  expect(await stored(page)).toContain("For the other");
});

test("the drafts, outbox and review notes that 0.1.0 stored still open", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge, "shell echo Changed > README.md");
  await bridge.settled(thread);
  const { environmentId: id } = await bridge.api.environment.status.query();
  const [{ version }] = (await bridge.api.review.diff.query({ threadId: thread.id })).files;
  await page.evaluate(
    async ([id, threadId, version]) => {
      const file = { id: crypto.randomUUID(), file: new File(["Some notes"], "notes.txt") };
      const unsent = { id: crypto.randomUUID(), threadId, text: "say late", files: [file], at: 1 };
      const comment = { id: "c", path: "README.md", removed: false, line: 1, quote: "Changed", text: "Why?" };
      const records = [
        [["drafts", threadId, "text"], "Half a thought"],
        [["drafts", threadId, "pastes"], ["A long paste"]],
        [["drafts", threadId, "files"], [file]],
        [["drafts", "new", "text"], "Another idea"],
        [["outbox", unsent.id], unsent],
        [["review", threadId], { viewed: { "all README.md": version }, commitMessage: "Reword it" }],
        [["review", threadId, "comments", "c"], comment],
      ];
      const opening = indexedDB.open("trestle");
      await new Promise((resolve) => opening.addEventListener("success", resolve));
      const transaction = opening.result.transaction("values", "readwrite");
      for (const [key, value] of records) transaction.objectStore("values").put(value, [id, ...key]);
      await new Promise((resolve) => transaction.addEventListener("complete", resolve));
    },
    [id, thread.id, version],
  );
  await page.reload();
  await expect(items(page, "user").last()).toContainText("notes.txt");
  await expect(items(page, "agent").last()).toContainText("late");
  await expect(composer(page)).toHaveValue("Half a thought");
  for (const name of ["Pasted text", "notes.txt"]) await expect(button(page, `Remove ${name}`)).toBeVisible();
  await panelTab(page, "Changes").click();
  await expect(field(page, "Viewed")).toBeChecked();
  await field(page, "Viewed").uncheck();
  await expect(region(page, "right-panel")).toContainText("Why?");
  await runCommand(page, "Commit changes");
  await expect(field(page, "Commit message")).toHaveValue("Reword it");
  await page.keyboard.press("Escape");
  await button(page, "New thread").click();
  await expect(composer(page)).toHaveValue("Another idea");

  await composer(page).fill("A newer idea");
  await page.reload();
  await expect(composer(page)).toHaveValue("A newer idea");
});
