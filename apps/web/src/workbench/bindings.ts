import { type Chord, parseChord, writeChord } from "@trestle/protocol/chords";
import type { KeybindingRule, KeybindingsFile } from "@trestle/protocol/keybindings";
import { type Condition, parseWhen } from "@trestle/protocol/when";
import { type Accessor, createMemo, createRoot, createSignal } from "solid-js";
import { createRegistry } from "../ui/registry.ts";
import { DEFAULT_BINDINGS } from "./default-bindings.ts";

export const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

export interface Binding extends KeybindingRule {
  chord: Chord;
  condition: Condition;
  /** It comes from `keybindings.json`. */
  custom: boolean;
}

const offered = createRegistry<KeybindingRule>();
export const [keybindingsFile, setKeybindingsFile] = createSignal<KeybindingsFile>();
export const customRules = (): KeybindingRule[] => keybindingsFile()?.rules ?? [];

/**
 * Adds default keys while the calling component lives, such as `{key: "Mod+Shift+P", command}` for a plugin's
 * shortcut. They win over Trestle's own, later ones over earlier ones, and the user's over them all.
 */
export const registerDefaultBindings: (source: Accessor<KeybindingRule[]>) => void = offered.register;

export function isSameChord(first: Chord, second: Chord): boolean {
  return writeChord(first, IS_APPLE) === writeChord(second, IS_APPLE);
}

function applyRules(earlier: Binding[], rules: KeybindingRule[], custom: boolean): Binding[] {
  let result = [...earlier];
  for (const rule of rules) {
    const chord = parseChord(rule.key, IS_APPLE);
    const condition = parseWhen(rule.when ?? "true");
    if (!chord || !condition) continue;
    if (!rule.command.startsWith("-")) result.push({ ...rule, chord, condition, custom });
    else
      result = result.filter((old) => `-${old.command}` !== rule.command || !isSameChord(old.chord, chord));
  }
  return result;
}

export function defaultBindings(): Binding[] {
  return applyRules([], [...DEFAULT_BINDINGS, ...offered.items()], false);
}

/** Every key in force. Of those that match a press, the last wins. */
export const bindings = createRoot(() =>
  createMemo(() => applyRules(defaultBindings(), customRules(), true)),
);
