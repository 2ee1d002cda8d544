import { onCleanup } from "solid-js";
import { matchKeyBindingPress, parseKeybinding } from "tinykeys";
import { isDialogOpen } from "../ui/dialog-host.tsx";
import { findCommand, runCommand } from "./registry.ts";

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

// Browsers keep Mod+N, Mod+T and Mod+W for themselves.
const BINDINGS: { key: string; command: string }[] = [
  { key: "$mod+K", command: "palette.open" },
  { key: "$mod+Shift+O", command: "thread.new" },
  { key: "$mod+[", command: "thread.previous" },
  { key: "$mod+]", command: "thread.next" },
  { key: "$mod+.", command: "thread.stop" },
  { key: "$mod+Shift+Enter", command: "approval.approve" },
  { key: "$mod+I", command: "composer.focus" },
  { key: "$mod+B", command: "sidebar.toggle" },
  { key: "$mod+\\", command: "panel.toggle" },
  { key: "$mod+,", command: "settings.open" },
];

const APPLE_SYMBOLS: Record<string, string> = { $mod: "⌘", Shift: "⇧", Alt: "⌥", Enter: "↵" };

/** A command's key as this platform writes it. */
export function shortcutFor(commandId: string): string | undefined {
  const parts = BINDINGS.find(({ command }) => command === commandId)?.key.split("+");
  return IS_APPLE
    ? parts?.map((part) => APPLE_SYMBOLS[part] ?? part).join("")
    : parts?.join("+").replace("$mod", "Ctrl");
}

/** For a control's tooltip. */
export function withShortcut(label: string, commandId: string): string {
  const shortcut = shortcutFor(commandId);
  return shortcut ? `${label} (${shortcut})` : label;
}

export function listenForShortcuts(): void {
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.defaultPrevented || isDialogOpen()) return;
    const binding = BINDINGS.findLast(({ key }) =>
      parseKeybinding(key).every((press) => matchKeyBindingPress(event, press)),
    );
    const command = binding && findCommand(binding.command);
    if (!command) return;
    event.preventDefault();
    // A key that is held down must not approve the next request too.
    if (!(event.repeat && command.consequential)) runCommand(command);
  };
  window.addEventListener("keydown", onKeyDown);
  onCleanup(() => window.removeEventListener("keydown", onKeyDown));
}
