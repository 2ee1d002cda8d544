import { join } from "node:path";
import { THEME_TOKENS } from "../../packages/plugin-sdk/src/web.ts";
import { THEME_VARIABLES } from "../../packages/protocol/src/theme-roles.ts";
import { ROOT } from "../support/bridge.ts";
import { expect, openThread, pair, region, test } from "../support/playwright.ts";
import { pluginRow, runPlugin } from "../support/plugins.ts";
import { inFrame, openPanel, openSettings, runWebHalf, tab } from "../support/web-halves.ts";

const RED = "rgb(200, 0, 0)";
const theme = (id, fields) => ({
  [`themes/${id}.json`]: JSON.stringify({ name: id, appearance: "dark", ...fields }),
});
const readVariables = (names) =>
  names.map((name) => getComputedStyle(document.documentElement).getPropertyValue(name));
const chooseTheme = (page, name) => page.getByRole("radio", { name, exact: true }).check();

test("every role of a theme sets its variable and its tokens, in the app and in a frame, in place", async ({
  page,
  bridge,
}) => {
  const colors = Object.fromEntries(
    [...THEME_VARIABLES.keys()].map((role, index) => [role, `rgb(${index}, 9, 9)`]),
  );
  const files = theme("all", { colors, radius: "3px" });
  await openPanel(page, bridge, "globalThis.started = Math.random(); panel(() => null);", { files });
  const started = await inFrame(page, "demo", () => globalThis.started);
  const names = [...THEME_TOKENS, ...THEME_VARIABLES.values()];
  const inApp = () => page.evaluate(readVariables, names);
  const framed = () => inFrame(page, "demo", readVariables, names);

  expect(THEME_TOKENS).toHaveLength(27);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveCSS("color-scheme", colorScheme);
    expect(await inApp()).not.toContain("");
    await expect.poll(framed).toEqual(await inApp());
  }

  await openSettings(page, "Appearance");
  await chooseTheme(page, "all");
  await expect(page.locator("html.dark")).toHaveAttribute("data-theme-id", "all");
  expect(await page.evaluate(readVariables, [...THEME_VARIABLES.values()])).toEqual(Object.values(colors));
  const aliases = {
    "--background": "canvas",
    "--card-foreground": "text",
    "--card": "surface",
    "--popover": "surfaceOverlay",
    "--ring": "focus",
    "--primary": "messageAction",
    "--accent": "accentSurface",
    "--destructive": "error",
    "--app-chrome-background": "chrome",
    "--toolbar-background": "toolbar",
    "--terminal-selection-background": "terminalSelection",
    "--sidebar-row-active": "sidebarRowActive",
  };
  expect(await page.evaluate(readVariables, [...Object.keys(aliases), "--radius"])).toEqual([
    ...Object.values(aliases).map((role) => colors[role]),
    "3px",
  ]);
  await expect.poll(framed).toEqual(await inApp());
  expect(
    await inFrame(page, "demo", () => [
      globalThis.started,
      document.documentElement.className,
      document.documentElement.dataset.themeId,
    ]),
  ).toEqual([started, "dark", "all"]);
});

test("the theme paints the next load before the app's code runs, and goes and returns with its plugin", async ({
  page,
  bridge,
}) => {
  await runPlugin(bridge, "looks", {
    files: theme("ember", { colors: { canvas: RED }, sidebarArtwork: true }),
  });
  await pair(page, bridge, "/settings/appearance");
  await expect(page.locator('label:has-text("ember") [data-palette]')).toHaveCSS("background-color", RED);
  await chooseTheme(page, "ember");
  await expect(page.locator(".sidebar-artwork")).toHaveCSS("background-image", /gradient/);
  await expect(page.locator('label:has-text("Trestle") [data-palette]')).toHaveCSS(
    "background-color",
    "rgb(255, 255, 255)",
  );

  await page.route("**/assets/*.js", (route) => route.abort());
  await page.reload();
  await expect(page.locator("#app")).toBeEmpty();
  await expect(page.locator(".dark body")).toHaveCSS("background-color", RED);
  await page.unrouteAll();
  await page.goto(`${bridge.url}/?safe`);
  await expect(region(page, "main")).toHaveCSS("background-color", "rgb(255, 255, 255)");

  await page.goto(bridge.url);
  for (const [turn, color] of [
    ["disable", "rgb(255, 255, 255)"],
    ["enable", RED],
  ]) {
    await bridge.api.plugins[turn].mutate({ id: "looks" });
    await expect(region(page, "main")).toHaveCSS("background-color", color);
  }
});

test("a theme with a variant follows light and dark, and the first claim on an id wins", async ({
  page,
  bridge,
}) => {
  await runPlugin(bridge, "late", { files: theme("both", { name: "Second", colors: { canvas: "blue" } }) });
  await runPlugin(bridge, "early", {
    files: theme("both", { colors: { canvas: RED }, variants: { light: { canvas: "pink" } } }),
  });
  await pair(page, bridge, "/settings/appearance");
  await chooseTheme(page, "both");
  await expect(page.getByRole("radio", { name: "Second" })).toHaveCount(0);
  await expect(region(page, "main")).toHaveCSS("background-color", "rgb(255, 192, 203)");
  await chooseTheme(page, "Dark");
  await expect(region(page, "main")).toHaveCSS("background-color", RED);

  await region(page, "settings-nav").getByRole("link", { name: "Plugins" }).click();
  await expect(pluginRow(page, "late")).toContainText("themes/both.json is skipped. early has a theme with");
  await expect(pluginRow(page, "early")).not.toContainText("skipped");
  await bridge.api.plugins.disable.mutate({ id: "early" });
  await expect(region(page, "main")).toHaveCSS("background-color", "rgb(0, 0, 255)");
  await expect(pluginRow(page, "late")).not.toContainText("skipped");
});

test("styles apply in name order, after the theme and before injected ones, in the app and the frame", async ({
  page,
  bridge,
}) => {
  const files = {
    "styles/b.css": ":root { --second: b; --third: b }",
    "styles/a.css": "\ufeff:root { --first: a; --second: a; --app-theme-canvas: teal }\r\n",
    ...theme("ember", { colors: { canvas: RED } }),
  };
  await runWebHalf(bridge, "demo", `api.injectStyles(":root { --third: injected }");`, { files });
  await pair(page, bridge, "/settings/appearance");
  await chooseTheme(page, "ember");
  const names = ["--first", "--second", "--third", "--background"];
  await expect.poll(() => page.evaluate(readVariables, names)).toEqual(["a", "b", "injected", "teal"]);
  await expect
    .poll(() => inFrame(page, "demo", readVariables, names))
    .toEqual(["a", "b", "injected", "teal"]);
});

const PLAIN = [
  "sidebar",
  "timeline",
  "composer",
  "thread-details",
  "home",
  "settings",
  "settings-nav",
  "command-palette",
];
const PAINTED_OVER = ["main", "right-panel", "pull-requests"];

test("each region takes a plain rule, from a plugin that has only styles", async ({ page, bridge }) => {
  const rules = [
    ...PLAIN.map((name) => `[data-t3-region="${name}"] { background: ${RED} }`),
    ...PAINTED_OVER.map((name) => `[data-t3-region="${name}"] { --background: ${RED} }`),
    `[data-t3-region="terminal"] { --terminal-background: rgb(0, 0, 90) }`,
    `[data-t3-region="right-panel"] { --terminal-background: rgb(0, 90, 0) }`,
  ];
  await runPlugin(bridge, "paint", { files: { "styles/regions.css": rules.join("\n") } });
  await openThread(page, bridge);
  const expectPainted = async (...names) => {
    for (const name of names) await expect(region(page, name), name).toHaveCSS("background-color", RED);
  };
  await page.getByRole("tab", { name: "Details" }).click();
  await expectPainted("sidebar", "timeline", "composer", "thread-details", "main", "right-panel");
  await page.keyboard.press("Control+k");
  await expectPainted("command-palette");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Control+`");
  await expect(region(page, "terminal").locator(".xterm-scrollable-element")).toHaveCSS(
    "background-color",
    "rgb(0, 0, 90)",
  );
  await tab(page, "Terminal").click();
  await region(page, "right-panel").getByRole("button", { name: "New terminal" }).click();
  await expect(region(page, "right-panel").locator(".xterm-scrollable-element")).toHaveCSS(
    "background-color",
    "rgb(0, 90, 0)",
  );
  await page.goto(bridge.url);
  await expectPainted("home");
  await page.getByRole("link", { name: "Pull requests" }).click();
  await expectPainted("pull-requests");
  await openSettings(page, "Appearance");
  await expectPainted("settings", "settings-nav");
});

test("a sheet for one region stays inside it, and a region's tokens reach a panel", async ({
  page,
  bridge,
}) => {
  const body = `
    api.injectStyles(":scope { --primary: ${RED} } button { tab-size: 3 } } button { tab-size: 5 }", { region: "right-panel" });
    panel(() => <ui.Button>Mine</ui.Button>);`;
  const { frame } = await openPanel(page, bridge, body);
  await expect(page.getByRole("button", { name: "Hide panel" })).toHaveCSS("tab-size", "3");
  await expect(page.getByRole("button", { name: "Hide sidebar" })).toHaveCSS("tab-size", "4");
  await expect(frame.getByRole("button")).toHaveCSS("tab-size", "3");
  await expect(frame.getByRole("button")).toHaveCSS("background-color", RED);
});

test("the bundled themes all load", async ({ page, bridge }) => {
  await bridge.json("plugin", "install", join(ROOT, "plugins/themes"));
  expect(await bridge.api.plugins.enable.mutate({ id: "themes" })).toMatchObject({
    state: "running",
    notes: [],
  });
  await pair(page, bridge, "/settings/appearance");
  for (const [name, id] of [
    ["Paper", "paper"],
    ["Harbour", "harbour"],
    ["High contrast", "high-contrast"],
  ]) {
    await chooseTheme(page, name);
    await expect(page.locator("html")).toHaveAttribute("data-theme-id", id);
  }
});
