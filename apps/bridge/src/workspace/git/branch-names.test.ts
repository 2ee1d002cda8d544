import fc from "fast-check";
import { expect, test } from "vitest";
import { findClash, slug, uniqueBranch } from "./branch-names.ts";

const SEED = { seed: 1 };

test.for([
  ["Crème brûlée!", "creme-brulee"],
  ["🎉", "thread"],
  ["a".repeat(50), "a".repeat(40)],
  ["Make the checkout page load faster on slow phones", "make-the-checkout-page-load-faster-on"],
])("the slug of %s is %s", ([title, expected]) => {
  expect(slug(title)).toBe(expected);
});

test("any text gives a short slug of plain words", () => {
  const titles = fc.oneof(fc.string({ unit: "binary" }), fc.string({ size: "medium" }));
  fc.assert(
    fc.property(titles, (title) => {
      expect(slug(title)).toMatch(/^(?=.{1,40}$)[a-z0-9]+(-[a-z0-9]+)*$/);
    }),
    SEED,
  );
});

test("a name clashes with its folders, its contents and its other spellings", () => {
  expect(findClash("release", ["main", "release/1"])).toBe("release/1");
  expect(findClash("release/1/fix", ["release/1"])).toBe("release/1");
  expect(findClash("Main", ["main"])).toBe("main");
  expect(findClash("release", ["releases", "pre/release"])).toBeUndefined();
});

test("a unique branch never clashes, and a free name is kept", () => {
  const part = fc.constantFrom("a", "A", "b", "a-2", "a-b");
  const name = fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
  fc.assert(
    fc.property(name, fc.array(name), (wanted, existing) => {
      const branch = uniqueBranch(wanted, existing);
      expect(findClash(branch, existing)).toBeUndefined();
      expect(branch === wanted).toBe(findClash(wanted, existing) === undefined);
    }),
    SEED,
  );
});
