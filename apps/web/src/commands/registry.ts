import { type Accessor, createSignal, onCleanup } from "solid-js";
import type { Icon } from "../ui/button.tsx";
import { attempt } from "../ui/toasts.tsx";

export interface Command {
  id: string;
  title: string;
  keywords?: string;
  icon?: Icon;
  /** It approves, lands or destroys something, so a key that a plugin's frame forwards must never run it. */
  consequential?: boolean;
  /** Its key works while a dialog is open. */
  overDialog?: boolean;
  run(): unknown;
}

const [sources, setSources] = createSignal<Accessor<Command[]>[]>([]);

/** Offers commands to the palette and the keyboard while the calling component lives. List only what can run now. */
export function registerCommands(source: Accessor<Command[]>): void {
  setSources((all) => [...all, source]);
  onCleanup(() => setSources((all) => all.filter((other) => other !== source)));
}

export function commands(): Command[] {
  return sources().flatMap((source) => source());
}

export function findCommand(id: string): Command | undefined {
  return commands().find((command) => command.id === id);
}

export function runCommand(command: Command | undefined): void {
  if (command) void attempt(`${command.title} failed`, command.run);
}
