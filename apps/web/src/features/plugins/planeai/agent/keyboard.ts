import type { Terminal } from "@trestle/protocol/terminal";
import { type Accessor, createEffect, createSignal, on, onCleanup } from "solid-js";
import { isFocusFree } from "../../../../ui/focus.ts";
import { isTouch } from "../../../../ui/media.ts";
import { isDialogOpen } from "../../../../workbench/dialog-host.tsx";
import { useThread } from "../../../../workbench/thread-context.ts";
import type { Admission } from "../contribution.tsx";

const TAKES_KEYS = "input, textarea, select, iframe, [contenteditable], [role=menu], [role=listbox]";

export interface Keyboard {
  /** Call it for each new frame, before the plugin runs. */
  admit(frame: HTMLIFrameElement): Admission;
  focus(): void;
  /** This page asked for a handoff, so the terminal gets the keyboard here and not in other tabs. */
  passToTerminal(): void;
}

/** A provider's frame has the keyboard as a terminal would: when its pane does, and never over a dialog. */
export function createKeyboard(handoff: Accessor<Terminal | undefined>): Keyboard {
  const { terminals } = useThread();
  const [passing, setPassing] = createSignal(false);
  let frame: HTMLIFrameElement | undefined;
  /** It is mounting while the user is elsewhere. */
  let uninvited = false;
  let lastFocused: Element | null = document.activeElement;

  const isFree = (): boolean => isFocusFree() && !isDialogOpen();

  // A script in a frame can call `focus()` whenever it likes.
  const takeBack = (): void => {
    if (document.activeElement !== frame || !(uninvited || isDialogOpen())) return;
    if (lastFocused instanceof HTMLElement) lastFocused.focus();
  };
  const listening = new AbortController();
  const { signal } = listening;
  onCleanup(() => listening.abort());
  addEventListener("focusin", () => (lastFocused = document.activeElement), { signal });
  // Only after the event does the document name the frame as its active element.
  addEventListener("blur", () => setTimeout(takeBack), { signal });

  createEffect(() => {
    const terminal = handoff();
    if (!terminal || !passing()) return;
    setPassing(false);
    terminals.reveal(terminal, { focus: true });
  });
  // After the closed tab has left the page.
  const returnFromTerminal = (): unknown => setTimeout(() => isFree() && !isTouch() && frame?.focus());
  createEffect(on(handoff, (now, before) => before && !now && returnFromTerminal()));

  return {
    focus: () => frame?.focus(),
    passToTerminal: () => setPassing(true),
    admit(latest) {
      // Opening the thread gives its pane the keyboard, unless the user has begun to type while the agent started.
      const opening = !frame && !document.activeElement?.closest(TAKES_KEYS) && !isDialogOpen();
      frame = latest;
      uninvited = !(opening || isFree());
      if (!uninvited && !isTouch()) latest.focus();
      const settle = (): void => {
        takeBack();
        uninvited = false;
      };
      return { uninvited, settle: () => setTimeout(settle) };
    },
  };
}
