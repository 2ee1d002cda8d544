import { existsSync } from "node:fs";
import { join } from "node:path";
import { button } from "../support/page.ts";
import { expect, openThread, pair, region, test } from "../support/playwright.ts";
import { drawer, screen } from "../support/terminal-page.ts";
import { fileText } from "../support/terminals.ts";

test("setup waits for consent, runs in view, fails loudly, and asks again once changed", async ({
  page,
  bridge,
}) => {
  const recipe = (setup) => ({ "trestle.json": JSON.stringify({ setup }) });
  const thread = await bridge.newThread(
    await bridge.addProject("app", recipe("touch ran; echo no-$((4+4)); exit 7")),
  );
  await pair(page, bridge, `/threads/${thread.id}`);
  const consent = page.getByRole("region", { name: "Setup" });
  await expect(consent).toContainText("touch ran");
  expect(existsSync(join(thread.cwd, "ran"))).toBe(false);

  await button(consent, "Allow and run").click();
  await expect(screen(drawer(page))).toContainText("no-8");
  await expect(page.getByRole("alert", { name: "Setup" })).toContainText("Setup failed with exit code 7.");
  await expect(region(page, "sidebar")).toContainText("Needs you");

  bridge.writeFolder("app", recipe("echo fixed"));
  await button(page, "Try again").click();
  await expect(consent).toContainText("echo fixed");
  await button(consent, "Allow and run").click();
  await expect(region(page, "sidebar")).not.toContainText("Needs you");
  await expect(drawer(page)).toBeHidden();
  await button(page, "Toggle terminal").click();
  await expect(drawer(page).getByRole("status")).toHaveText("Setup finished.");
});

test("Run asks for a command, starts it on the thread's port, stops, and asks about a new one", async ({
  page,
  bridge,
}) => {
  const thread = await openThread(page, bridge);
  await button(page, "Run").click();
  await page.getByLabel("Run command").fill("echo port $TRESTLE_PORT; sleep 600");
  await button(page, "Save and run").click();
  await expect(screen(drawer(page))).toContainText(/port \d+/);
  const { port } = await bridge.api.threads.get.query({ threadId: thread.id });
  await expect(screen(drawer(page))).toContainText(`port ${port}`);
  await expect(region(page, "thread-details")).toContainText(`Port${port}`);
  await button(page, "Stop running").click();
  await expect(drawer(page).getByRole("status")).toHaveText("Run was stopped.");

  bridge.writeFolder("app", { "trestle.json": JSON.stringify({ run: "echo changed" }) });
  await button(page, "Run").click();
  await expect(page.getByRole("dialog")).toContainText("echo changed");
  await button(page, "Allow and run").click();
  await expect(screen(drawer(page))).toContainText("changed");
});

test("Open in editor hands the worktree to the editor", async ({ page, scratch }) => {
  scratch.writeConfig({ editor: `sh -c 'printf %s "$0" > ~/opened'` });
  const thread = await openThread(page, await scratch.start());
  await button(page, "Open in editor").click();
  await expect.poll(() => fileText(join(scratch.userHome, "opened"))).toBe(thread.cwd);
});
