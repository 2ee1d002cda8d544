import { texts } from "../support/agent.ts";
import { confirm } from "../support/page.ts";
import { test as base, expect, pair, pick } from "../support/playwright.ts";
import { TITLE_AS_PROMPT, taskBoard } from "../support/tasks.ts";

const test = base.extend({ tasks: async ({ bridge }, use) => use(await taskBoard(bridge)) });

const column = (page, name) => page.getByRole("listbox", { name, exact: true });
const cards = (page, name) => column(page, name).getByRole("option");
const card = (page, key) => page.locator(`#task-${key}`);
const details = (page) => page.getByRole("complementary", { name: "Task details" });
const button = (scope, name) => scope.getByRole("button", { name, exact: true });

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function openBoard(page, { bridge, add }, titles) {
  for (const title of titles.toReversed()) await add(title);
  await pair(page, bridge, "/tasks");
  await expect(column(page, "To do")).toBeFocused();
}

test("a task goes from the palette to done by keyboard alone", async ({ page, bridge, tasks }) => {
  await pair(page, bridge);
  const run = async (command) => {
    await press(page, "ControlOrMeta+k");
    await page.getByRole("dialog").getByRole("combobox").fill(command);
    await expect(page.getByRole("dialog").getByRole("option").first()).toContainText(command);
    await press(page, "Enter");
  };
  await run("New task");
  await expect(page.getByRole("textbox", { name: "Title" })).toBeFocused();
  await page.keyboard.type("Fix <b>login</b>");
  await press(page, "Tab");
  await page.keyboard.type("It is slow");
  await press(page, "ControlOrMeta+Enter");
  await expect(column(page, "To do")).toBeFocused();
  await press(page, "5");
  await expect(card(page, "APP-1").getByRole("img", { name: "Highest priority" })).toBeVisible();

  await press(page, "s");
  await expect(page.getByRole("dialog")).toContainText("app-1/fix-b-login-b");
  await press(page, "Enter");
  await expect(page.getByText("You said: Implement task APP-1: Fix <b>login</b>")).toBeVisible();
  await expect.poll(() => tasks.status("APP-1")).toBe("in_review");

  await run("Archive thread");
  await expect(page.getByRole("checkbox", { name: "Move APP-1 to Done" })).toBeChecked();
  expect(await tasks.status("APP-1")).toBe("in_review");
  await press(page, "Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  await run("APP-1 Fix");
  await expect(cards(page, "Done")).toHaveText([/Fix <b>login<\/b>/]);
  await expect(details(page).getByRole("link", { name: "Open thread" })).toContainText("Archived");
});

test("keys move and order cards, open them and delete them", async ({ page, tasks }) => {
  await openBoard(page, tasks, ["Alpha", "Beta", "Gamma"]);
  await press(page, "Shift+ArrowDown", "Shift+ArrowDown", "ArrowUp", "Shift+ArrowRight", "Shift+ArrowRight");
  await expect(column(page, "In review")).toBeFocused();
  await expect.poll(() => tasks.status("APP-1")).toBe("in_review");
  await page.reload();
  await expect(cards(page, "To do")).toHaveText([/Beta/, /Alpha/]);
  await expect(cards(page, "In review")).toHaveText([/Gamma/]);

  await press(page, "End", "Enter");
  await expect(details(page)).toBeFocused();
  await expect(details(page).getByRole("textbox", { name: "Title" })).toHaveValue("Alpha");
  await press(page, "Escape");
  await expect(column(page, "To do")).toBeFocused();
  await press(page, "Delete");
  await expect(page.getByRole("dialog", { name: "Delete APP-3?" })).toBeVisible();
  await press(page, "Enter");
  await expect(cards(page, "To do")).toHaveText([/Beta/]);
  await expect(card(page, "APP-2")).toHaveAttribute("aria-selected", "true");
});

test("a card drops where it is dragged", async ({ page, tasks }) => {
  await openBoard(page, tasks, ["Alpha", "Beta", "Gamma"]);
  const aboveMiddle = { targetPosition: { x: 40, y: 8 } };
  await card(page, "APP-1").dragTo(card(page, "APP-2"), aboveMiddle);
  await expect(cards(page, "To do")).toHaveText([/Alpha/, /Gamma/, /Beta/]);
  for (const key of ["APP-2", "APP-3"]) await card(page, key).dragTo(column(page, "In progress"));
  await expect.poll(() => tasks.status("APP-3")).toBe("in_progress");
  await page.reload();
  await expect(cards(page, "In progress")).toHaveText([/Beta/, /Alpha/]);
});

test("filters narrow the board, follow changes, and survive a reload", async ({ page, bridge, tasks }) => {
  await tasks.add("Slow login", { tags: ["bug"], priority: 4 });
  await tasks.add("Login docs", { blockedBy: ["APP-1"] });
  await (await taskBoard(bridge, "web")).add("Landing page", { tags: ["bug"] });
  await openBoard(page, tasks, []);
  await press(page, "/");
  await page.keyboard.type("LOGIN");
  await expect(cards(page, "To do")).toHaveText([/docs.*Blocked by APP-1/, /Slow/]);
  for (const [filter, option, expected] of [
    ["Tag", "bug", [/Landing/, /Slow/]],
    ["Project", "web", [/Landing/]],
    ["Priority", /^High$/, [/Slow/]],
    ["Show", /^Blocked$/, [/docs/]],
  ]) {
    await button(page, "Clear").click();
    await page.getByRole("button", { name: `${filter} filter:` }).click();
    await page.getByRole("dialog").getByRole("option", { name: option }).click();
    await expect(cards(page, "To do")).toHaveText(expected);
  }
  await page.reload();
  await expect(cards(page, "To do")).toHaveText([/docs/]);
  await tasks.move("APP-1", "done");
  await expect(page.getByText("No task matches.")).toBeVisible();
});

test("the dialog that starts a task follows what the task waits for", async ({ page, tasks }) => {
  await openBoard(page, tasks, ["Other", "Alpha"]);
  await card(page, "APP-1").click();
  await button(details(page), "Start").click();
  await expect(page.getByRole("dialog")).toContainText("Implement task APP-1");
  await tasks.edit("APP-1", { blockedBy: ["APP-2"] });
  await expect(page.getByRole("dialog")).toContainText("still waits for APP-2");
  await tasks.move("APP-2", "done");
  await expect(page.getByRole("dialog")).not.toContainText("still waits");
});

test("details edit every field, and a parent completes with its subtask", async ({ page, bridge, tasks }) => {
  bridge.git(tasks.project.path, "branch", "release");
  await openBoard(page, tasks, ["Other", "Alpha"]);
  await card(page, "APP-1").click();
  const panel = details(page);
  const choose = async (picker, option) => {
    await panel.getByRole("button", { name: `${picker}:` }).click();
    await page.getByRole("dialog").getByRole("option", { name: option }).click();
  };
  await panel.getByRole("textbox", { name: "Title" }).fill("Renamed");
  await button(panel, "Add a description…").click();
  await page.keyboard.type("Be **bold** <img src=x>");
  await press(page, "Escape");
  await expect(panel.locator("strong")).toHaveText("bold");
  await expect(panel.locator("img")).toHaveCount(0);
  await panel.getByLabel("Add a tag").pressSequentially("ui,bug,old\n");
  await button(panel, "Remove tag old").click();
  await choose("Priority", "Medium");
  await choose("Base branch", "release");
  await choose("Blocked by", "APP-2");
  await expect
    .poll(() => tasks.get("APP-1"))
    .toMatchObject({
      title: "Renamed",
      tags: ["ui", "bug"],
      priority: 3,
      baseBranch: "release",
      blockedBy: ["APP-2"],
    });
  await button(panel, "Start").click();
  await expect(page.getByRole("dialog")).toContainText("still waits for APP-2");
  await press(page, "Escape");

  await panel.getByLabel("Add a subtask").pressSequentially("Child\n");
  await expect(card(page, "APP-1")).toContainText("0/1");
  await panel.getByRole("link", { name: "Child" }).click();
  await expect(panel.getByRole("heading", { name: "APP-3" })).toBeVisible();
  await choose("Status", "Done");
  await expect(cards(page, "Done")).toHaveText([/Renamed1\/1/, /Child/]);
  await choose("Parent", "APP-2");
  await expect(card(page, "APP-3")).toContainText("in APP-2");
});

test("completing a task asks before it stops an agent, and can be undone", async ({
  page,
  bridge,
  tasks,
}) => {
  bridge.writeConfig(TITLE_AS_PROMPT);
  await openBoard(page, tasks, ["wait"]);
  const thread = await tasks.start("APP-1");
  await expect(cards(page, "In progress")).toHaveText([/Working/]);
  // It also counts as working while its prompt is queued, and a thread restored with a queue waits for the user.
  await expect.poll(() => texts(bridge, thread, "agent")).toEqual(["Waiting."]);
  await card(page, "APP-1").dragTo(column(page, "Done"));
  await button(page, "Stop and complete").click();
  await expect.poll(() => tasks.threadStatus(thread)).toBe("archived");
  await button(page, "Undo").click();
  await expect(cards(page, "In progress")).toHaveText([/Idle/]);
});

/** APP-1 holds APP-2, which holds APP-3. The first and the last have a thread, and wait in review. */
async function threeLevels({ bridge, add, start, status }) {
  await add("Epic");
  await add("Story", { parentKey: "APP-1" });
  await add("Step", { parentKey: "APP-2" });
  const threads = [await bridge.settled(await start("APP-1")), await bridge.settled(await start("APP-3"))];
  await expect.poll(() => status("APP-3")).toBe("in_review");
  return threads;
}

const statuses = (tasks) => Promise.all(["APP-1", "APP-2", "APP-3"].map(tasks.status));

test("Undo returns a last subtask with every parent, to their places and with their threads", async ({
  page,
  tasks,
}) => {
  const threads = await threeLevels(tasks);
  const threadStatuses = () => Promise.all(threads.map(tasks.threadStatus));
  await openBoard(page, tasks, ["Above"]);
  await card(page, "APP-3").dragTo(column(page, "Done"));
  await expect.poll(threadStatuses).toEqual(["archived", "archived"]);
  await button(page, "Undo").click();
  await expect(cards(page, "To do")).toHaveText([/Above/, /Story/]);
  await expect(cards(page, "In review")).toHaveText([/Step/, /Epic/]);
  expect(await threadStatuses()).toEqual(["active", "active"]);

  await card(page, "APP-3").dragTo(column(page, "Done"));
  await expect(page.getByText("APP-3, APP-2, and APP-1 are done")).toBeVisible();
  await tasks.move("APP-1", "todo");
  await button(page, "Undo").click();
  await expect(page.getByText("APP-1 has changed since, so nothing was undone.")).toBeVisible();
  expect(await statuses(tasks)).toEqual(["todo", "done", "done"]);
  expect(await threadStatuses()).toEqual(["archived", "archived"]);
});

test("undoing an archive that completed a last subtask returns its parents", async ({
  page,
  bridge,
  tasks,
}) => {
  const threads = await threeLevels(tasks);
  await pair(page, bridge, `/threads/${threads[1].id}`);
  await button(page, "Thread actions").click();
  await page.getByRole("menuitem", { name: "Archive" }).click();
  await page.getByRole("checkbox", { name: "Move APP-3 to Done" }).check();
  await button(page.getByRole("dialog"), "Archive").click();
  await expect.poll(() => statuses(tasks)).toEqual(["done", "done", "done"]);
  await button(page, "Undo").click();
  await expect.poll(() => statuses(tasks)).toEqual(["in_review", "todo", "in_review"]);
  expect(await Promise.all(threads.map(tasks.threadStatus))).toEqual(["active", "active"]);
});

test("archive can leave the task, and destroy can complete it", async ({ page, bridge, tasks }) => {
  const thread = await bridge.settled(await tasks.start((await tasks.add("Alpha")).key));
  await pair(page, bridge, `/threads/${thread.id}`);
  for (const [action, complete, status] of [
    ["Archive", false, "in_review"],
    ["Destroy", true, "done"],
  ]) {
    await button(page, "Thread actions").click();
    await page.getByRole("menuitem", { name: action }).click();
    await page.getByRole("checkbox", { name: "Move APP-1 to Done" }).setChecked(complete);
    await confirm(page, action);
    expect(await tasks.status("APP-1")).toBe(status);
  }
  await page.getByRole("link", { name: "APP-1", exact: true }).click();
  await expect(button(details(page), "Start again")).toBeVisible();
});

test("offline, a move goes back and typed text is kept", async ({ page, bridge, tasks }) => {
  await openBoard(page, tasks, ["Alpha"]);
  await card(page, "APP-1").click();
  await button(page, "Add a description…").click();
  await bridge.stop();
  await expect(page.getByText("Offline", { exact: true })).toBeVisible();
  await page.keyboard.type("Kept");
  await card(page, "APP-1").dragTo(column(page, "In progress"));
  await expect(page.getByText("Could not move APP-1")).toBeVisible();
  await expect(cards(page, "To do")).toHaveCount(1);
  await bridge.start();
  await expect(page.getByText("Connected", { exact: true })).toBeVisible();
  await page.getByRole("textbox", { name: "Description" }).press("ControlOrMeta+Enter");
  await expect.poll(() => tasks.get("APP-1")).toMatchObject({ description: "Kept" });
});

test("a guest of one thread sees its task, and no way to change it", async ({ page, bridge, tasks }) => {
  await tasks.add("Secret");
  const thread = await bridge.settled(await tasks.start((await tasks.add("Shared", { tags: ["ui"] })).key));
  await pair(page, bridge, "/", { role: "guest", threadId: thread.id });
  await page.goto(`${bridge.url}/tasks`);
  await expect(page.getByRole("option")).toHaveText([/Shared/]);
  await expect(card(page, "APP-2")).toHaveAttribute("draggable", "false");
  await card(page, "APP-2").click();
  await press(page, "Shift+ArrowLeft", "Delete", "c");
  await expect(details(page).getByRole("textbox")).not.toBeEditable();
  await expect(details(page).getByRole("button")).toHaveCount(2);
  await expect(cards(page, "In review")).toHaveCount(1);
  await expect(button(page, "New task").or(page.getByRole("dialog"))).toHaveCount(0);
});

test("at 390 px a task is added, opened and moved", async ({ page, bridge, tasks }) => {
  await page.setViewportSize({ width: 390, height: 760 });
  await pair(page, bridge, "/tasks");
  await button(page, "Add a task").click();
  await page.getByRole("textbox", { name: "Title" }).fill("W".repeat(200));
  await button(page, "Add task").click();
  await card(page, "APP-1").click();
  await expect(details(page)).toHaveJSProperty("offsetWidth", 390);
  await pick(page, "Status", "In review");
  await button(page, "Close details").click();
  await button(page, "In review: 1").click();
  await expect(card(page, "APP-1")).toBeInViewport({ ratio: 1 });
  await expect(column(page, "To do")).toBeHidden();
  expect(await tasks.status("APP-1")).toBe("in_review");
});

test("the board loads on demand, and draws few of 5,000 cards", async ({ page, bridge, tasks }) => {
  await Promise.all(Array.from({ length: 5000 }, (_, index) => tasks.add(`Task ${index + 1}`)));
  const scripts = [];
  page.on("request", (request) => scripts.push(request.url()));
  await pair(page, bridge);
  expect(scripts.join()).not.toContain("tasks-page");
  await page.getByRole("link", { name: "Tasks" }).click();
  await expect(column(page, "To do")).toBeFocused();
  expect(scripts.join()).toContain("tasks-page");
  await press(page, "End");
  await expect(card(page, "APP-1")).toBeInViewport();
  expect(await page.getByRole("option").count()).toBeLessThan(60);
  await page.goto(`${bridge.url}/tasks/APP-2500`);
  await expect(card(page, "APP-2500")).toBeInViewport();
});
