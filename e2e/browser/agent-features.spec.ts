import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { texts } from "../support/agent.ts";
import { TEST_AGENT } from "../support/bridge.ts";
import { approval, button, items } from "../support/page.ts";
import { composer, expect, openThread, pair, pick, region, send, test } from "../support/playwright.ts";
import { serveRegistries } from "../support/registry.ts";
import { drawer, enter } from "../support/terminal-page.ts";

const named = (page, name) => page.getByRole("region", { name, exact: true });

test("a question needs you, outlasts a reload, and is answered by keyboard alone", async ({
  page,
  bridge,
}) => {
  const thread = await openThread(page, bridge, "question");
  const form = named(page, "Question");
  await expect(region(page, "sidebar")).toContainText("Needs you");
  await button(form, "Answer").click();
  await expect(form.getByRole("alert")).toContainText('"Colour" needs an answer');
  await form.getByLabel("Copies").fill("3");
  await page.reload();
  await expect(form.getByLabel("Copies")).toHaveValue("3");

  await page.keyboard.press("ControlOrMeta+Shift+A");
  for (const key of ["ArrowDown", "Tab", "Tab", "Space", "Tab", "Tab", "x", "Enter"])
    await page.keyboard.press(key);
  await expect(items(page, "question")).toHaveText(/Colour: Blue.*Traits: Quiet.*Copies: 3$/);
  const content = { colour: "blue", traits: ["quiet"], copies: 3, token: "x" };
  await expect
    .poll(() => texts(bridge, thread, "agent"))
    .toEqual([JSON.stringify({ action: "accept", content })]);
});

test("a plan is a document, which is revised, rejected and approved", async ({ page, bridge }) => {
  await openThread(page, bridge, "propose First", { plan: true });
  const plan = named(page, "Plan to approve");
  await expect(plan.getByRole("heading", { name: "First" })).toBeVisible();
  await button(plan, "Revise…").click();
  await page.keyboard.type("propose Second");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(plan.getByRole("heading", { name: "Second" })).toBeVisible();
  await button(plan, "Reject").click();
  await expect(named(page, "Plan")).toContainText(["Not approved", "Not approved"]);
  await send(page, "propose Third");
  await button(plan, "Approve").click();
  await expect(items(page, "agent")).toHaveText("Carried out.");
  await expect(button(page, "Plan")).toHaveAttribute("aria-pressed", "false");
});

test("Steer goes ahead of the queue, from the composer and from a queued message", async ({
  page,
  bridge,
}) => {
  await openThread(page, bridge, "wait");
  await expect(items(page, "agent")).toHaveText(["Waiting."]);
  await send(page, "say Last");
  await send(page, "wait");
  await composer(page).fill("say Sooner");
  await expect(button(page, "Steer")).toBeVisible();
  await expect(button(page, "Steer with this message")).toHaveCount(2);
  await button(page, "Steer with this message").last().click();
  await expect(items(page, "agent")).toHaveText(["Waiting.", "Waiting."]);
  await composer(page).press("Alt+Enter");
  await expect(items(page, "agent")).toHaveText(["Waiting.", "Waiting.", "Sooner", "Last"]);
});

test("a subagent's work is folded under its call, its request is not, and it can be stopped", async ({
  page,
  bridge,
}) => {
  await openThread(page, bridge, "delegate /nowhere");
  const background = page.getByRole("list", { name: "Background work" });
  await expect(background).toContainText(/Explore the tests.*Running/);
  await expect(page.getByText("Looking around.")).toBeHidden();
  await button(approval(page), "Yes").click();
  await region(page, "timeline")
    .getByRole("button", { name: /Explore the tests.*2 steps/ })
    .click();
  await expect(page.getByText("Looking around.")).toBeVisible();
  await button(background, "Stop Explore the tests").click();
  await expect(background).toContainText("Stopped");
});

test("live output, compaction, images, usage and the agent's own options show", async ({ page, scratch }) => {
  scratch.writeConfig({ providers: { test: { ...TEST_AGENT, env: { AGENT_OPTIONS: "1" } } } });
  await openThread(page, await scratch.start(), "showcase");
  await page.getByRole("button", { name: "Compacted the conversation" }).click();
  await expect(page.getByText("We agreed on plums.")).toBeVisible();
  await expect(items(page, "image").getByRole("img")).toHaveJSProperty("naturalWidth", 1);
  await expect(page.getByRole("list", { name: "Usage" }).getByRole("listitem")).toHaveText([
    "Context 25%",
    "$1.23",
    "Weekly 90%",
  ]);
  await button(page, "Agent options").click();
  await pick(page, "style", "Ornate");
  await page.getByRole("switch", { name: "Fast mode" }).click();
  await expect(page.getByRole("switch", { name: "Fast mode" })).toBeChecked();
  await page.keyboard.press("Escape");
  await send(page, "options");
  await expect(items(page, "agent")).toHaveText("ornate true");
  await send(page, "grow 8");
  await expect(items(page, "tool")).toContainText("line 8");
});

test("a limit says when it resets, and offers to go on then", async ({ page, bridge }) => {
  const file = join(bridge.userHome, "limit");
  writeFileSync(file, "");
  await openThread(page, bridge, `limited ${file} 3600000`);
  await expect(items(page, "notice")).toContainText(/Weekly allowance used.*resets on/s);
  await button(page, "Go on then").click();
  await expect(items(page, "notice")).toContainText("The agent goes on then.");
  await button(page, "Try again").click();
  await expect(items(page, "agent")).toHaveText("Under the limit.");
});

test("a missing agent is installed from its thread, and another from the registry", async ({
  page,
  scratch,
}) => {
  const { requests, close } = await serveRegistries(scratch);
  await openThread(page, await scratch.start(), "say Installed", { provider: "codex" });
  await button(page, "Install…").click();
  await expect(page.getByRole("list", { name: "Steps" })).toContainText("@agentclientprotocol/codex-acp");
  await button(page, "Install").click();
  await expect(items(page, "agent")).toHaveText("Installed");

  await page.getByRole("link", { name: "Settings" }).click();
  await expect(page.getByRole("list", { name: "Providers" })).toBeVisible();
  expect(requests).not.toContain("/registry.json");
  await button(page, "Registry").click();
  await expect(page.getByRole("list", { name: "Agents" })).toContainText("Not for this machine");
  await button(page, "Install Anvil…").click();
  await expect(page.getByRole("list", { name: "Steps" })).toContainText("SHA-256");
  await button(page, "Install").click();
  await expect(page.getByRole("list", { name: "Providers" })).toContainText(/Anvil.*Found/);
  close();
});

for (const method of ["Type a code", "Use a key", "Visit a page"]) {
  test(`after the sign-in "${method}", the waiting message goes out`, async ({ page, scratch }) => {
    scratch.writeConfig({ providers: { test: { ...TEST_AGENT, env: { AGENT_SIGNED_OUT: "start" } } } });
    await openThread(page, await scratch.start(), "say Welcome");
    await button(page, "Sign in…").click();
    await page.getByLabel(method).check();
    if (method === "Use a key") await page.getByLabel("API key").fill("sesame");
    await button(page, method === "Type a code" ? "Open a terminal" : "Sign in").click();
    if (method === "Type a code") await enter(drawer(page), "sesame");
    if (method === "Visit a page") {
      await expect(page.getByRole("link", { name: "https://example.com/device" })).toBeVisible();
      writeFileSync(join(scratch.userHome, "visited"), "");
    }
    await expect(items(page, "agent")).toHaveText("Welcome");
    await expect(page.getByRole("dialog")).toBeHidden();
  });
}

test("an MCP server is added with a secret that is never shown again, and removed", async ({
  page,
  bridge,
}) => {
  await pair(page, bridge, "/settings/providers");
  await button(page, "Add server").click();
  await page.getByLabel("Name").fill("my docs");
  await page.getByLabel("Command or address").fill("https://example.com/mcp");
  await page.getByLabel("Headers").fill("\r\nAuthorization: Bearer xyzzy\r\n");
  await button(page, "Add").click();
  await expect(page.getByRole("alert")).toContainText("letters, digits");
  await page.getByLabel("Name").fill("docs");
  await button(page, "Add").click();
  await expect(named(page, "MCP servers")).toContainText(/docs.*All projects.*1 secret/);
  expect(await page.content()).not.toContain("xyzzy");
  await button(page, "Remove docs…").click();
  await button(page, "Remove").click();
  await expect.poll(() => bridge.api.mcpServers.list.query()).toEqual([]);
});

test("the first turn waits for setup in plain view, until Skip", async ({ page, bridge }) => {
  const project = await bridge.addProject("app", { "trestle.json": '{ "setup": "sleep 600" }' });
  const thread = await bridge.newThread(project, "say Early");
  await pair(page, bridge, `/threads/${thread.id}`);
  await expect(named(page, "Setup")).toContainText("The agent waits");
  await button(page, "Allow and run").click();
  await expect(page.getByText("Waiting for setup to finish…")).toBeVisible();
  await button(page, "Skip").click();
  await expect(items(page, "agent")).toHaveText("Early");
  await expect(named(page, "Setup")).toBeHidden();
});
