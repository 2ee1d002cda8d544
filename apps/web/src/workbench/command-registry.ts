import type { Accessor } from "solid-js";
import type { Icon } from "../ui/button.tsx";
import { createRegistry } from "../ui/registry.ts";
import { attempt } from "../ui/toasts.tsx";
import { useIsAddressed } from "./thread-scope.ts";

export interface Command {
  id: string;
  title: string;
  keywords?: string;
  icon?: Icon;
  /** It approves, lands or destroys something, so a key that a plugin's frame forwards must never run it. */
  consequential?: boolean;
  /** It runs again and again while its key is held. */
  repeats?: boolean;
  /** Its key works while a dialog is open. */
  overDialog?: boolean;
  run(): unknown;
}

const registry = createRegistry<Command>();

/**
 * Offers commands to the palette and the keyboard while the calling component lives. List only what can run now.
 * Those from a thread's page are listed, and run, only while that thread is in the address.
 */
export function registerCommands(source: Accessor<Command[]>): void {
  const isAddressed = useIsAddressed();
  const confine = (command: Command): Command => ({
    ...command,
    run() {
      if (!isAddressed()) throw new Error("Its thread is no longer on screen.");
      return command.run();
    },
  });
  registry.register(() => (isAddressed() ? source().map(confine) : []));
}

export const commands: Accessor<Command[]> = registry.items;

export type CommandName = Pick<Command, "id" | "title">;

const announced = createRegistry<CommandName>();

/** Names commands that only some pages offer, so that they can be given a key from anywhere. */
export const announceCommands: (source: Accessor<CommandName[]>) => void = announced.register;

export const announcedCommands: Accessor<CommandName[]> = announced.items;

export function findCommand(id: string): Command | undefined {
  return commands().find((command) => command.id === id);
}

export function runCommand(command: Command | undefined): void {
  if (command) void attempt(`${command.title} failed`, command.run);
}
