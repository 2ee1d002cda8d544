/** A browser forgets where the focus was in a frame once it leaves, and the user would type into nothing. */
export function restoreFocusOnReturn(): void {
  let last: EventTarget | null = null;
  addEventListener("focusin", ({ target }) => {
    last = target;
  });
  addEventListener("focus", () => {
    if (document.activeElement === document.body && last instanceof HTMLElement)
      last.focus({ preventScroll: true });
  });
}
