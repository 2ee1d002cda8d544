/** A browser forgets where the focus was in a frame once it leaves, and the user would type into nothing. */
export function restoreFocusOnReturn(): void {
  let last: EventTarget | null = null;
  addEventListener("focusin", ({ target, isTrusted }) => {
    // A part's events are replayed from the page, and an edge would send the focus straight out again.
    if (isTrusted) last = target instanceof Element && target.matches("[data-edge]") ? null : target;
  });
  addEventListener("focus", () => {
    if (document.activeElement === document.body && last instanceof HTMLElement)
      last.focus({ preventScroll: true });
  });
}
