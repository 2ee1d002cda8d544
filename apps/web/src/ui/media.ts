import { type Accessor, createSignal } from "solid-js";

/** For module scope: the listener lasts as long as the page. */
export function matchesMedia(query: string): Accessor<boolean> {
  const list = matchMedia(query);
  const [matches, setMatches] = createSignal(list.matches);
  list.addEventListener("change", () => setMatches(list.matches));
  return matches;
}

/** Below Tailwind's `md`, where the sidebar is a sheet and panels fill the screen. */
export const isNarrow = matchesMedia("(width < 48rem)");

export const isTouch = matchesMedia("(pointer: coarse)");

const [isPageVisible, setPageVisible] = createSignal(!document.hidden);
document.addEventListener("visibilitychange", () => setPageVisible(!document.hidden));

export { isPageVisible };

const [isWindowFocused, setWindowFocused] = createSignal(document.hasFocus());
// Focus that moves into a plugin's frame also blurs the window, and is still in the document a moment later.
for (const event of ["focus", "blur"])
  window.addEventListener(event, () => setTimeout(() => setWindowFocused(document.hasFocus())));

export { isWindowFocused };
