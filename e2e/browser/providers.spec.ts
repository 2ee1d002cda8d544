import { TEST_AGENT } from "../support/bridge.ts";
import { button, chooseFromMenu, confirm, items } from "../support/page.ts";
import { expect, openThread, pair, test } from "../support/playwright.ts";

const row = (page, name) =>
  page.getByRole("listitem").filter({ has: page.getByRole("heading", { name, exact: true }) });

test("the page shows what is found and how to install the rest, and manages agents", async ({
  page,
  scratch,
}) => {
  scratch.writeConfig({ providers: { gemini: { kind: "acp", command: "trestle-test-absent" } } });
  await pair(page, await scratch.start(), "/settings/providers");
  await expect(row(page, "Test agent")).toContainText(/Found.*Default/);
  await expect(row(page, "Gemini")).toContainText(/Not installed.*Install…/);
  await expect(row(page, "Copilot CLI")).toContainText(/Not installed.*npm install -g/);
  await page.getByText("Where Trestle looks for agents").click();
  await expect(page.getByText("/usr/bin", { exact: true })).toBeVisible();

  await button(page, "Add agent").click();
  await page.getByLabel("Name", { exact: true }).fill("My agent");
  await page.getByLabel("Command", { exact: true }).fill(`"${TEST_AGENT.command}" 'two words'`);
  await button(page, "Add").click();
  await chooseFromMenu(page, "Actions for My agent", "Make default");
  await expect(row(page, "My agent")).toContainText(/Found.*Default/);
  expect((await scratch.api.providers.list.query()).at(-1).commandLine).toEqual([
    TEST_AGENT.command,
    "two words",
  ]);
  await chooseFromMenu(page, "Actions for My agent", "Remove");
  await expect(page.getByRole("dialog")).toContainText("No thread uses it.");
  await confirm(page, "Remove");
  await expect(row(page, "My agent")).toBeHidden();

  scratch.writeConfig({ providers: { gemini: TEST_AGENT } });
  await button(page, "Check again").click();
  await expect(page.getByText("trestle-test-absent")).toBeHidden();
});

test("removing a provider names the threads that use it first", async ({ page, bridge }) => {
  await bridge.api.providers.add.mutate({ key: "other", entry: { ...TEST_AGENT, label: "Other" } });
  const project = await bridge.addProject();
  await bridge.newThread(project, undefined, { title: "Unaffected" });
  await bridge.newThread(project, undefined, { title: "Open", provider: "other" });
  const old = await bridge.newThread(project, undefined, { title: "Old", provider: "other" });
  await bridge.api.threads.archive.mutate({ threadId: old.id });
  await pair(page, bridge, "/settings/providers");
  await chooseFromMenu(page, "Actions for Other", "Remove");
  const named = page.getByRole("dialog").getByRole("listitem");
  await expect(named).toHaveCount(2);
  expect((await named.allTextContents()).sort()).toEqual(["Old (archived)", "Open"]);
  await button(page, "Cancel").click();
  await expect(row(page, "Other")).toBeVisible();
});

test("a signed-out agent's thread keeps the prompt, and sends it after sign-in", async ({
  page,
  scratch,
}) => {
  scratch.writeConfig({ providers: { test: { ...TEST_AGENT, env: { AGENT_SIGNED_OUT: "prompt" } } } });
  await openThread(page, await scratch.start(), "say hello");
  await expect(items(page, "notice")).toContainText("is not signed in");
  await expect(page.getByRole("list", { name: "Queued messages" })).toHaveText("say hello");
  scratch.writeFolder(".", { "signed-in": "" });
  await button(page, "Try again").click();
  await expect(items(page, "agent")).toHaveText(["hello"]);
  await expect(items(page, "user")).toHaveText(["say hello"]);
});
