import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "../support/axe.ts";
import { TEST_AGENT } from "../support/bridge.ts";
import { button, chooseFromMenu, confirm, items } from "../support/page.ts";
import { composer, expect, openThread, pair, pick, region, send, test } from "../support/playwright.ts";
import { configureGit } from "../support/review.ts";

const dialog = (page) => page.getByRole("dialog");
const has = (thread, ...names) => names.filter((name) => existsSync(join(thread.cwd, name)));
const asked = (page) => items(page, "user").getByRole("paragraph");

async function turns(page, bridge, thread, ...texts) {
  for (const text of texts) await bridge.turn(thread, text);
  await expect(page.locator("[data-turn]")).toHaveCount(texts.length);
}

async function fromPalette(page, title) {
  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type(title);
  await page.getByRole("option", { name: title }).first().click();
}

test("an earlier message is edited and run again, and that is taken back", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge);
  await turns(page, bridge, thread, "shell touch one", "shell touch two", "shell touch three");
  await button(items(page, "user").nth(1), "Edit and run again").click();
  await page.getByLabel("Edited message").fill("shell touch other");
  await expectAccessible(page, "Edit and run again");
  await button(page, "Rewind and run").click();
  await expect(asked(page)).toHaveText(["shell touch one", "shell touch other"]);
  await expect(page.locator("[data-turn]")).toHaveCount(2);
  expect(has(thread, "one", "two", "three", "other")).toEqual(["one", "other"]);
  await expectAccessible(page, "Rewound");

  await button(page, "Take that back…").click();
  await button(page, "Take it back").click();
  await expect(asked(page)).toHaveText(["shell touch one", "shell touch two", "shell touch three"]);
  expect(has(thread, "one", "two", "three", "other")).toEqual(["one", "two", "three"]);
});

test("a fork has the conversation and the files of its turn, and another agent goes on with it", async ({
  page,
  scratch: bridge,
}) => {
  bridge.writeConfig({ providers: { test: TEST_AGENT, other: { ...TEST_AGENT, label: "Other agent" } } });
  await bridge.start();
  const thread = await openThread(page, bridge);
  await turns(page, bridge, thread, "shell touch one", "shell touch two");
  await chooseFromMenu(page, "Actions for turn 1", "Fork from here");
  await expectAccessible(page, "Fork");
  await button(page, "Fork").click();
  await expect(page).not.toHaveURL(new RegExp(thread.id));
  await expect(asked(page)).toHaveText(["shell touch one"]);
  const fork = await bridge.api.threads.get.query({ threadId: page.url().split("/").at(-1) });
  expect(has(fork, "one", "two")).toEqual(["one"]);
  expect(has(thread, "one", "two")).toEqual(["one", "two"]);

  await chooseFromMenu(page, "Thread actions", "Go on with another agent");
  await pick(page, "Agent", "Other agent");
  await button(page, "Go on").click();
  await expect(region(page, "sidebar").locator("[aria-current=page]")).toContainText("Other agent");
  await send(page, "blocks");
  await expect(items(page, "agent").last()).toContainText("shell touch one");
  await expect(items(page, "agent").last()).not.toContainText("shell touch two");
});

test("the agent hears of an undo with the next message", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge);
  await turns(page, bridge, thread, "shell touch plum.txt");
  await button(page.locator("[data-turn]"), "Undo turn 1").click();
  await button(dialog(page), "Undo").click();
  await expect(page.locator("[data-turn]")).toContainText("undone");
  await send(page, "blocks");
  await expect(items(page, "agent").last()).toContainText(/und(o|id).*plum\.txt/);
});

test("Up recalls earlier prompts, and a saved one comes under a slash", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge);
  await turns(page, bridge, thread, "say first", "say second");
  for (const [key, text] of [
    ["ArrowUp", "say second"],
    ["ArrowUp", "say first"],
    ["ArrowDown", "say second"],
    ["ArrowDown", ""],
  ]) {
    await composer(page).press(key);
    await expect(composer(page)).toHaveValue(text);
  }
  await composer(page).fill("mine");
  await composer(page).press("ArrowUp");
  await expect(composer(page)).toHaveValue("mine");

  await button(items(page, "user").first(), "Save as a prompt").click();
  await page.getByLabel("Name", { exact: true }).fill("opening");
  await confirm(page, "Save");
  await composer(page).fill("/ope");
  await page.getByRole("option", { name: "/opening" }).click();
  await expect(composer(page)).toHaveValue(/^say first ?$/);

  await fromPalette(page, "Saved prompts");
  await expect(dialog(page)).toContainText("say first");
  await expectAccessible(page, "Saved prompts");
  await button(page, "Delete /opening").click();
  await expect(dialog(page)).toContainText("None yet.");
});

test("a thread is exported as Markdown and as JSON", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge, undefined, { title: "Plums" });
  await turns(page, bridge, thread, "say They are ripe.");
  const exported = async (format) => {
    await chooseFromMenu(page, "Thread actions", "Export thread");
    await page.getByRole("radio", { name: format }).check();
    const [file] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
    return [file.suggestedFilename(), readFileSync(await file.path(), "utf8")];
  };
  expect(await exported("Markdown")).toEqual([
    "Plums.md",
    expect.stringMatching(/^# Plums.*\nThey are ripe\./s),
  ]);
  const [name, text] = await exported("JSON");
  expect([name, JSON.parse(text).thread.title]).toEqual(["Plums.json", "Plums"]);
});

test("the branch follows the agent's title, and the agent drafts a commit message apart from the conversation", async ({
  page,
  bridge,
}) => {
  configureGit(bridge);
  const thread = await bridge.newThread(await bridge.addProject(), "showcase");
  await pair(page, bridge, `/threads/${thread.id}`);
  await expect(page.getByRole("heading", { name: "Named by the agent" })).toBeVisible();
  await expect(region(page, "thread-details")).toContainText("named-by-the-agent");
  await bridge.api.threads.rename.mutate({ threadId: thread.id, title: "Ripe plums" });
  await expect(region(page, "thread-details")).toContainText("trestle/ripe-plums");

  await send(page, "shell echo ripe > plum.txt");
  await button(region(page, "right-panel"), "Commit…").click();
  const field = page.getByLabel("Commit message");
  await field.fill("Mine");
  await button(page, "Draft with Test agent").click();
  await expect(field).toHaveValue(/commit message/i);
  await expectAccessible(page, "Drafted");
  await button(page, "Back to my text").click();
  await expect(field).toHaveValue("Mine");
  await expect(page.locator("[data-turn]")).toHaveCount(2);
});
