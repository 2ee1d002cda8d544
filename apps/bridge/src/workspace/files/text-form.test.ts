import fc from "fast-check";
import { expect, test } from "vitest";
import { inFormOf, toTextFile } from "./text-form.ts";

const edited = (original, edit) => {
  const bytes = Buffer.from(original);
  return inFormOf(bytes, edit(toTextFile(bytes, bytes.length).text)).toString();
};

test("text that was not changed is saved byte for byte", () => {
  const piece = fc.constantFrom("a", "é", "😀", " ", "\n", "\r\n", "\r", "\uFEFF");
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      expect(edited(pieces.join(""), (text) => text)).toBe(pieces.join(""));
    }),
    { seed: 19, numRuns: 500 },
  );
});

test.for([
  ["LF", "a\nb\n", "a\nB\nnew\n"],
  ["CRLF and a byte order mark", "\uFEFFa\r\nb\r\n", "\uFEFFa\r\nB\r\nnew\r\n"],
  ["no final newline", "a\r\nb", "a\r\nB\r\nnew"],
  ["mixed endings", "a\nb\r\nc\nd\n", "a\nB\r\nnew\r\nc\nd\n"],
])("an edit of a file with %s keeps its form", ([, original, expected]) => {
  expect(edited(original, (text) => text.replace("b", "B\nnew"))).toBe(expected);
});
