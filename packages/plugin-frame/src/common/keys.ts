import { type Chord, matchesChord } from "@trestle/protocol/chords";
import type { CommonApp } from "./app.ts";

let chords: Chord[] = [];

export function setChords(latest: Chord[]): void {
  chords = latest;
}

/** The app's shortcuts work while the frame has focus, unless the plugin has used the key itself. */
export function forwardKeys(app: CommonApp): void {
  lastOnWindow("keydown", (event) => forwardKey(app, event));
}

export function forwardKey(app: CommonApp, event: KeyboardEvent): void {
  if (!event.isTrusted || event.defaultPrevented || event.isComposing) return;
  if (!chords.some((chord) => matchesChord(event, chord))) return;
  event.preventDefault();
  const { key, code, ctrlKey, metaKey, altKey, shiftKey, repeat } = event;
  void app.pressKey({ key, code, ctrlKey, metaKey, altKey, shiftKey, repeat });
}

/** Listens after every listener that the plugin has, even those on the window itself. */
export function lastOnWindow<Type extends keyof WindowEventMap>(
  type: Type,
  listener: (event: WindowEventMap[Type]) => void,
): void {
  const moveToEnd = (): void => {
    removeEventListener(type, listener);
    addEventListener(type, listener);
  };
  addEventListener(type, moveToEnd, { capture: true });
}
