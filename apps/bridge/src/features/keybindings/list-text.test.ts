import { expect, test } from "vitest";
import { appendItem, removeItem } from "./list-text.ts";

test.each([
  ['[{"a":1},{"b":2}]', 1, '[{"a":1}]'],
  ['[{"a":1},{"b":2}]', 0, '[{"b":2}]'],
  ["[\n  1,\n]", 0, "[\n]"],
  ["[\r\n  1, // one, first\r\n  // two\r\n  2\r\n]", 1, "[\r\n  1 // one, first\r\n  // two\r\n]"],
  ["[\n  1 /* , */ ,\n  2\n]", 0, "[\n   /* , */ \n  2\n]"],
])("removes from %j item %i, and nothing else", (text, index, expected) => {
  expect(removeItem(text, index)).toBe(expected);
});

test.each([
  ["", '[\n  { "a": 1 }\n]\n'],
  ["// mine", '// mine\n[\n  { "a": 1 }\n]\n'],
  ["[1,]", '[1,\n  { "a": 1 }\n]'],
  ["[\r\n  1 // one\r\n]\r\n", '[\r\n  1, // one\r\n  { "a": 1 }\r\n]\r\n'],
])("appends to %j", (text, expected) => {
  expect(appendItem(text, { a: 1 })).toBe(expected);
});
