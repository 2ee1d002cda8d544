import fc from "fast-check";
import { expect, test } from "vitest";
import { findMentions, formatMention } from "./mentions.ts";

test.for([
  ["See @a.ts, then @b/c.ts.", ["a.ts", "b/c.ts"]],
  ['@"my file.txt" and @"my file.txt"', ["my file.txt"]],
  ["Fix it (see @a.ts).", ["a.ts"]],
  ["Write to me@example.test @ noon @!", []],
])("%s", ([text, paths]) => {
  expect(findMentions(text)).toEqual(paths);
});

test("any file's name survives being mentioned", () => {
  const name = fc.string({ unit: fc.constantFrom(...'a中 "\\.!()@/\n'), minLength: 1 });
  fc.assert(
    fc.property(name, (path) => {
      expect(findMentions(`Read ${formatMention(path)}, "please"`)).toEqual([path]);
    }),
    { seed: 1 },
  );
});
