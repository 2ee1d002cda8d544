import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { button, dropOnPage } from "../support/page.ts";
import { expect, pair, test } from "../support/playwright.ts";
import { pluginHandle, pluginRow, runPlugin, writePlugin } from "../support/plugins.ts";

const SECRET = "hunter2-of-the-north";

const WEATHER = {
  name: "Weather",
  description: "Tells agents <b>the weather</b>.",
  permissions: ["Uses the network"],
  homepage: "none",
  settingsSchema: {
    type: "object",
    properties: { token: { type: "string", format: "t3-secret", title: "API token" } },
  },
  server: `
    api.log.info("Forecast ready");
    method("token", async () => {
      const { token } = await api.settings.get();
      api.log.info("Using " + token);
      return token?.length ?? 0;
    });
    method("crash", () => new Promise(() => setTimeout(() => { throw new Error("Lightning"); })));`,
};

const withSettings = (properties, more) => ({
  settingsSchema: { type: "object", properties, ...more },
  server: 'method("settings", () => api.settings.get());',
});

async function openSettings(page, bridge, name, terms) {
  await pair(page, bridge, "/settings/plugins", terms);
  await button(pluginRow(page, name), "Settings").click();
  return pluginRow(page, name).getByRole("group", { name: "Settings" });
}

async function enter(field, text) {
  await field.fill(text);
  await field.blur();
}

test("a dropped folder is turned on, given a secret, broken and recovered", async ({ page, bridge }) => {
  const received = [];
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => received.push(payload)));
  const many = Object.fromEntries(Array.from({ length: 120 }, (_, index) => [`many/${index}`, ""]));
  const large = "0123456789".repeat(150_000);
  const files = { ...many, "assets/é large.txt": large, "node_modules/a.js": "", ".git/HEAD": "" };
  const folder = writePlugin(bridge, "weather", { ...WEATHER, files });
  const weather = pluginHandle(bridge, "weather");
  await pair(page, bridge, "/settings/plugins");
  await expect(page.getByText("No plugins added yet")).toBeVisible();

  await dropOnPage(page, folder);
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("123 files");
  await expect(dialog).toContainText("runs with your rights");
  await button(dialog, "Install").click();
  const row = pluginRow(page, "Weather");
  for (const text of ["Off", "T3 Code format", WEATHER.description, "Uses the network", '"homepage"'])
    await expect(row).toContainText(text);

  await row.getByRole("switch").click();
  await expect(row).toContainText("Running");
  await button(row, "Settings").click();
  const token = row.getByLabel("API token", { exact: true });
  await enter(token, SECRET);
  await expect(row.getByRole("status")).toHaveText("Saved.");
  await expect(token).toHaveValue("");
  expect(statSync(join(bridge.home, "plugins/secrets/weather/settings.json")).mode & 0o777).toBe(0o600);
  await button(row, "Log").click();
  expect(await weather.call("token")).toBe(SECRET.length);
  await expect(row.getByRole("log")).toContainText(/Forecast ready.*Using ••••••••/);

  for (let crash = 0; crash < 3; crash++) await expect(weather.call("crash")).rejects.toThrow("Lightning");
  await expect(row).toContainText("Failed");
  await expect(row.getByRole("alert")).toContainText(/crashed three times.*Lightning/);
  await button(row, "Reload").click();
  await expect(row).toContainText("Running");
  await expect(row.getByRole("alert")).toBeHidden();
  await expect(row.getByRole("log")).toContainText(/(Forecast ready.*){4}/s);
  await expect(row.getByRole("log").locator("p").last()).toBeInViewport();

  rmSync(join(folder, "many"), { recursive: true });
  writePlugin(bridge, "weather", { ...WEATHER, version: "2.0.0", server: 'throw new Error("No sky");' });
  await dropOnPage(page, folder);
  await button(dialog, "Install").click();
  await expect(dialog.getByRole("alert")).toContainText(/1\.0\.0 is kept.*No sky/);
  const server = `${WEATHER.server}\nmethod("root", () => api.rootDir);`;
  writePlugin(bridge, "weather", { ...WEATHER, version: "2.0.1", server });
  await dialog.locator("input[type=file]").setInputFiles(folder);
  await button(dialog, "Install").click();
  await expect(page.getByText("Updated Weather to 2.0.1")).toBeVisible();
  expect(await weather.call("token")).toBe(SECRET.length);
  const root = await weather.call("root");
  expect(readFileSync(join(root, "assets/é large.txt"), "utf8") === large).toBe(true);
  expect(existsSync(join(root, "node_modules"))).toBe(false);
  expect(received.join()).not.toContain(SECRET);

  await button(row, "Clear API token").click();
  await expect.poll(() => weather.call("token")).toBe(0);
  await button(row, "Remove").click();
  await button(dialog, "Remove").click();
  await expect(page.getByText("No plugins added yet")).toBeVisible();
});

test("a folder is linked by its path, follows edits, and is unlinked", async ({ page, bridge }) => {
  const folder = writePlugin(bridge, "weather", WEATHER);
  await pair(page, bridge, "/settings/plugins");

  await button(page, "Add plugin").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("textbox").fill("~/plugins");
  await dialog.getByRole("switch").click();
  await button(dialog, "Link").click();
  await expect(dialog.getByRole("alert")).toContainText("has no t3-plugin.json");
  await dialog.getByRole("textbox").fill("~/plugins/weather");
  await page.keyboard.press("Enter");

  const row = pluginRow(page, "Weather");
  await row.getByRole("switch").click();
  await expect(row).toContainText("Running");
  writePlugin(bridge, "weather", { ...WEATHER, version: "one" });
  await expect(row.getByRole("alert")).toContainText('"version" is not valid');
  writePlugin(bridge, "weather", WEATHER);
  await expect(row).toContainText("Running");
  await row.getByRole("switch").click();
  await expect(row).toContainText("Off");
  await button(row, "Unlink").click();
  await expect(row).toBeHidden();

  await dropOnPage(page, join(folder, "server.cjs"));
  await expect(page.getByText("Drop one folder")).toBeVisible();
});

test("the form has a field for each simple shape, and saves only what is valid", async ({ page, bridge }) => {
  const properties = {
    host: { type: "string" },
    user: { type: "string" },
    greeting: { type: "string", default: "Hello" },
    retries: { type: "integer", title: "Retries", maximum: 5, default: 2 },
    ratio: { type: "number" },
    loud: { type: "boolean", default: true },
    size: { enum: [10, 20] },
    tags: { type: "array", items: { type: "string" } },
  };
  const plugin = await runPlugin(bridge, "form", withSettings(properties, { required: ["host", "user"] }));
  const form = await openSettings(page, bridge, "form");
  const field = (name) => form.getByLabel(name, { exact: true });
  await expect(field("Retries")).toHaveValue("2");

  await enter(field("host"), "example");
  await expect(form.getByRole("alert")).toHaveText("user is required.");
  await enter(field("user"), "me");
  await enter(field("Retries"), "9");
  await expect(form.getByRole("alert")).toHaveText("Retries must be <= 5.");
  await enter(field("Retries"), "4");
  await enter(field("ratio"), "half");
  await expect(form.getByRole("alert")).toHaveText("ratio must be number.");
  await enter(field("ratio"), "0.5");
  await enter(field("greeting"), "");
  await field("loud").click();
  await field("size").selectOption({ label: "20" });
  await enter(field("tags"), "a b\n\né\n");
  const saved = { host: "example", user: "me", greeting: "", ratio: 0.5, loud: false, size: 20 };
  await expect.poll(() => plugin.call("settings")).toEqual({ ...saved, retries: 4, tags: ["a b", "é"] });

  await button(form, "Reset Retries").click();
  await expect(field("Retries")).toHaveValue("2");
  await field("host").fill("half typed");
  await plugin.save({ user: "you", host: "elsewhere" });
  await expect(field("user")).toHaveValue("you");
  await expect(field("host")).toHaveValue("half typed");
  await expect(field("host")).toBeFocused();
});

test("one property of another shape turns the form into a JSON box", async ({ page, bridge }) => {
  const properties = { token: { type: "string", format: "t3-secret" }, proxy: { type: "object" } };
  const plugin = await runPlugin(bridge, "box", withSettings(properties));
  await plugin.save({ token: SECRET, old: 1 });
  const form = await openSettings(page, bridge, "box");
  const box = form.getByRole("textbox", { name: "Settings as JSON" });
  await expect(box).toHaveValue(/"token": "••••••••"/);
  const save = async (text) => {
    await box.fill(text);
    await button(form, "Save").click();
  };
  await save("{");
  await expect(form.getByRole("alert")).toContainText("must be a JSON object");
  await save('{"proxy": 1}');
  await expect(form.getByRole("alert")).toHaveText('"proxy" must be object.');
  await save('{"token": "••••••••", "proxy": {"port": 1}}');
  await expect.poll(() => plugin.call("settings")).toEqual({ token: SECRET, proxy: { port: 1 } });
});

test("a guest sees plugins and their settings, and no control", async ({ page, bridge }) => {
  await runPlugin(bridge, "form", withSettings({ city: { type: "string", default: "Oslo" } }));
  const form = await openSettings(page, bridge, "form", { role: "guest" });
  await expect(form.getByLabel("city")).toHaveValue("Oslo");
  await expect(form.getByLabel("city")).toBeDisabled();
  await expect(pluginRow(page, "form").locator("button")).toHaveText(["Settings"]);
  await expect(button(page, "Add plugin")).toBeHidden();
});

test("at 390 px the page fits, and its section is in view", async ({ page, bridge }) => {
  await runPlugin(bridge, "weather", WEATHER, "link");
  await page.setViewportSize({ width: 390, height: 800 });
  const form = await openSettings(page, bridge, "Weather");
  await expect(form.getByLabel("API token")).toBeInViewport({ ratio: 1 });
  await expect(page.getByRole("link", { name: "Plugins" })).toBeInViewport();
});
