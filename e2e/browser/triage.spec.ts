import { gate } from "../support/agent.ts";
import { expectAccessible } from "../support/axe.ts";
import { TEST_AGENT } from "../support/bridge.ts";
import { approval, button, chooseFromMenu, confirm } from "../support/page.ts";
import { expect, pair, pick, test } from "../support/playwright.ts";
import { configureGit } from "../support/review.ts";
import { row, rows, sidebar, threads } from "../support/sidebar.ts";

test("thirty threads show their agent, their lines and their true state", async ({
  page,
  scratch: bridge,
}) => {
  test.slow();
  bridge.writeConfig({ providers: { test: TEST_AGENT, other: { ...TEST_AGENT, label: "Other agent" } } });
  await bridge.start();
  configureGit(bridge);
  const [api, site] = [await bridge.addProject("api"), await bridge.addProject("storefront")];
  for (let number = 1; number <= 23; number++)
    await bridge.newThread(site, undefined, { title: `Translate page ${number}` });
  const start = async (title, prompt, provider = "test") => {
    const thread = await bridge.newThread(api, prompt, { title, provider });
    return prompt.startsWith("wait") ? thread : bridge.settled(thread);
  };
  const landed = await start("Drop the old flags", "shell echo none > flags");
  await bridge.json("thread", "commit", landed.id, "--message", "Drop");
  await bridge.json("thread", "merge", landed.id);
  await start("Upgrade the parser", "crash", "other");
  await start("Explain the cache", "say It is warm.", "other");
  await start("Rate limits for the public search endpoint", "shell seq 120 > limits; : > README.md");
  await start("Migrate sessions", "run npm run migrate", "other");
  await start("Speed up the import", gate(bridge).prompt);
  const pinned = await start("Fix the retry loop", "work");
  await bridge.json("thread", "pin", pinned.id);
  await pair(page, bridge, `/threads/${pinned.id}`);

  await expect(row(page, "Speed up")).toContainText(/Working <?\dm · Test agent/);
  await expect(row(page, "Migrate")).toContainText("Needs approval · Other agent");
  await expect(row(page, "Rate limits")).toContainText(/Has changes · Test agent.*\+120.*1/);
  await expect(row(page, "Upgrade")).toContainText("Failed");
  await expect(row(page, "Drop the old")).toContainText("Landed");
  await expect(row(page, "Explain").getByRole("img", { name: "Unread" })).toBeVisible();
  await expect(row(page, "Fix the retry").getByRole("img", { name: "Unread" })).toBeHidden();
  await expectAccessible(page, "Thirty threads");

  await row(page, "Rate limits").getByRole("link").click();
  await expect(row(page, "Rate limits").getByRole("img", { name: "Unread" })).toBeHidden();
  await expect(row(page, "Rate limits")).toContainText("Has changes");

  await button(page, "Filter the threads").click();
  await page.getByPlaceholder("Filter…").fill("other ca");
  await expect(rows(page)).toHaveText([/Explain the cache/]);
  await page.getByPlaceholder("Filter…").fill("");
  await pick(page, "State", "Has changes");
  await expect(rows(page)).toHaveText([/Fix the retry/, /Rate limits/]);
  await expectAccessible(page, "Filtered");
  await page.setViewportSize({ width: 390, height: 780 });
  await page.getByRole("button", { name: /sidebar/i }).click();
  await button(page, "Clear the filter").click();
  await expectAccessible(page, "Thirty threads on a phone");
});

test("threads are pinned, snoozed, marked unread and archived together", async ({ page, bridge }) => {
  const [, pear] = await threads(bridge, "Apple", "Pear", "Plum", "Quince");
  await pair(page, bridge);
  await chooseFromMenu(page, "Actions for Apple", "Pin");
  await expect(rows(page)).toHaveText([/Apple/, /Quince/, /Plum/, /Pear/]);
  await chooseFromMenu(page, "Actions for Plum", "Mark as unread");
  await expect(row(page, "Plum").getByRole("img", { name: "Unread" })).toBeVisible();

  await chooseFromMenu(page, "Actions for Pear", "Snooze");
  await expectAccessible(page, "Snooze");
  await button(page, "Snooze").click();
  await expect(button(page, "1 snoozed")).toBeVisible();
  await expect(row(page, "Pear")).toBeHidden();
  await bridge.turn(pear, "say ripe");
  await expect(row(page, "Pear")).toBeVisible();

  await chooseFromMenu(page, "Actions for Quince", "Select");
  await row(page, "Pear")
    .getByRole("link")
    .click({ modifiers: ["Shift"] });
  await expect(sidebar(page)).toContainText("3 selected");
  await expectAccessible(page, "Selection");
  await button(sidebar(page), "Archive").click();
  await expect(rows(page)).toHaveText([/Apple/]);
  await button(page, "Undo").click();
  await expect(rows(page)).toHaveCount(4);
});

test("no row moves under the pointer, and a request is answered without opening its thread", async ({
  page,
  bridge,
}) => {
  const [apple] = await threads(bridge, "Apple", "Pear");
  await pair(page, bridge, "/settings");
  await row(page, "Pear").hover();
  const before = await row(page, "Pear").boundingBox();
  await bridge.send(apple, "run make pie");
  await expect(row(page, "Apple")).toContainText("Needs approval");
  expect(await row(page, "Pear").boundingBox()).toEqual(before);

  await page.getByRole("main").hover();
  await button(page, "Answer Apple").click();
  await expect(approval(page)).toContainText("make pie");
  await expectAccessible(page, "Answer");
  await confirm(page, "Allow");
  await expect(page).toHaveURL(/settings/);
  await expect.poll(async () => (await bridge.items(apple)).at(-1).text).toBe("Done.");
});
