import { TERMINAL_LIMITS } from "@trestle/protocol/limits";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Screen } from "./screen.ts";

const newScreen = () => new Screen({ cols: 20, rows: 6 }, { reply() {}, attention() {} });
const write = (screen, data) => new Promise((drawn) => screen.write(data, drawn));

const before = fc.array(
  fc.constantFrom(
    ...[
      "old text",
      "\r\n",
      "\x1b[H",
      "\x1b[41m",
      "\x1b[3;5r",
      "\x1b[6;1H",
      "\x1b[?1049h",
      "\x1b[?7l",
      "\x1b[4h",
    ],
    ...["\x1b[", "\x1b]0;title"],
  ),
);
const lines = fc.array(fc.constantFrom("1", "中文", "\t", "a line that is too long to fit", "\r", "\n", ""), {
  minLength: 1,
});

test("leaving out what would scroll away changes neither the screen nor the scrollback", async () => {
  let shortened = 0;
  const property = fc.asyncProperty(before, lines, async (start, parts) => {
    const flood = Array.from(
      { length: TERMINAL_LIMITS.scrollbackLines + 100 },
      (_, index) => `${index}${parts[index % parts.length]}`,
    ).join("\r\n");
    const [whole, brief] = [newScreen(), newScreen()];
    for (const screen of [whole, brief]) await write(screen, start.join(""));
    const lasting = brief.whatLastsOf(flood);
    if (lasting !== flood) shortened++;
    await write(whole, flood);
    await write(brief, lasting);
    expect(brief.snapshot()).toEqual(whole.snapshot());
  });
  await fc.assert(property, { seed: 11, numRuns: 30 });
  expect(shortened).toBeGreaterThan(5);
});
