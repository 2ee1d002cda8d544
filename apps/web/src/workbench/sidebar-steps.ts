/** Rows, and plugins' frames that have rows of their own. */
const STOPS = "a[href], button[aria-expanded]:not([aria-haspopup]), iframe[data-has-rows]";

/** Fired at a stop that has just been given focus. Its `detail` is the step. */
export const STEPPED_IN = "sidebar-step";

/** Moves focus to the next row above or below, if there is one. */
export function stepInSidebar(from: Element, step: -1 | 1): void {
  const stops = [...(from.closest("[data-t3-region=sidebar]")?.querySelectorAll<HTMLElement>(STOPS) ?? [])];
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const next = stops.filter((stop) => from.compareDocumentPosition(stop) & side).at(step > 0 ? 0 : -1);
  next?.focus();
  next?.dispatchEvent(new CustomEvent(STEPPED_IN, { detail: step }));
}

export function followArrowKeys(event: KeyboardEvent): void {
  const { key, target } = event;
  if (key !== "ArrowDown" && key !== "ArrowUp") return;
  if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof Element && target.matches(STOPS)))
    return;
  event.preventDefault();
  stepInSidebar(target, key === "ArrowDown" ? 1 : -1);
}
