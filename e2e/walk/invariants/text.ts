import { eventually } from "../world.ts";

/** All that the walk has typed and the page shows, in a field or as saved text. */
const shownTexts = (page) =>
  page.evaluate(() => {
    const values = [...document.querySelectorAll("input, textarea")].map(({ value }) => value);
    const found = [document.body.textContent, ...values].join(" ").match(/Typed at step \d+\./g);
    return [...new Set(found)].sort();
  });

export const textInvariants = [
  {
    name: "typed text is where it was typed, and nowhere else",
    async check({ page, place, beside, form, dialog, typed }) {
      const expected = [place.name, beside?.title, form, dialog].flatMap((spot) => typed.get(spot) ?? []);
      await eventually(() => shownTexts(page)).toEqual(expected.sort());
    },
  },
];
