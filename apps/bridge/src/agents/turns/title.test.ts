import { LIMITS } from "@trestle/protocol/limits";
import { expect, test } from "vitest";
import { titleFrom } from "./title.ts";

const title = (text, attachments = []) => titleFrom({ id: "", text, attachments });

test("a title is the first line, cut at a word and never inside a character", () => {
  expect(title("\r\n  Fix   it\r\nsoon")).toBe("Fix it");
  expect(title("word ".repeat(30))).toBe(`${"word ".repeat(11)}word…`);
  expect(title("🎉".repeat(70))).toBe(`${"🎉".repeat(60)}…`);
});

test("a message with no text is named after its file, within the limit for titles", () => {
  expect(title("", [{ name: "shot.png" }])).toBe("shot.png");
  expect(title("", [{ name: "x".repeat(255) }]).length).toBeLessThanOrEqual(LIMITS.titleCharacters);
  expect(titleFrom(undefined)).toBe("New thread");
});
