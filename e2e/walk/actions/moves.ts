import { sidebarLink } from "../../support/environments.ts";
import { button } from "../../support/page.ts";
import { expect, pick } from "../../support/playwright.ts";
import { eventually } from "../world.ts";

const SECTIONS = [
  "Providers",
  "Projects",
  "Keybindings",
  "Notifications",
  "Archive",
  "Appearance",
  "Plugins",
  "Environments",
  "Access",
];

const PAGES = [
  ["Go home", /^\/$/],
  ["Go to tasks", /^\/tasks$/],
  ["Go to usage", /^\/usage$/],
  ["Go to pull requests", /^\/pull-requests$/],
];

export async function openSection(world, section) {
  await world.runFromPalette(`Settings: ${section}`);
  return world.arrive(new RegExp(`^/settings/${section.toLowerCase()}$`));
}

/** Does something that leads to another address, whichever that is. */
async function follow(world, leave) {
  const entry = () => world.page.evaluate(() => navigation.currentEntry.id);
  const left = await entry();
  await leave();
  await eventually(entry).not.toBe(left);
  return world.arrive(/^\//);
}

export const moveActions = [
  {
    name: "open a thread",
    weight: 12,
    async run(world) {
      const { id, title } = world.pick(world.threads);
      if (world.showsThreadList && world.pick([true, true, false]))
        await sidebarLink(world.page, title).click();
      else await world.runFromPalette(title);
      return world.arrive(new RegExp(id));
    },
  },
  {
    name: "step to the next thread",
    weight: 3,
    run: (world) => follow(world, () => world.press(world.pick(["ControlOrMeta+]", "ControlOrMeta+["]))),
  },
  { name: "open Settings", weight: 3, run: (world) => openSection(world, world.pick(SECTIONS)) },
  {
    name: "open a page",
    weight: 3,
    async run(world) {
      const [command, path] = world.pick(PAGES);
      await world.runFromPalette(command);
      return world.arrive(path);
    },
  },
  {
    name: "open a task",
    weight: 3,
    async run(world) {
      const { key, title } = world.pick(world.tasks);
      await world.runFromPalette(title);
      return world.arrive(new RegExp(`^/tasks/${key}$`));
    },
  },
  {
    name: "switch environment",
    weight: 8,
    when: ({ place }) => /^\/(tasks|settings\/(providers|projects|plugins))$/.test(place.path),
    run(world) {
      const { name } = world.environments.find((other) => other !== world.place.environment);
      return follow(world, async () => {
        await pick(world.page, "Environment", name);
        await expect(button(world.page, `Environment: ${name}`)).toBeVisible();
      });
    },
  },
  {
    name: "go back",
    weight: 3,
    overDialog: true,
    // A dialog closes only with a thread. The walk began a few pages in, so there is always a way back from one.
    when: ({ place }) => place.thread !== undefined,
    async run(world) {
      const name = await follow(world, () => world.page.evaluate(() => history.back()));
      world.dialog = undefined;
      return name;
    },
  },
];
