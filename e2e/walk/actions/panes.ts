import { sidebarLink } from "../../support/environments.ts";
import { button } from "../../support/page.ts";
import { composer, expect, region } from "../../support/playwright.ts";
import { typeInto } from "./typing.ts";

const pane = (page, which) => page.locator(`[data-pane=${which}]`);

const neighbourOf = ({ threads, place }) =>
  threads.find((thread) => thread !== place.thread && thread.environment === place.environment);

/** Takes the thread beside as the place, and the one that was left as the one beside. */
async function crossOver(world) {
  const [to, left] = [world.beside, world.place.thread];
  world.beside = left;
  await world.arrive(new RegExp(to.id));
  await expect(pane(world.page, "focused").locator("h1")).toHaveText(to.title);
  return to.title;
}

export const paneActions = [
  {
    name: "open a thread beside",
    weight: 4,
    when: ({ place }) => place.thread !== undefined,
    async run(world) {
      world.beside = neighbourOf(world);
      // A thread that needs the user has a second row.
      await button(world.page, `Actions for ${world.beside.title}`).last().locator("../..").hover();
      await button(world.page, `Actions for ${world.beside.title}`).last().click();
      await world.page.getByRole("menuitem", { name: "Open beside" }).click();
      const title = await crossOver(world);
      await world.press("ControlOrMeta+\\");
      await expect(region(world.page, "right-panel")).toBeVisible();
      return title;
    },
  },
  {
    name: "go to the other pane",
    weight: 8,
    inPanes: "only",
    async run(world) {
      const { page, beside } = world;
      await world.pick([
        () => pane(page, "other").locator("h1").click({ force: true }),
        () => composer(pane(page, "other")).focus(),
        () => page.keyboard.press("ControlOrMeta+Alt+o"),
        () => sidebarLink(page, beside.title).click(),
      ])();
      return crossOver(world);
    },
  },
  {
    name: "type in the pane that has the focus",
    weight: 3,
    inPanes: "only",
    run: (world) => typeInto(world, composer(pane(world.page, "focused")), world.place.name),
  },
  {
    name: "close a pane",
    weight: 3,
    inPanes: "only",
    async run(world) {
      const stays = world.beside;
      world.beside = undefined;
      await world.runFromPalette("Close this pane");
      await expect(world.page.locator("[data-pane]")).toHaveCount(0);
      return world.arrive(new RegExp(stays.id));
    },
  },
];
