import { expect } from "../../support/playwright.ts";

export const healthInvariants = [
  {
    name: "the console has no error",
    start(world) {
      world.errors = [];
      world.page.on("pageerror", (error) => world.errors.push(error.stack));
      world.page.on(
        "console",
        (line) => line.type() === "error" && world.errors.push(`${line.text()} ${line.location().url}`),
      );
    },
    check: async ({ errors }) => expect(errors).toEqual([]),
  },
  {
    name: "the page was loaded once",
    start(world) {
      world.loads = 0;
      world.page.on("domcontentloaded", () => world.loads++);
    },
    check: async ({ loads }) => expect(loads).toBe(1),
  },
];
