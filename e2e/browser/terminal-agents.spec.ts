import { join } from "node:path";
import { isRunning } from "../support/bridge.ts";
import { button, items, offlineBanner } from "../support/page.ts";
import { expect, pair, pick, region, test } from "../support/playwright.ts";
import {
  agentArea,
  agentNotice,
  drawer,
  enter,
  keyboard,
  panel,
  ready,
  rows,
  screen,
} from "../support/terminal-page.ts";
import { COUNTER, counts, drive, fileText, terminalConfig, terminalsOf } from "../support/terminals.ts";

test("a task's terminal agent, a counter and an editor all outlive a killed bridge", async ({
  page,
  scratch,
}) => {
  scratch.writeConfig(terminalConfig({ prompt_command: "{prompt}" }));
  const bridge = await scratch.start();
  const project = await bridge.addProject();
  const task = await bridge.api.tasks.create.mutate({ projectId: project.id, title: "Fix the login" });
  await pair(page, bridge, `/tasks/${task.key}`);
  await button(page, "Start").click();
  await pick(page, "Agent", "Test CLI");
  await button(page.getByRole("dialog"), "Start").click();
  await expect(screen(agentArea(page))).toContainText(`Implement task ${task.key}: Fix the login`);
  const [thread] = await bridge.api.threads.list.query();

  await button(page, "Toggle terminal").click();
  await ready(drawer(page));
  await enter(drawer(page), COUNTER);
  await page.getByRole("tab", { name: "Terminal", exact: true }).click();
  await button(panel(page), "New terminal").click();
  await ready(panel(page));
  await enter(panel(page), "vi README.md");
  await expect(screen(panel(page))).toContainText(/Hello.*~/);
  await page.keyboard.type("ounsaved words");
  await expect(screen(panel(page))).toContainText("unsaved words");

  const running = async () =>
    (await terminalsOf(bridge, thread)).map(({ id, pid, state }) => ({ id, pid, state }));
  const before = await running();
  const counter = drive(bridge, (await terminalsOf(bridge, thread, "shell"))[0]);
  const screens = async () => [await rows(agentArea(page)), await rows(panel(page))];
  const latestCount = async () => counts((await rows(drawer(page))).join("\n"), counter.pid).at(-1) ?? 0;
  const screensBefore = await screens();

  await bridge.stop("SIGKILL");
  await expect(offlineBanner(page)).toBeVisible();
  const countAtKill = await latestCount();
  expect(before.map(({ pid }) => isRunning(pid))).toEqual([true, true, true]);
  await bridge.start();

  // First in the page that stayed open, then in one that knows nothing.
  for (const arrive of [() => expect(offlineBanner(page)).toBeHidden(), () => page.reload()]) {
    await arrive();
    await expect.poll(latestCount).toBeGreaterThan(countAtKill);
    await expect.poll(screens).toEqual(screensBefore);
  }
  expect(await running()).toEqual(before);
  const all = counts(await counter.text(), counter.pid);
  expect(all).toEqual(all.map((_, index) => index + 1));

  await keyboard(panel(page)).press("Escape");
  await page.keyboard.type(":wq\n");
  await expect.poll(() => fileText(join(thread.cwd, "README.md"))).toBe("Hello\nunsaved words\n");
  await bridge.json("thread", "send", thread.id, "echo still-$((20+22))");
  await expect(screen(agentArea(page))).toContainText("still-42");
});

test("an agent is added, started with no prompt, calls for you, exits and resumes", async ({
  page,
  bridge,
}) => {
  await bridge.addProject();
  await pair(page, bridge, "/settings/providers");
  await button(page, "Add agent").click();
  await page.getByLabel("Name", { exact: true }).fill("My CLI");
  await pick(page, "Kind", "Terminal");
  await page.getByLabel("Command", { exact: true }).fill("sh -i");
  await page.getByLabel("Resume command").fill("echo resumed; sh -i");
  await button(page, "Add").click();
  await expect(page.getByRole("listitem").filter({ hasText: "My CLI" })).toContainText(/Found.*Terminal/);

  await page.goto(bridge.url);
  await pick(page, "Agent", "My CLI");
  await expect(button(page, "Plan")).toBeHidden();
  await button(page, "Start it with no prompt").click();
  await ready(agentArea(page));
  await enter(agentArea(page), String.raw`printf '\a'`);
  await expect(region(page, "sidebar")).toContainText("Needs you");
  await enter(agentArea(page), "exit 3");
  await expect(agentNotice(page)).toHaveText("My CLI exited with code 3.");
  await button(page, "Resume").click();
  await expect(screen(agentArea(page))).toContainText("resumed");
  await ready(agentArea(page));
  await enter(agentArea(page), "exit");
  await button(page, "Start afresh").click();
  await expect(agentNotice(page)).toBeHidden();
  await expect(screen(agentArea(page))).toHaveText(/^[$#]\s*$/);
});

test("an agent that is not installed says how to get it, and keeps the prompt", async ({ page, scratch }) => {
  scratch.writeConfig(terminalConfig({ command: "trestle-test-absent" }));
  const bridge = await scratch.start();
  const thread = await bridge.newThread(await bridge.addProject(), "echo kept-$((1+2))", { provider: "cli" });
  await pair(page, bridge, `/threads/${thread.id}`);
  await expect(items(page, "notice")).toContainText("trestle-test-absent");
  bridge.writeConfig(terminalConfig());
  await bridge.api.providers.refresh.mutate();
  await button(page, "Try again").click();
  await expect(screen(agentArea(page))).toContainText("kept-3");
});
