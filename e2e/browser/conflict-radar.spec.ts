import { button, items } from "../support/page.ts";
import { expect, pair, send, test } from "../support/playwright.ts";
import { pluginRow } from "../support/plugins.ts";
import { frameOf, tab } from "../support/web-halves.ts";

test("two agents edit one line, and both threads are warned before either commits", async ({
  page,
  bridge,
}) => {
  const project = await bridge.addProject("app", { "greeting.txt": "Hello\n" });
  const french = await bridge.newThread(project, undefined, { title: "French" });
  const german = await bridge.newThread(project, undefined, { title: "<b>German</b>" });
  await pair(page, bridge, "/settings/plugins");
  const row = pluginRow(page, "Conflict radar");
  await expect(row).toContainText("Show notices in threads");
  await expect(row).toContainText("Starts when needed");
  for (const state of ["Off", "Running"]) {
    await row.getByRole("switch").click();
    await expect(row).toContainText(state);
  }

  await bridge.turn(german, "shell echo Hallo > greeting.txt");
  await page.goto(`${bridge.url}/threads/${french.id}`);
  await tab(page, "Conflicts").click();
  const panel = frameOf(page, "Conflict radar");
  await expect(panel.getByText("No conflicts")).toBeVisible();
  await send(page, "shell echo Bonjour > greeting.txt");

  await expect(items(page, "notice")).toContainText("conflict with “<b>German</b>” in greeting.txt");
  const conflicts = panel.getByRole("list", { name: "Conflicts" });
  await expect(conflicts).toContainText("greeting.txt");
  await expect(panel.getByRole("list", { name: "Merge order" }).getByRole("listitem")).toHaveText([
    /This thread.*Clean/,
    /German.*Needs resolving.*greeting\.txt/,
  ]);

  await button(conflicts, "<b>German</b>").click();
  await expect(page).toHaveURL(new RegExp(german.id));
  await expect(items(page, "notice")).toContainText("conflict with “French” in greeting.txt");
  for (const { cwd } of [french, german])
    expect(bridge.git(cwd, "status", "--porcelain")).toBe(" M greeting.txt");

  bridge.git(french.cwd, "checkout", "greeting.txt");
  await button(panel, "Check now").click();
  await expect(panel.getByText("No conflicts")).toBeVisible();
  await expect(items(page, "notice").last()).toContainText("conflicts are gone");
});

test("a guest sees the radar's report, and is not offered a new check", async ({ page, bridge }) => {
  const thread = await bridge.newThread(await bridge.addProject());
  await bridge.api.plugins.enable.mutate({ id: "conflict-radar" });
  await pair(page, bridge, `/threads/${thread.id}`, { role: "guest" });
  await tab(page, "Conflicts").click();
  const panel = frameOf(page, "Conflict radar");
  await expect(panel.getByText("Checked at")).toBeVisible();
  await expect(button(panel, "Check now")).toBeHidden();
});
