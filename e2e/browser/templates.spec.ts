import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { authorShell } from "../support/authoring.ts";
import { ROOT } from "../support/bridge.ts";
import { button } from "../support/page.ts";
import { test as base, expect, openThread, pair, send } from "../support/playwright.ts";
import { pluginHandle } from "../support/plugins.ts";
import { frameOf, tab } from "../support/web-halves.ts";

const test = base.extend({
  shell: async ({ bridge }, use) => {
    const shell = authorShell(bridge);
    await use(shell);
    await shell.stopWatching();
  },
});
test.describe.configure({ timeout: 240_000 });

/** From nothing to a running plugin called "Fresh start". */
function scaffold(shell, template, checkFlags = "") {
  return shell.run(
    `trestle plugin new "Frésh start" --template ${template}`,
    "cd Frésh start",
    "npm install",
    "npm run build",
    "npm run typecheck",
    "npm test --if-present",
    `trestle plugin test --package . ${checkFlags}`,
    "trestle plugin link .",
    "trestle plugin enable fresh-start",
  );
}

/** The check that it returns fails if the page has been loaded again since. */
async function markPage(page) {
  await page.evaluate(() => Object.assign(window, { marked: true }));
  return async () => expect(await page.evaluate(() => window.marked)).toBe(true);
}

test("panel: it counts, follows saves, and logs the faults of both halves", async ({
  page,
  bridge,
  shell,
}) => {
  await scaffold(shell, "panel");
  const { log } = pluginHandle(bridge, "fresh-start");
  await openThread(page, bridge);
  const stillLoaded = await markPage(page);
  await tab(page, "Fresh start").click();
  const panel = frameOf(page, "Fresh start");
  await button(panel, "Add one").click();
  await expect(panel.getByText("Count: 1")).toBeVisible();

  await shell.run("npm run dev");
  shell.edit(
    "src/server.ts",
    "const count =",
    'if (counts.size > 0) throw new Error("Server fault");\nconst count =',
  );
  const faulty =
    'onClick={function poke() { console.log("Poked", { hard: true }); add(); throw new Error("Web fault"); }}>Poke';
  shell.edit("src/web.tsx", "onClick={add}>Add one", faulty);
  await expect(async () => {
    await button(panel, "Poke").click({ timeout: 2000 });
    expect(await log()).toMatch(/Server fault\n\s+at add .*server\.cjs:\d+/);
  }).toPass();
  await expect.poll(log).toContain('Poked {"hard":true}');
  await expect.poll(log).toMatch(/Web fault\n\s+at poke .*web\.js:\d+/);
  await stillLoaded();
});

test("tools: one agent remembers, and another recalls", async ({ bridge, shell }) => {
  await scaffold(shell, "tools");
  const project = await bridge.addProject();
  const writer = await bridge.newThread(project, undefined, { mode: "full-access" });
  await bridge.turn(writer, 'mcp plg_fresh-start_remember {"topic": "tests", "fact": "They pass"}');
  expect(await bridge.turn(await bridge.newThread(project), "mcp plg_fresh-start_recall")).toContain(
    "They pass",
  );
});

test("members: its command, its block and its page work", async ({ page, bridge, shell }) => {
  await scaffold(shell, "members");
  await openThread(page, bridge, "/explain");
  await expect(page.getByText("Fresh start: Name a file.")).toBeVisible();
  await send(page, "say ```quote\nWise words\n```");
  await expect(page.getByRole("figure")).toContainText("Wise words");
  await button(page, "About").click();
  await expect(frameOf(page, "Fresh start").getByText("A page of its own.")).toBeVisible();
});

test("theme: it can be chosen, and follows saves", async ({ page, bridge, shell }) => {
  await scaffold(shell, "theme");
  await pair(page, bridge, "/settings/appearance");
  const stillLoaded = await markPage(page);
  await page.getByRole("radio", { name: "Fresh start" }).check();
  await expect(page.getByRole("main")).toHaveCSS("background-color", "rgb(23, 20, 31)");
  shell.edit("themes/fresh-start.json", "#17141f", "#102030");
  await expect(page.getByRole("main")).toHaveCSS("background-color", "rgb(16, 32, 48)");
  await stillLoaded();
});

test("sidecar: its panel asks its backend, follows saves, and logs", async ({ page, bridge, shell }) => {
  await scaffold(shell, "sidecar", "--scenario scenarios/survey.jsonl");
  const { branch } = await openThread(page, bridge);
  const stillLoaded = await markPage(page);
  await button(page, "Fresh start").click();
  const panel = page.getByRole("dialog").frameLocator("iframe");
  await expect(panel.getByText(`${branch}: 1`)).toBeVisible();

  await shell.run("npm run dev");
  shell.edit(
    "src/ui.ts",
    "status.textContent = `Files",
    'console.warn("Surveyed");\nstatus.textContent = `Saved. Files',
  );
  await expect(panel.getByText("Saved.")).toBeVisible();
  await expect.poll(pluginHandle(bridge, "fresh-start").log).toContain("Surveyed");
  shell.edit(
    "src/sidecar.ts",
    "const names =",
    'if (place) throw new Error("Sidecar fault");\nconst names =',
  );
  await expect(panel.getByText("Sidecar fault")).toBeVisible();
  await expect
    .poll(pluginHandle(bridge, "fresh-start").log)
    .toMatch(/Sidecar fault\n\s*at .*sidecar\.cjs:\d+/);
  await stillLoaded();
});

test("provider: it chats, and keeps the transcript through a save", async ({ page, bridge, shell }) => {
  await scaffold(shell, "provider", "--provider-turn hello");
  const thread = await bridge.newThread(await bridge.addProject(), "one two", {
    provider: "fresh-start:chat",
  });
  await pair(page, bridge, `/threads/${thread.id}`);
  const stillLoaded = await markPage(page);
  const chat = page.getByRole("main").frameLocator("iframe");
  const messages = chat.getByRole("log").locator("p");
  await expect(messages).toHaveText(["one two", /message: 2\./]);

  await shell.run("npm run dev");
  shell.edit("src/ui.ts", '"Send"', '"Go"');
  await expect(button(chat, "Go")).toBeVisible();
  await shell.stopWatching();
  await chat.getByRole("textbox").fill("<b>three</b>");
  await button(chat, "Go").click();
  await expect(messages).toHaveText(["one two", /message: 2\./, "<b>three</b>", /message: 1\./]);
  await stillLoaded();
});

/** Does what one section of the tutorial says. A diff or a listing is for the file that was last named before it. */
async function follow(shell, heading, tutorial = "first-plugin") {
  const sections = readFileSync(join(ROOT, `docs/${tutorial}.md`), "utf8").split("\n## ");
  const section = sections.find((text) => text.startsWith(`${heading}\n`));
  for (const { 1: language, 2: body, index } of section.matchAll(/```(\w+)\n(.*?)\n```/gs)) {
    const lines = body.split("\n");
    const without = (sign) =>
      lines.flatMap((line) => (line.startsWith(sign) ? [] : line.slice(1))).join("\n");
    const named = [...section.slice(0, index).matchAll(/`([\w/-]+\.(?:tsx?|json))`/g)].at(-1)?.[1];
    if (language === "diff") shell.edit(named, without("+"), without("-"));
    else if (language === "sh") await shell.run(...lines);
    else writeFileSync(join(shell.cwd, named), body);
  }
}

test("the tutorial's steps work as written", async ({ page, bridge, shell }) => {
  const { row } = pluginHandle(bridge, "turns");
  const panel = frameOf(page, "Turns");
  await follow(shell, "Start");
  const thread = await openThread(page, bridge);
  await tab(page, "Turns").click();
  await expect(panel.getByText("Count: 0")).toBeVisible();

  await follow(shell, "Change it");
  await expect(panel.getByText("Turns so far: 0")).toBeVisible();

  await follow(shell, "Hear from Trestle");
  await expect.poll(row).toMatchObject({ enabled: false, newPermissions: [expect.any(String)] });
  await expect.poll(() => readFileSync(join(shell.cwd, "dist/server.cjs"), "utf8")).toContain("turn-ended");
  await follow(shell, "Agree");
  await expect.poll(row).toMatchObject({ tools: [{ name: "plg_turns_count" }] });
  await shell.stopWatching();
  await bridge.api.plugins.reload.mutate({ id: "turns" });
  await send(page, "say hello");
  await expect(panel.getByText("Turns so far: 1")).toBeVisible();

  await follow(shell, "Ship it");
  expect(await row()).toMatchObject({ state: "running", linkedPath: null });
  expect(await bridge.turn(thread, "mcp plg_turns_count")).toBe("Result: 1");
});

test("the tutorial for a hook with a badge works as written", async ({ page, bridge, shell }) => {
  for (const heading of ["Start", "The hook", "The badge", "Try it"])
    await follow(shell, heading, "first-hook");
  await openThread(page, bridge, "shell touch code.js");
  const row = page.locator("[data-thread-row]");
  await expect(row).toContainText("No test");
  await page.reload();
  await expect(row).toContainText("No test");
  await send(page, "shell touch code.test.js");
  await expect(row).not.toContainText("No test");
});
