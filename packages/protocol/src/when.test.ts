import { expect, test } from "vitest";
import { canBothHold, parseWhen } from "./when.ts";

test.each([
  ["yes", true],
  ["unknown", false],
  ["!unknown && true", true],
  ["yes || no && no", true],
  ["(yes || no) && no", false],
  ["!!yes&&!(no||false)", true],
])("%s is %s", (text, expected) => {
  expect(parseWhen(text)((name) => name === "yes")).toBe(expected);
});

test.each(["", "a &&", "a & b", "(a", "a)", "a b", "a == b", "()", "!"])("%j is no clause", (text) => {
  expect(parseWhen(text)).toBeUndefined();
});

test("two clauses overlap unless no state satisfies both", () => {
  expect(canBothHold(undefined, "a")).toBe(true);
  expect(canBothHold("a || b", "!a")).toBe(true);
  expect(canBothHold("a && b", "!a")).toBe(false);
  expect(canBothHold("false", undefined)).toBe(false);
});
