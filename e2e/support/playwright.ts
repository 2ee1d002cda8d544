import { test as base, expect } from "@playwright/test";
import { TestBridge } from "./bridge.ts";

export { expect };

export const test = base.extend({
  /** A scratch home whose bridge is not started yet. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  scratch: async ({}, use) => {
    const bridge = new TestBridge();
    await use(bridge);
    await bridge.dispose();
  },
  bridge: async ({ scratch }, use) => use(await scratch.start()),
  /** Fails the test if the page throws. */
  page: async ({ page }, use) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await use(page);
    expect(errors).toEqual([]);
  },
});

/** Pairs the page's browser, as the owner unless `terms` say otherwise, and goes to `path`. */
export async function pair(page, bridge, path = "/", terms = {}) {
  const { url } = await bridge.api.access.pair.mutate(terms);
  await page.goto(url.replace("/#", `${path}#`));
  await expect(page.getByRole("main")).toHaveAttribute("data-t3-region", "main");
}

/** A new project and thread, open in the page. */
export async function openThread(page, bridge, prompt, settings) {
  const thread = await bridge.newThread(await bridge.addProject(), prompt, settings);
  await pair(page, bridge, `/threads/${thread.id}`);
  await expect(composer(page)).toBeVisible();
  return thread;
}

export const region = (page, name) => page.locator(`[data-t3-region="${name}"]`);

export const composer = (page) => page.getByRole("textbox", { name: "Message", exact: true });

export async function send(page, text) {
  await composer(page).fill(text);
  await composer(page).press("Enter");
}

/** Chooses from one of the app's pickers, such as Access or Model. */
export async function pick(page, picker, option) {
  await page.getByRole("button", { name: `${picker}:` }).click();
  await page.getByRole("option", { name: option }).click();
}
