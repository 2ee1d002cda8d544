import { type Chord, type KeyPress, matchesChord } from "@trestle/protocol/chords";
import { onCleanup } from "solid-js";
import { useEnvironment } from "../client/context.ts";
import { toast } from "../ui/toasts.tsx";
import { bindings, IS_APPLE, keybindingsFile, setKeybindingsFile } from "./bindings.ts";
import { type Command, commands, findCommand, runCommand } from "./command-registry.ts";
import { isDialogOpen } from "./dialog-host.tsx";
import { contextHolds } from "./key-context.ts";

export { registerDefaultBindings } from "./bindings.ts";

const KEY_LABELS: Record<string, string> = {
  arrowup: "↑",
  arrowdown: "↓",
  arrowleft: "←",
  arrowright: "→",
  pageup: "PageUp",
  pagedown: "PageDown",
  escape: "Esc",
  enter: IS_APPLE ? "↵" : "Enter",
};

/** A chord as this platform writes it. */
export function chordLabel({ key, ctrlKey, altKey, shiftKey, metaKey }: Chord): string {
  const modifiers = IS_APPLE
    ? [ctrlKey && "⌃", altKey && "⌥", shiftKey && "⇧", metaKey && "⌘"]
    : [ctrlKey && "Ctrl+", metaKey && "Meta+", shiftKey && "Shift+", altKey && "Alt+"];
  return modifiers.filter(Boolean).join("") + (KEY_LABELS[key] ?? key.charAt(0).toUpperCase() + key.slice(1));
}

export function shortcutFor(commandId: string): string | undefined {
  const binding = bindings().findLast(({ command }) => command === commandId);
  return binding && chordLabel(binding.chord);
}

/** For a control's tooltip. */
export function withShortcut(label: string, commandId: string): string {
  const shortcut = shortcutFor(commandId);
  return shortcut ? `${label} (${shortcut})` : label;
}

/** A chord that a text field needs for typing, moving or sending. */
export function isTypingKey(chord: Chord): boolean {
  return !(chord.ctrlKey || chord.metaKey || chord.altKey || /^f\d/.test(chord.key));
}

/** The command that a press would run now. A rule whose command cannot run leaves the key to the rule before it. */
export function commandFor(press: KeyPress): Command | undefined {
  return bindings()
    .filter((binding) => matchesChord(press, binding.chord) && binding.condition(contextHolds))
    .filter((binding) => !(isTypingKey(binding.chord) && contextHolds("inputFocus")))
    .map(({ command }) => findCommand(command))
    .findLast((command) => command !== undefined && (command.overDialog || !isDialogOpen()));
}

/** The chords that a focused plugin frame should forward. Reactive. */
export function boundChords(): Chord[] {
  const allowed = new Set(commands().flatMap((command) => (command.consequential ? [] : command.id)));
  return bindings()
    .filter((binding) => allowed.has(binding.command) && !isTypingKey(binding.chord))
    .map(({ chord }) => chord);
}

/** A key that is held down must not approve the next request too, nor stop the next turn. */
function runForKey(command: Command, { repeat }: KeyPress): void {
  if (!repeat || command.repeats) runCommand(command);
}

/** Runs the command for a key that a frame reports, and says whether there was one. A frame can invent keys. */
export function runForwardedKey(press: KeyPress): boolean {
  const command = commandFor(press);
  if (!command || command.consequential) return false;
  runForKey(command, press);
  return true;
}

function followKeybindingsFile(): void {
  const { api, isOwner } = useEnvironment();
  if (!isOwner) return;
  const subscription = api.keybindings.watch.subscribe(undefined, {
    onData(file) {
      const description = file.problems.find((problem) => !keybindingsFile()?.problems.includes(problem));
      if (description) toast({ tone: "warning", title: "keybindings.json has a problem", description });
      setKeybindingsFile(file);
    },
  });
  onCleanup(subscription.unsubscribe);
}

export function listenForShortcuts(): void {
  followKeybindingsFile();
  const onKeyDown = (event: KeyboardEvent): void => {
    // Autofill sends a keydown that has no key.
    const command = event.key && !event.defaultPrevented ? commandFor(event) : undefined;
    if (!command) return;
    event.preventDefault();
    runForKey(command, event);
  };
  window.addEventListener("keydown", onKeyDown);
  onCleanup(() => window.removeEventListener("keydown", onKeyDown));
}
