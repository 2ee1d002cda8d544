import { join } from "node:path";
import { t3PluginWeb } from "@trestle/plugin-sdk/vite";
import { build } from "vite";
import { ROOT } from "./bridge.ts";
import { expect, openThread, region } from "./playwright.ts";
import { runPlugin } from "./plugins.ts";

// As a plugin written for T3 Code imports them.
const IMPORTS = `
  import React, { useContext, useEffect, useRef, useState } from "react";
  import { createPortal } from "react-dom";
  import * as Atom from "@t3tools/plugin-sdk/atom";
  import * as hooks from "@t3tools/plugin-sdk/atom-react";
  import * as ui from "@t3tools/plugin-sdk/ui";
  import { defineWebPlugin } from "@t3tools/plugin-sdk/web";`;

/** Builds JSX with the Vite preset. It is the body of an async `activate(api)`, where `panel(Component)` adds a tab. */
export async function bundle(body) {
  const entry = join(ROOT, "e2e/web-half.jsx");
  const code = `${IMPORTS}
    export default defineWebPlugin({ async activate(api) {
      const panel = (component, name = api.id) => api.rightPanel.register({ name, title: name, component });
      ${body}
    } });`;
  const source = {
    name: "source",
    resolveId: (id) => (id === entry ? id : null),
    load: (id) => (id === entry ? code : null),
  };
  const [{ output }] = await build({
    root: join(ROOT, "e2e"),
    configFile: false,
    logLevel: "silent",
    plugins: [source, t3PluginWeb({ entry })],
    build: { write: false, minify: true },
  });
  return output[0].code;
}

export const runWebHalf = async (bridge, id, body, parts = {}, how = "install") =>
  runPlugin(bridge, id, { ...parts, web: await bundle(body) }, how);

export const frameElement = (page, id) => page.locator(`iframe[title="${id}"]`);
/** The newest, since in a reload the old frame stays until its cleanups have run. */
export const frameOf = (page, id) => frameElement(page, id).last().contentFrame();

/** Runs a function in a plugin's frame, as its own code would. */
export const inFrame = (page, id, work, input) =>
  frameOf(page, id)
    .locator("body")
    .evaluate((_, [source, given]) => new Function(`return ${source}`)()(given), [String(work), input]);

export const tab = (page, name) => region(page, "right-panel").getByRole("tab", { name, exact: true });

/** Opens a tab of the right panel, and returns the frame that draws it. */
export async function showTab(page, id, name = id) {
  await tab(page, name).click();
  await expect(frameElement(page, id)).not.toHaveAttribute("inert");
  return frameOf(page, id);
}

/** Runs a web half called `demo`, and shows its panel in a new thread. */
export async function openPanel(page, bridge, body, parts) {
  const plugin = await runWebHalf(bridge, "demo", body, parts);
  const thread = await openThread(page, bridge);
  return { plugin, thread, frame: await showTab(page, "demo") };
}

export async function runFromPalette(page, title) {
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox").fill(title);
  await page.getByRole("option", { name: title }).click();
}

/** Goes to a section of Settings without loading the page again. */
export async function openSettings(page, section) {
  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await page.getByRole("link", { name: section, exact: true }).click();
}

export const toasts = (page) => page.getByRole("region", { name: "Notifications" });

export const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
