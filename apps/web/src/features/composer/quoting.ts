import { newId } from "@trestle/protocol/ids";
import type { Thread } from "@trestle/protocol/thread";
import type { Environment } from "../../client/environment.ts";
import { findCommand, runCommand } from "../../workbench/command-registry.ts";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { closeSheet } from "../../workbench/layout.ts";
import { Draft, INLINE_PASTE_CHARACTERS } from "./draft.ts";

export const linesLabel = (path: string, first: number, last: number): string =>
  first === last ? `${path}:${first}` : `${path}:${first}-${last}`;

/** Puts text after what the user has written. */
export function appendToMessage(environment: Environment, thread: Thread, text: string): void {
  const draft = new Draft(environment.drafts, thread.id);
  if (text.length > INLINE_PASTE_CHARACTERS && thread.kind === "acp")
    draft.pastes.set([...draft.pastes.get(), text]);
  else draft.text.set(`${[draft.text.get().trimEnd(), text].filter(Boolean).join("\n\n")}\n`);
}

export function goToMessage(environment: Environment, thread: Thread): void {
  const draft = new Draft(environment.drafts, thread.id);
  closeSheet();
  if (thread.kind === "acp") return void runCommand(findCommand("composer.focus"));
  const send = (): void =>
    environment.outbox.send(thread.id, { id: newId(), text: draft.text.get().trimEnd(), files: [] });
  openDialog(() => import("./message-dialog.tsx"), { text: draft.text, onSend: send });
}

export function addToMessage(environment: Environment, thread: Thread, text: string): void {
  appendToMessage(environment, thread, text);
  goToMessage(environment, thread);
}
