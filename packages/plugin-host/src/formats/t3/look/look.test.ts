import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { THEME_VARIABLES } from "@trestle/protocol/theme-roles";
import { wcagContrast } from "culori";
import { expect, onTestFinished, test } from "vitest";
import { readLook } from "./look.ts";

function folderWith(files) {
  const root = mkdtempSync(join(tmpdir(), "trestle-look-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

const theme = (fields) =>
  JSON.stringify({ name: "Crème", appearance: "dark", colors: { canvas: "#111" }, ...fields }, null, 2);

async function readTheme(text, name = "dusk") {
  const { look, skipped } = await readLook(folderWith({ [`themes/${name}.json`]: text }));
  return look.themes[0] ?? skipped[0];
}

test("styles are the folder's own .css files, unchanged and in name order", async () => {
  const root = folderWith({
    "styles/b.css": "\uFEFF/* é */\r\nb{}",
    "styles/10.css": "@import 'x';",
    "styles/2.css": "",
    "styles/._b.css": "\0",
    "styles/notes.txt": "",
    "styles/deep/c.css": "",
    "styles/latin.css": Buffer.from("/* é */", "latin1"),
    "styles/vast.css": " ".repeat(2 ** 21 + 1),
  });
  symlinkSync("b.css", join(root, "styles/link.css"));
  const { look, skipped } = await readLook(root);
  expect(look.styles).toEqual([
    { name: "10.css", css: "@import 'x';" },
    { name: "2.css", css: "" },
    { name: "b.css", css: "/* é */\r\nb{}" },
  ]);
  expect(skipped.join("\n")).toMatch(
    /latin\.css.*not UTF-8.*\n.*link\.css.*symlink.*\n.*vast\.css.*over 2048 KiB/,
  );
});

test("a theme with only some colours gets text that can be read", async () => {
  const colors = {
    canvas: "#282a36",
    text: "#f8f8f2",
    accent: "#bd93f9",
    warning: "#f1fa8c",
    warningForeground: "#282a36",
    errorSurface: "#ffd0d0",
  };
  const { variables } = await readTheme(theme({ colors }));
  const color = (role) => variables.dark[THEME_VARIABLES.get(role)];
  for (const role of [
    "warningForeground",
    "errorForeground",
    "successForeground",
    "infoForeground",
    "mutedForeground",
  ])
    expect(wcagContrast(color(role), colors.canvas), role).toBeGreaterThanOrEqual(4.5);
  expect(wcagContrast(color("errorForeground"), color("errorSurface"))).toBeGreaterThanOrEqual(4.5);
  expect(wcagContrast(color("accentForeground"), colors.accent)).toBeGreaterThanOrEqual(4.5);
});

test("a theme's roles become variables, without unknown roles and bad colours", async () => {
  const colors = {
    canvas: " oklch(0.2 0.02 250 / 90%) ",
    terminalSelection: "Teal",
    successForeground: "rgb(1, 222, 3)",
    sparkle: "red",
    text: "red; } body { display: none",
    border: "url(x)",
    input: "fff",
    focus: 1,
  };
  const variants = { light: { text: "#000" }, dark: { text: "#fff" } };
  const text = theme({ version: 1, colors, variants, radius: "0.625rem", sidebarArtwork: true });
  const read = await readTheme(text);
  const derived = ["errorForeground", "warningForeground", "infoForeground", "mutedForeground"];
  expect(read).toEqual({
    id: "dusk",
    name: "Crème",
    appearance: "dark",
    sidebarArtwork: true,
    variables: {
      dark: {
        "--app-theme-canvas": "oklch(0.2 0.02 250 / 90%)",
        "--app-theme-terminal-selection-background": "Teal",
        "--success-foreground": "rgb(1, 222, 3)",
        ...Object.fromEntries(derived.map((role) => [THEME_VARIABLES.get(role), expect.any(String)])),
        "--radius": "0.625rem",
      },
      light: { "--app-theme-text": "#000", "--radius": "0.625rem" },
    },
  });
  expect(await readTheme(`\uFEFF${text.replaceAll("\n", "\r\n")}\r\n\r\n`)).toEqual(read);
});

test("what a theme has in vain is named", async () => {
  const text = theme({ accent: "teal", colors: { text: "#eee", sidebarr: "red", border: "fff" } });
  expect((await readLook(folderWith({ "themes/dusk.json": text }))).skipped).toEqual([
    'themes/dusk.json: "canvas" and "accent" work only together. "sidebarr" is ignored, since there is no such role. "border" is ignored, since its value is not a CSS colour.',
  ]);
});

test("two seeds give every role, colors lie over them, and a variant starts without them", async () => {
  const seeds = { canvas: "#101820", accent: "teal", colors: { text: "pink" }, variants: { light: {} } };
  const { variables } = await readTheme(theme(seeds));
  expect(Object.keys(variables.dark)).toHaveLength(61 + 4 + 1);
  expect(variables.dark).toMatchObject({ "--app-theme-canvas": "#101820", "--app-theme-text": "pink" });
  expect(variables.light).toEqual({ "--radius": "0.5rem" });
});

test("a file that is no theme is skipped with the reason", async () => {
  const wrong = [
    [{ name: undefined }, '"name" must be text of 1 to 48 characters.'],
    [{ name: "n".repeat(49) }, '"name"'],
    [{ appearance: "dim" }, '"appearance"'],
    [{ version: 2 }, '"version"'],
    [{ radius: "100px" }, '"radius"'],
    [{ canvas: "nightish", accent: "teal" }, '"canvas"'],
    [{ canvas: "#111", colors: {} }, 'both "canvas" and "accent"'],
    [{ padding: " ".repeat(32 * 1024) }, "over 32 KiB"],
  ];
  for (const [fields, words] of wrong) expect(await readTheme(theme(fields))).toContain(words);
  expect(await readTheme("{")).toMatch(/^themes\/dusk\.json is skipped\. It is not valid JSON/);
  for (const name of ["dark", "system", "Dusk", "-a", "a".repeat(49)])
    expect(await readTheme(theme(), name)).toContain("Name it");
});

test("a folder gives at most 32 themes and 192 KiB", async () => {
  const countOf = async (files, text) => {
    const themes = Array.from({ length: files }, (_, index) => [`themes/t${index}.json`, text]);
    const { look, skipped } = await readLook(folderWith(Object.fromEntries(themes)));
    return [look.themes.length, skipped.length];
  };
  expect(await countOf(33, theme())).toEqual([32, 1]);
  expect(await countOf(7, theme({ name: "Plain" }).padEnd(32 * 1024))).toEqual([6, 1]);
});
