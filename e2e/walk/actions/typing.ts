import { button } from "../../support/page.ts";
import { composer } from "../../support/playwright.ts";
import { pluginRow } from "../../support/plugins.ts";
import { openSection } from "./moves.ts";

/** Replaces a field's text with one that is found nowhere else, and notes where it should be from now on. */
export async function typeInto(world, field, spot) {
  const text = `Typed at step ${world.step}.`;
  await field.fill(text);
  world.typed.set(spot, text);
}

export const typingActions = [
  {
    name: "type in the composer",
    weight: 4,
    when: ({ place }) => place.thread !== undefined || place.path === "/",
    run: (world) => typeInto(world, composer(world.page), world.place.name),
  },
  {
    name: "type a task's description",
    weight: 20,
    when: ({ place }) => place.path.startsWith("/tasks/"),
    async run(world) {
      const { page, place } = world;
      const field = page.getByRole("textbox", { name: "Description" });
      // Leaving the field saves it, and the button comes back when that is done.
      await page.getByRole("heading", { level: 1 }).click();
      await button(page, world.typed.has(place.name) ? "Edit description" : "Add a description…").click();
      await typeInto(world, field, place.name);
    },
  },
  {
    name: "open a plugin's settings",
    weight: 2,
    when: ({ form }) => !form,
    async run(world) {
      await openSection(world, "Plugins");
      await button(pluginRow(world.page, "form"), "Settings").click();
      world.form = `the settings of a plugin of ${world.place.environment.name}`;
    },
  },
  {
    name: "type a plugin's setting",
    weight: 25,
    when: ({ form }) => form !== undefined,
    run: (world) => typeInto(world, world.page.getByRole("textbox", { name: "city" }), world.form),
  },
];
