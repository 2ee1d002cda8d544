import fc from "fast-check";
import { expect, test } from "vitest";
import { diffFile } from "./diff.ts";

const lines = fc.array(fc.constantFrom("a", "b", "", "+c", "-d", "\\e", "é\r"), { maxLength: 30 });
const textOf = (all) => all.map((line) => `${line}\n`).join("");

test("the hunks turn the old text into the new", () => {
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const { hunks, additions, deletions } = diffFile("file", textOf(before), textOf(after));
      const patched = [...before];
      for (const hunk of hunks.toReversed()) {
        const without = (sign) => hunk.lines.filter((line) => line[0] !== sign).map((line) => line.slice(1));
        expect(patched.splice(hunk.oldStart - 1, without("+").length, ...without("-"))).toEqual(without("+"));
      }
      expect(patched).toEqual(after);
      expect(additions - deletions).toBe(after.length - before.length);
    }),
    { seed: 1 },
  );
});

test("a huge change is cut, and says by how much", () => {
  const diff = diffFile("file", null, "a line of text\n".repeat(20_000));
  expect(diff).toMatchObject({ created: true, additions: 20_000 });
  expect(diff.omittedLines).toBeGreaterThan(0);
  expect(diff.hunks[0].lines.length + diff.omittedLines).toBe(20_000);
});
