import { existsSync } from "node:fs";
import { join } from "node:path";
import { expectAccessibleAtBothSizes } from "../support/axe.ts";
import { approval, button, confirm, items } from "../support/page.ts";
import { composer, expect, pair, pick, send, test } from "../support/playwright.ts";
import { pluginRow, writePlugin } from "../support/plugins.ts";
import { write } from "../support/review.ts";
import { replaceBubblewrap, startServer, viaProxy } from "../support/sandbox.ts";

const dialog = (page) => page.getByRole("dialog");

test("a sandboxed thread asks about a host, and is granted a folder that it was refused", async ({
  page,
  bridge,
}) => {
  const server = await startServer();
  write(bridge.userHome, { "data/old": "" });
  const project = await bridge.addProject("app", { "trestle.json": '{"sandbox": {"write": ["~/data"]}}' });
  await pair(page, bridge);
  await pick(page, "Access", "Sandboxed");
  await send(page, `try ${viaProxy(server)}`);
  await expect(approval(page)).toContainText(`Connect to 127.0.0.1:${server.port}`);
  await expectAccessibleAtBothSizes(page, "A request for a host");
  await approval(page).getByRole("button", { name: "Allow for this project" }).click();
  await expect(items(page, "agent").last()).toContainText("visit 1");
  server.close();

  await send(page, "try touch ~/data/new");
  const refusal = items(page, "notice").filter({ hasText: "The sandbox refused a write" });
  await expect(refusal).toContainText(`--write ${bridge.userHome}/data`);
  await expectAccessibleAtBothSizes(page, "A refused file");
  await button(refusal, "Sandbox settings…").click();
  await expect(dialog(page).getByLabel("Hosts to connect to")).toHaveValue(`127.0.0.1:${server.port}`);
  await expect(dialog(page).getByLabel("Files and folders to change")).toHaveValue(`${bridge.userHome}/data`);
  await expectAccessibleAtBothSizes(page, "A project's grants");
  await dialog(page).getByLabel("Files and folders to change").clear();
  await button(dialog(page), "Add these").click();
  await dialog(page).getByLabel("Files and folders to read").fill("notes");
  await button(dialog(page), "Save").click();
  await expect(dialog(page).getByRole("alert")).toContainText('A path begins with "/" or "~/"');
  await dialog(page).getByLabel("Files and folders to read").clear();
  await confirm(page, "Save");
  await send(page, "try touch ~/data/new");
  await expect.poll(() => existsSync(join(bridge.userHome, "data/new"))).toBe(true);

  write(project.path, { "trestle.json": "{" });
  await button(refusal, "Sandbox settings…").click();
  await expect(dialog(page).getByRole("alert")).toContainText(/trestle\.json.*line 1/);
  await button(dialog(page), "Cancel").click();

  await pick(page, "Access", "Ask first");
  await expect(items(page, "notice").last()).toContainText("The sandbox is off");
});

test("a plugin's needs are shown as it is added, and what it is refused can be granted", async ({
  page,
  bridge,
}) => {
  const path = writePlugin(bridge, "weather", {
    name: "Weather",
    server: `await fetch("http://127.0.0.1:" + ${bridge.port}).then(() => api.log.info("Reached"), () => {});`,
    files: { "trestle-sandbox.json": '{"read": ["~/places"], "hosts": ["forecast.example"]}' },
  });
  await pair(page, bridge, "/settings/plugins");
  await button(page, "Add plugin").click();
  await dialog(page).getByRole("textbox").fill(path);
  await page.keyboard.press("Enter");
  await expect(dialog(page)).toContainText(/Read ~\/places\s*Connect to forecast.example/);
  await expectAccessibleAtBothSizes(page, "An added plugin's needs");
  await button(dialog(page), "Turn on").click();
  const row = pluginRow(page, "Weather");
  await expect(row).toContainText(`Refused127.0.0.1:${bridge.port}`);
  await row.scrollIntoViewIfNeeded();
  await expectAccessibleAtBothSizes(page, "A confined plugin");
  await button(row, "Sandbox").click();
  await button(dialog(page), "Grant").click();
  await expectAccessibleAtBothSizes(page, "A plugin's sandbox");
  await button(dialog(page), "Save and restart it").click();
  await expect(row).toContainText(`Connect to forecast.example, 127.0.0.1:${bridge.port}`);
  await expect(row).not.toContainText("Refused");
  await button(row, "Log").click();
  await expect(row).toContainText("Reached");
});

test("with no sandbox, the mode is refused with the fix, and plugins say that they are not confined", async ({
  page,
  bridge,
}) => {
  await bridge.stop();
  replaceBubblewrap(bridge);
  await bridge.start();
  await bridge.addProject();
  await pair(page, bridge);
  await pick(page, "Access", "Sandboxed");
  await send(page, "say Hello");
  await expect(page.getByText("sudo apt install bubblewrap")).toBeVisible();
  await expect(composer(page)).toHaveValue("say Hello");
  await expectAccessibleAtBothSizes(page, "No sandbox");
  expect(await bridge.api.threads.list.query()).toEqual([]);
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Plugins" }).click();
  await expect(pluginRow(page, "Conflict radar")).toContainText("Not confined");
  await expectAccessibleAtBothSizes(page, "Plugins that are not confined");
});
