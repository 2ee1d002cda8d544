/** What gets the focus when the frame next does. */
let last: EventTarget | null = null;

/** A browser forgets where the focus was in a frame once it leaves, and the user would type into nothing. */
export function restoreFocusOnReturn(): void {
  addEventListener("focusin", ({ target, isTrusted }) => {
    // A part's events are replayed from the page, and an edge would send the focus straight out again.
    if (isTrusted) last = target instanceof Element && target.matches("[data-edge]") ? null : target;
  });
  addEventListener("focus", () => {
    if (document.activeElement === document.body && last instanceof HTMLElement)
      last.focus({ preventScroll: true });
  });
}

/**
 * Until the user comes to the frame, `focus()` only says where they will begin. The page cannot undo it reliably, since
 * it hears of it from another process, at no fixed time, and cannot tell it from a click.
 */
export function deferFocusUntilEntered(): void {
  let isEntered = false;
  for (const type of ["focus", "pointerdown"])
    addEventListener(type, () => (isEntered = true), { capture: true, once: true });
  const { focus } = HTMLElement.prototype;
  HTMLElement.prototype.focus = function (options) {
    if (isEntered || document.hasFocus()) focus.call(this, options);
    else last = this;
  };
}
