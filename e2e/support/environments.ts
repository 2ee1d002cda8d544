import { TestBridge } from "./bridge.ts";
import { button } from "./page.ts";
import { test as base, expect, region } from "./playwright.ts";

/** `bridge` is called Desk and serves the page. `other` is a second bridge, called Cloud. */
export const test = base.extend({
  bridge: async ({ scratch }, use) => {
    scratch.writeConfig({ name: "Desk" });
    await use(await scratch.start());
  },
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  other: async ({}, use) => {
    const other = new TestBridge({ name: "Cloud" });
    await use(await other.start());
    // A test may have frozen it.
    other.child.kill("SIGCONT");
    await other.dispose();
  },
});

export const sidebarLink = (page, name) => region(page, "sidebar").getByRole("link", { name }).last();

export const listRow = (page, list, text) =>
  page.getByRole("list", { name: list, exact: true }).getByRole("listitem").filter({ hasText: text });

export async function submitLink(page, link) {
  await button(page, "Add by link").click();
  await page.getByLabel("Pairing link").fill(link);
  await button(page, "Connect").click();
}

/** From Settings → Environments. */
export async function addEnvironment(page, other, terms = {}) {
  await submitLink(page, (await other.api.access.pair.mutate(terms)).url);
  await expect(listRow(page, "Environments", "Cloud")).toContainText("Connected");
}

/** Everything in the page's IndexedDB, as text. */
export const stored = (page) =>
  page.evaluate(async () => {
    const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const store = (await result(indexedDB.open("trestle"))).transaction("values").objectStore("values");
    return JSON.stringify(await Promise.all([result(store.getAllKeys()), result(store.getAll())]));
  });
