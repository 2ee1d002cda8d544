import { join } from "node:path";
import { improvise } from "../support/agent.ts";
import { expectAccessible, expectAccessibleOnPhone } from "../support/axe.ts";
import { becomes, checkedProject, MENDING, untilExists } from "../support/checks.ts";
import { approval, button, chooseFromMenu, items } from "../support/page.ts";
import { composer, expect, pair, pick, region, send, test } from "../support/playwright.ts";
import { runPlugin } from "../support/plugins.ts";
import { configureGit, read, startReview, write } from "../support/review.ts";
import { shareAgentState } from "../support/sandbox.ts";

const row = (page, title) => page.locator("[data-thread-row]", { hasText: title }).last();
const named = (page, name) => page.getByRole("region", { name, exact: true });
const dialog = (page) => page.getByRole("dialog");

async function openBeside(page, title) {
  await row(page, title).hover();
  await button(row(page, title), `Actions for ${title}`).click();
  await page.getByRole("menuitem", { name: "Open beside" }).click();
}

test("a check is allowed, fails, is fixed, and goes stale", async ({ page, scratch }) => {
  const bridge = await shareAgentState(scratch).start();
  const files = {
    "trestle.json": '{"check": "sh check.sh"}',
    "check.sh": "! grep -rn BROKEN src",
    "src/a": "a\n",
  };
  const { thread } = await startReview(bridge, files, { title: "Work" });
  const gate = join(bridge.folder, "gate");
  improvise(bridge, `${untilExists(gate)}; ${MENDING}`);
  await pair(page, bridge, `/threads/${thread.id}`);
  await send(page, "shell echo '<b>BROKEN</b>' > src/a; echo >> check.sh");
  const check = named(page, "Check");
  await expect(check).toContainText("Needs your consent");
  await button(check, "Check").click();
  await expect(dialog(page)).toContainText("what it names: check.sh");
  await expectAccessible(page, "Consent to a check");
  await button(dialog(page), "Allow and run").click();
  await expect(check).toContainText("src/a:1:<b>BROKEN</b>");
  for (const place of [row(page, "Work"), page.locator("[data-turn='1']")])
    await expect(place).toContainText("Check failed");
  await expectAccessible(page, "A failed check");

  await button(check, "Fix until it passes").click();
  await expect(dialog(page).getByRole("radio", { name: "Switch to Sandboxed" })).toBeChecked();
  await expectAccessible(page, "Before fixing rounds");
  await button(dialog(page), "Start").click();
  await expect(button(page, "Access: Sandboxed")).toBeVisible();
  await expect(row(page, "Work")).toContainText("Fixing 1/3");
  write(bridge.folder, { gate: "" });
  await expect(page.locator("[data-turn='2']")).toContainText("Check passed");
  await expect(items(page, "notice").last()).toContainText("passes after 1 round");
  write(thread.cwd, { "src/b": "" });
  await expect(row(page, "Work")).toContainText("Check is stale");
  await expect(page.locator("[data-turn='2']")).toContainText("Check passed");
});

test("attempts are started from home, compared, followed up and picked from", async ({ page, bridge }) => {
  const { project } = await checkedProject(bridge);
  await bridge.settled(await bridge.newThread(project, "say So that its models are known"));
  await pair(page, bridge);
  await button(page, "Add an attempt").click();
  await pick(page, "Agent of attempt 2", "Test agent");
  await page.getByRole("list", { name: "More attempts" }).getByRole("button", { name: "Model:" }).click();
  await page.getByRole("option", { name: "Deep" }).click();
  await composer(page).fill(
    "shell true\ngit branch --show-current | sed 's/.*-2$/BROKEN/; s/trestle.*/fine/' > src/new",
  );
  await expect(button(page, "Access: Sandboxed")).toBeVisible();
  await expectAccessible(page, "Attempts on the home page");
  await composer(page).press("Enter");
  const [first, second] = [named(page, "Attempt 1"), named(page, "Attempt 2")];
  await expect(first).toContainText(/Check passed.*Ran it\..*\+fine/);
  await expect(second).toContainText(/Test agent, Deep.*Check failed/);
  await pick(page, "Compare", "Against attempt 1");
  await expect(second).toContainText(/-fine.*\+BROKEN/);
  await page.getByLabel("Follow-up").fill("spend 10 20 0.25");
  await button(page, "Send to all").click();
  for (const column of [first, second]) await expect(column).toContainText("$0.25");
  await expectAccessible(page, "Attempts");
  await expectAccessibleOnPhone(page, "Attempts on a phone");

  await button(first, "Pick").click();
  await expect(page.getByText("Archived 1 other attempt")).toBeVisible();
  await page.getByRole("link", { name: "Compare" }).click();
  await expect(second).toContainText("Archived");
});

test("a second opinion's findings are kept or dropped, and those kept go to the agent", async ({
  page,
  bridge,
}) => {
  const { thread } = await startReview(bridge, { "a.txt": "one\n" });
  write(thread.cwd, { "a.txt": "one\ntwo\nthree\n" });
  const findings = [
    { path: "a.txt", line: 2, text: "Use <digits>" },
    { path: "gone.txt", line: 3, text: "Needless" },
  ];
  improvise(bridge, `echo '${JSON.stringify(findings)}'`);
  await pair(page, bridge, `/threads/${thread.id}`);
  await page.getByRole("tab", { name: "Changes" }).click();
  await chooseFromMenu(page, "More git actions", "second opinion");
  await button(dialog(page), "Review").click();
  await expect(named(page, "Second opinion")).toContainText("2 findings from Test agent");
  await expectAccessible(page, "A second opinion");
  const finding = (text) => page.getByRole("complementary", { name: "Finding" }).filter({ hasText: text });
  await button(finding("Use <digits>"), "Keep").click();
  await button(finding("Needless"), "Drop").click();
  await expect(named(page, "Second opinion")).toBeHidden();
  await button(page, "Send 1 comment…").click();
  await button(dialog(page), "Send").click();
  await expect(items(page, "user").last()).toContainText("a.txt:2\n> two\nUse <digits>");
});

test("the radar marks clashes unasked, and the queue lands in its order and waits for a look", async ({
  page,
  bridge,
}) => {
  const { project, worked } = await checkedProject(bridge, { radar: true });
  await pair(page, bridge, "/queue");
  await expect(region(page, "landing-queue")).toContainText("Nothing to land");
  await worked("Add one", "echo one >> src/list.txt");
  const clashing = await worked("Add two", "echo two >> src/list.txt");
  await worked("Apart", "touch src/apart");
  for (const title of ["Add one", "Add two"]) await expect(row(page, title)).toContainText("Clash");
  await expect(page.getByRole("list", { name: "Not queued" }).getByTitle("Check passed")).toHaveCount(3);
  await button(page, "Add 3 threads…").click();
  await expect(page.getByRole("list", { name: "Order" })).toContainText(/Apart.*Add one.*Add two/);
  await expectAccessible(page, "Adding to the queue");
  await button(dialog(page), "Add").click();
  await becomes(bridge, clashing, ({ landing }) => landing?.hold === "look");
  await expect(page.getByRole("list", { name: "Queue", exact: true })).toContainText(
    /Apart.*Landed.*Add one.*Landed.*Add two.*Needs you/,
  );
  await expect(page.getByText("Clash")).toHaveCount(0);
  await expectAccessible(page, "The landing queue");
  await expectAccessibleOnPhone(page, "The landing queue on a phone");

  await button(page, "Review").click();
  await expect(button(page, "Show: Since it was queued")).toBeVisible();
  await expect(region(page, "right-panel").locator("[data-file]")).toHaveText(/src\/list\.txt/);
  await expectAccessible(page, "A thread that waits for a look");
  await button(page, "Approve").click();
  await expect(named(page, "Landed")).toBeVisible();
  expect(read(project.path, "src/list.txt")).toBe("first\ntwo\none\n");
  // Git knows that it has landed a moment before the queue does.
  await expect(named(page, "Landing queue")).toBeHidden();
  await page.getByRole("link", { name: "Landing queue" }).click();
  await button(page, "Clear landed").click();
  await expect(page.getByRole("link", { name: "Landing queue" })).toBeHidden();
});

test("a folder of repositories is offered as one project, and each lands from one bar", async ({
  page,
  bridge,
}) => {
  configureGit(bridge);
  const paths = ["api", "docs", "old", "web"].map((name) => bridge.makeRepository(`shop/${name}`));
  await pair(page, bridge);
  await page
    .getByRole("main")
    .getByRole("button", { name: /Add.*project/ })
    .click();
  await page.getByLabel("Folder", { exact: true }).fill("~/shop");
  await page.getByRole("checkbox", { name: "old" }).uncheck();
  await expectAccessible(page, "A folder of repositories");
  await button(page, "Add 3 repositories as one").click();
  await send(page, "shell echo a > api/a; echo w > web/w");
  const [api, web] = [named(page, "Repository api"), named(page, "Repository web")];
  await expect(region(page, "right-panel")).toContainText("Work in 2 of 3 repositories");
  await button(api, "Commit…").click();
  await expect(dialog(page)).toContainText("1 of 1 file");
  await button(dialog(page), "Commit").click();
  await expect(api).toContainText("1 ahead");
  await expect(web).toContainText("1 uncommitted");
  await expectAccessible(page, "Several repositories");
  await button(page, "Commit all…").click();
  await button(dialog(page), "Commit").click();
  await button(page, "Merge all…").click();
  await button(dialog(page), "Merge").click();
  await expect(named(page, "Landed")).toBeVisible();
  await expect(region(page, "right-panel")).toContainText("Landed in 2 of 3 repositories");
  expect(paths.map((path) => bridge.git(path, "rev-list", "--count", "main"))).toEqual(["2", "1", "1", "2"]);
});

test("of two threads side by side, keys act on the one that has the focus", async ({ page, bridge }) => {
  const project = await bridge.addProject();
  const [left, right] = [
    await bridge.newThread(project, "run left", { title: "Left" }),
    await bridge.newThread(project, "run right", { title: "Right" }),
  ];
  await bridge.newThread(project, undefined, { title: "Third" });
  const panes = page.locator("[data-pane]");
  await pair(page, bridge, `/threads/${left.id}`);
  await openBeside(page, "Right");
  await expect(approval(page)).toHaveCount(2);
  await expect(composer(panes.last())).toBeFocused();
  await expectAccessible(page, "Two threads");
  await page.keyboard.press("ControlOrMeta+Shift+Enter");
  await expect(approval(panes.last())).toBeHidden();
  await expect(approval(panes.first())).toBeVisible();

  const entries = () => page.evaluate(() => history.length);
  const before = await entries();
  await panes.first().locator("h1").click();
  await expect(page).toHaveTitle(/Left/);
  await composer(panes.last()).click();
  await page.keyboard.press("Control+`");
  await expect(panes.last().locator("[data-terminal] textarea")).toBeFocused();
  await page.keyboard.press("ControlOrMeta+Alt+o");
  await expect(page).toHaveTitle(/Left/);
  expect(await entries()).toBe(before);
  await expect(composer(panes.first())).toBeFocused();
  await page.keyboard.type("Mine");
  await page.reload();
  await expect(composer(panes.first())).toBeFocused();
  await expect(page).toHaveTitle(/Left/);
  await row(page, "Third").getByRole("link").click();
  await expect(panes.locator("h1")).toHaveText(["Third", "Right"]);
  await page.setViewportSize({ width: 900, height: 800 });
  await expect(page.locator("h1")).toHaveText("Third");
  await page.setViewportSize({ width: 1280, height: 800 });
  await button(page, "Close the pane of Third").click();
  await expect(page.locator("h1")).toHaveText("Right");
  await expect(page).toHaveURL(new RegExp(right.id));
});

test("a pane keeps its place and its title when the focus takes the panel to the other", async ({
  page,
  bridge,
}) => {
  const project = await bridge.addProject();
  const threads = [];
  for (const title of ["Left", "Right"])
    threads.push(
      await bridge.settled(await bridge.newThread(project, `say ${"A line\n\n".repeat(60)}End`, { title })),
    );
  const panes = page.locator("[data-pane]");
  await pair(page, bridge, `/threads/${threads[0].id}`);
  await openBeside(page, "Right");
  await expect(panes).toHaveCount(2);
  await button(panes.last(), "Show panel").click();
  for (const title of ["Left", "Right", "Left"]) {
    await page.keyboard.press("ControlOrMeta+Alt+o");
    await expect(page).toHaveTitle(new RegExp(title));
    for (const pane of await panes.all()) {
      await expect(items(pane, "agent").getByText("End", { exact: true })).toBeInViewport();
      await expect(pane.locator("h1")).toBeVisible();
    }
  }
});

test("plugins crowd neither the title nor Send out of a narrow pane", async ({ page, bridge }) => {
  const project = await bridge.addProject();
  const left = await bridge.newThread(project, "run left", { title: "Left" });
  await bridge.newThread(project, "run right", { title: "Right" });
  await pair(page, bridge, `/threads/${left.id}`);
  await openBeside(page, "Right");
  await expect(page.locator("[data-pane]")).toHaveCount(2);
  const pane = page.locator("[data-pane]").last();
  await button(pane, "Show panel").click();
  await page.getByRole("tab", { name: "Files" }).click();
  await composer(pane).fill("More");
  const web = `export default { activate: (api) => void api.threads.addHeaderButton({ id: "one", label: "A wordy button", run() {} }) };`;
  await runPlugin(bridge, "wordy", { web });
  await bridge.api.plugins.enable.mutate({ id: "focus-layout" });
  // Focus layout puts it first.
  await expect(region(pane, "composer").getByRole("button").first()).toHaveAccessibleName(/^Access/);
  await expect(button(pane, "A wordy button")).toBeVisible();
  await expect(button(pane, "Steer")).toBeVisible();
  for (const whole of [pane.locator("h1"), region(pane, "composer")])
    await expect.poll(() => whole.evaluate((one) => one.scrollWidth - one.clientWidth)).toBe(0);
  await expect(pane.locator("h1")).toBeVisible();
});
