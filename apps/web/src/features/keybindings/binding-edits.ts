import type { KeybindingRule } from "@trestle/protocol/keybindings";
import { canBothHold } from "@trestle/protocol/when";
import { type Binding, bindings, defaultBindings, isSameChord } from "../../workbench/bindings.ts";

export interface RuleChange {
  remove: KeybindingRule[];
  add: KeybindingRule[];
}

/** The change to `keybindings.json` that takes a key away, whether the file or a default gave it. */
export function removalOf({ key, command, when, chord, custom }: Binding): RuleChange {
  const isDefault = defaultBindings().some(
    (other) => other.command === command && isSameChord(other.chord, chord),
  );
  return {
    remove: custom ? [{ key, command, when }] : [],
    add: isDefault ? [{ key, command: `-${command}` }] : [],
  };
}

/** The keys of other commands that the same press could run. */
export function conflictsWith({
  chord,
  command,
  when,
}: Pick<Binding, "chord" | "command" | "when">): Binding[] {
  return bindings().filter(
    (other) => other.command !== command && isSameChord(other.chord, chord) && canBothHold(other.when, when),
  );
}
