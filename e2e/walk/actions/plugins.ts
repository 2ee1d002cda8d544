import { button } from "../../support/page.ts";
import { expect, region } from "../../support/playwright.ts";
import { tab } from "../../support/web-halves.ts";
import { typeInto } from "./typing.ts";

/** A panel, replaced parts, Trestle's members, and a sidecar with a frame in the sidebar. Each has one frame for as long as it is on. */
export const PLUGINS = [
  { id: "notes", name: "Notes", frame: "Notes", inEach: true },
  { id: "focus-layout", name: "Focus layout", frame: "Focus layout" },
  { id: "members", name: "Members", frame: "Members" },
  { id: "scheduler", name: "Scheduler", frame: "Schedules button" },
];

async function toggle(world, environment, turn) {
  const plugin = world.pick(PLUGINS.filter(({ inEach }) => inEach || environment === world.main));
  const on = !environment.plugins.delete(plugin.id);
  if (on) environment.plugins.add(plugin.id);
  await turn(plugin, on);
  const redrawn = region(world.page, "sidebar").locator("trestle-piece").first();
  await expect(redrawn).toBeAttached({ attached: world.main.plugins.has("focus-layout") });
  return `${plugin.name} of ${environment.name} is ${on ? "on" : "off"}`;
}

/** For a field in a frame, which is looked at only when the walk comes back to it. */
async function typeAgain(world, field, spot) {
  await expect(field).toHaveValue(world.typed.get(spot) ?? "");
  await typeInto(world, field, spot);
}

export const pluginActions = [
  {
    name: "turn a plugin on or off from elsewhere",
    weight: 3,
    overDialog: true,
    run(world) {
      const environment = world.pick([world.main, ...world.environments]);
      const { plugins } = environment.bridge.api;
      return toggle(world, environment, ({ id }, on) => plugins[on ? "enable" : "disable"].mutate({ id }));
    },
  },
  {
    name: "turn a plugin on or off",
    weight: 15,
    when: ({ place }) => place.path === "/settings/plugins",
    run: (world) =>
      toggle(world, world.place.environment, async ({ name }, on) => {
        const toggle = world.page.getByRole("switch", { name: `Run ${name}` });
        await toggle.click();
        await expect(toggle).toBeChecked({ checked: on });
      }),
  },
  {
    name: "type a note",
    weight: 4,
    when: ({ place }) => place.thread !== undefined && place.environment.plugins.has("notes"),
    async run(world) {
      await tab(world.page, "Notes").click();
      const field = world.page.frameLocator('iframe[title="Notes"]:not([inert])').getByRole("textbox");
      await typeAgain(world, field, `the note of ${world.place.name}`);
    },
  },
  {
    name: "type a schedule's prompt",
    weight: 2,
    when: ({ main }) => main.plugins.has("scheduler"),
    async run(world) {
      const { page } = world;
      const form = page.frameLocator('iframe[title="Schedules"]');
      await button(page.frameLocator('[title="Schedules button"]'), "Schedules").click();
      await button(form, "New schedule").click();
      await typeAgain(world, form.getByLabel("Prompt"), "a schedule");
      await button(page.getByRole("dialog"), "Close").click();
    },
  },
];
