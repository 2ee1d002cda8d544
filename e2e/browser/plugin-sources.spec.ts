import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "../support/bridge.ts";
import { button, dropOnPage } from "../support/page.ts";
import { expect, pair, test } from "../support/playwright.ts";
import { pluginFiles, pluginRow, writePlugin } from "../support/plugins.ts";

const weather = (version, ...capabilities) => ({
  name: "Weather",
  version,
  trestle: { capabilities },
  server: " ",
});

test("a .tgz and a git URL install, and an update that asks for more waits", async ({ page, bridge }) => {
  const archive = join(bridge.folder, "weather.tgz");
  const pack = (parts) =>
    execFileSync("tar", ["czf", archive, "-C", writePlugin(bridge, "weather", parts), "."]);
  const dialog = page.getByRole("dialog");
  const row = pluginRow(page, "Weather");
  await pair(page, bridge, "/settings/plugins");
  await expect(page.getByRole("list", { name: "Included with Trestle" })).toContainText(/Notes\s*Off/);

  pack(weather("1.0.0", "tasks.read"));
  await dropOnPage(page, archive);
  await button(dialog, "Install").click();
  await expect(row).toContainText("Read tasks");
  await row.getByRole("switch").click();

  pack(weather("1.1.0", "tasks.read"));
  await button(page, "Add plugin").click();
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    button(dialog, "Choose .tgz").click(),
  ]);
  await chooser.setFiles(archive);
  await button(dialog, "Install").click();
  await expect(row).toContainText(/Running.*1\.1\.0/);

  const files = pluginFiles("weather", weather("2.0.0", "tasks.read", "sessions.prompt"));
  await button(page, "Add plugin").click();
  await dialog.getByRole("textbox").fill(`file://${bridge.makeRepository("weather", files)}`);
  await expect(dialog.getByRole("switch")).toBeDisabled();
  await button(dialog, "Install").click();
  await expect(row).toContainText(/Off.*until you agree:Send messages to the agent of any thread/s);
  await button(row, "Agree and turn on").click();
  await expect(row).toContainText(/Running.*2\.0\.0/);
  await expect(row).not.toContainText("until you agree");
});

test("Discover says what gh needs, then shows unverified links and nothing to install", async ({
  page,
  scratch,
}) => {
  scratch.writeConfig({ extra_path_dirs: [join(ROOT, "e2e/fixtures/gh")] });
  await pair(page, await scratch.start(), "/settings/plugins");
  await button(page, "Discover").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("gh auth login");

  const url = "https://github.test/acme/weather";
  const found = { fullName: "acme/weather", description: "<b>Sunny</b>", url, stargazersCount: 1200 };
  scratch.writeFolder("github", { "repos.json": JSON.stringify([found]) });
  await button(dialog, "Try again").click();
  await expect(dialog.getByRole("link", { name: "acme/weather" })).toHaveAttribute("href", url);
  await expect(dialog).toContainText(/unverified.*1,200.*<b>Sunny<\/b>/s);
  await expect(dialog.getByRole("button")).toHaveCount(1);
});
