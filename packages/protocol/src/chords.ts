// Plugin frames import this module, so it uses neither zod nor the DOM.

/** The part of a `KeyboardEvent` that decides what a key does. It can be posted between frames. */
export interface KeyPress {
  key: string;
  code: string;
  ctrlKey: boolean;
  metaKey: boolean;
  altKey: boolean;
  shiftKey: boolean;
  repeat: boolean;
}

/** A key and the modifiers held with it, with `mod` already turned into this platform's Ctrl or Command. */
export interface Chord extends Pick<KeyPress, "ctrlKey" | "metaKey" | "altKey" | "shiftKey"> {
  /** In lower case: `k`, `[`, `enter`, `space`, `arrowup`, `f5`. */
  key: string;
}

const US_PUNCTUATION: Record<string, string> = {
  Backquote: "`",
  Minus: "-",
  Equal: "=",
  BracketLeft: "[",
  BracketRight: "]",
  Backslash: "\\",
  Semicolon: ";",
  Quote: "'",
  Comma: ",",
  Period: ".",
  Slash: "/",
};

/**
 * The chord that a press is written as. A key goes by what it types, unless Shift made a symbol of it or it types
 * no ASCII (Cyrillic, or Option on a Mac). Then it goes by its place on a US keyboard, as the digits always do.
 */
export function chordOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: KeyPress): Chord {
  const typed = key === " " ? "space" : key.toLowerCase();
  const place = US_PUNCTUATION[code] ?? /^(?:Key|Digit)(.)$/.exec(code)?.[1]?.toLowerCase();
  const isPlain = /^[a-z]$/.test(typed) || (/^[!-~]$/.test(typed) && !shiftKey && !code.startsWith("Digit"));
  return { key: isPlain ? typed : (place ?? typed), ctrlKey, metaKey, altKey, shiftKey };
}

export function matchesChord(press: KeyPress, chord: Chord): boolean {
  return (
    press.ctrlKey === chord.ctrlKey &&
    press.metaKey === chord.metaKey &&
    press.altKey === chord.altKey &&
    press.shiftKey === chord.shiftKey &&
    (chordOf(press).key === chord.key || press.key.toLowerCase() === chord.key)
  );
}

type Modifier = Exclude<keyof Chord, "key">;

const MODIFIERS = new Map<string, Modifier>([
  ["cmd", "metaKey"],
  ["meta", "metaKey"],
  ["ctrl", "ctrlKey"],
  ["control", "ctrlKey"],
  ["alt", "altKey"],
  ["option", "altKey"],
  ["shift", "shiftKey"],
]);

const ALIASES = new Map([
  ["esc", "escape"],
  ["return", "enter"],
  ["up", "arrowup"],
  ["down", "arrowdown"],
  ["left", "arrowleft"],
  ["right", "arrowright"],
]);

const KEY_NAME =
  /^(?:\S|space|enter|escape|tab|backspace|delete|insert|home|end|page(?:up|down)|arrow(?:up|down|left|right)|f(?:1?\d|2[0-4]))$/u;

/** Reads `mod+shift+k`, in any case and order. Undefined unless it is modifiers and one known key. */
export function parseChord(text: string, isApple: boolean): Chord | undefined {
  const chord = { key: "", ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };
  // A plus at the very end is the key.
  for (const part of text
    .normalize()
    .toLowerCase()
    .trim()
    .split(/\+(?!$)/)) {
    const word = part.trim();
    const modifier = MODIFIERS.get(word === "mod" ? (isApple ? "cmd" : "ctrl") : word);
    if (modifier) chord[modifier] = true;
    else if (chord.key !== "" || word === "") return undefined;
    else chord.key = ALIASES.get(word) ?? word;
  }
  return KEY_NAME.test(chord.key) ? chord : undefined;
}

/** The reverse of `parseChord`. It writes `mod` where it can, so that the text suits every platform. */
export function writeChord({ key, ctrlKey, metaKey, altKey, shiftKey }: Chord, isApple: boolean): string {
  const [mod, other] = isApple ? [metaKey, ctrlKey && "ctrl"] : [ctrlKey, metaKey && "meta"];
  return [mod && "mod", other, shiftKey && "shift", altKey && "alt", key].filter(Boolean).join("+");
}
