import { region } from "./playwright.ts";

export const sidebar = (page) => region(page, "sidebar");
export const rows = (page) => sidebar(page).locator("[data-thread-row]");
export const row = (page, title) => rows(page).filter({ hasText: title }).last();

/** Threads of one new project, with no turn yet. */
export async function threads(bridge, ...titles) {
  const project = await bridge.addProject();
  const made = [];
  for (const title of titles) made.push(await bridge.newThread(project, undefined, { title }));
  return made;
}
