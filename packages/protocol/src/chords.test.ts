import { expect, test } from "vitest";
import { chordOf, matchesChord, parseChord, writeChord } from "./chords.ts";

const NONE = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false, repeat: false };
const press = (key, code, held) => ({ ...NONE, key, code, ...held });

test.each([
  ["mod+k", press("K", "KeyK", { ctrlKey: true }), "Caps Lock"],
  ["mod+k", press("k", "KeyV", { ctrlKey: true }), "Dvorak"],
  ["mod+k", press("л", "KeyK", { ctrlKey: true }), "Russian"],
  ["alt+k", press("˚", "KeyK", { altKey: true }), "Option on a Mac"],
  ["mod+[", press("ü", "BracketLeft", { ctrlKey: true }), "German"],
  ["mod+1", press("&", "Digit1", { ctrlKey: true }), "French"],
  ["mod+shift+[", press("{", "BracketLeft", { ctrlKey: true, shiftKey: true }), "a shifted symbol"],
  ["mod++", press("+", "NumpadAdd", { ctrlKey: true }), "the plus key"],
  ["mod+space", press(" ", "Space", { ctrlKey: true }), "the space bar"],
])("%s is recorded and matched as %j (%s)", (text, pressed) => {
  expect(writeChord(chordOf(pressed), false)).toBe(text);
  expect(matchesChord(pressed, parseChord(text, false))).toBe(true);
});

test("a chord needs exactly its modifiers, and a Latin letter never goes by its place", () => {
  const chord = parseChord("mod+k", false);
  expect(matchesChord(press("K", "KeyK", { ctrlKey: true, shiftKey: true }), chord)).toBe(false);
  expect(matchesChord(press("k", "KeyK", { metaKey: true }), chord)).toBe(false);
  expect(matchesChord(press("t", "KeyK", { ctrlKey: true }), chord)).toBe(false);
});

test("mod is Command on a Mac, and spelling is free", () => {
  expect(parseChord(" Option + Mod + Esc ", true)).toEqual(parseChord("cmd+alt+escape", false));
  expect(parseChord("alt+e\u0301", true).key).toBe("é");
  expect(writeChord(parseChord("control+meta+up", true), true)).toBe("mod+ctrl+arrowup");
});

test.each(["", "mod", "mod+", "mod+k+j", "mod+k mod+s", "hyper+k", "mod+entr", "constructor+k"])(
  "%j is no chord",
  (text) => expect(parseChord(text, false)).toBeUndefined(),
);
