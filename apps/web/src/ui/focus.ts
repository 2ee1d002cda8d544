/** Dialogs, menus and toasts. When one goes, the focus returns to the page under it. */
const OVERLAY = ".popover, [data-kb-top-layer]";
/** Marks what stands for a row that is not a list item. Pressing it must do no harm. */
const ROW_STOP = "[data-row-stop]";
/** Marks an element that can have the focus only until the user moves on. */
const RESTING = "data-focus-resting";

/** An element and then its ancestors, each with the neighbours that it had. */
type Place = { element: HTMLElement; neighbours: (Element | null)[] }[];

/** Nothing that takes keys has the focus. */
export const isFocusFree = (): boolean => document.activeElement?.matches(`body, [${RESTING}]`) ?? true;

/**
 * When what has the focus is removed, and nothing else takes it, it goes to the next row or else to what is left around
 * it. It never goes to another button, where a second Enter could remove more.
 */
export function keepFocusInPlace(): void {
  let latest: Place = [];
  let inPage: Place = [];
  const recover = (): void => {
    const lost = latest[0]?.element;
    if (!lost || lost.isConnected || document.activeElement !== document.body) return;
    const overlay = latest.find(({ element }) => element.matches(OVERLAY))?.element;
    focusNear(overlay && !overlay.isConnected ? inPage : latest);
  };
  // After whatever comes in its place has had its turn.
  const removals = new MutationObserver(() => latest[0]?.element.isConnected || setTimeout(recover));
  addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLElement)) return;
    latest = placeOf(target);
    if (!target.closest(OVERLAY)) inPage = latest;
    removals.disconnect();
    for (const { element } of latest) removals.observe(element.parentNode ?? element, { childList: true });
  });
  // The user gave the focus up, as by a click on the background.
  addEventListener("focusout", ({ target, relatedTarget }) => {
    const left = inPage;
    if (relatedTarget || target !== left[0]?.element) return;
    setTimeout(() => {
      if (inPage === left && latest === left && left[0]?.element.isConnected && document.hasFocus())
        inPage = [];
    });
  });
}

function placeOf(element: HTMLElement | null): Place {
  if (!element || element === document.body) return [];
  const neighbours = [element.nextElementSibling, element.previousElementSibling];
  return [{ element, neighbours }, ...placeOf(element.parentElement)];
}

function focusNear(place: Place): void {
  const main = document.querySelector("main");
  const candidates = place.flatMap(({ element, neighbours }) => {
    if (element.isConnected) return element.contains(main) ? [] : element;
    return neighbours.map((row) => (row?.matches("li") ? row : row?.querySelector(ROW_STOP)));
  });
  [...candidates, main].some((candidate) => candidate instanceof HTMLElement && focusOrRest(candidate));
}

function focusOrRest(element: HTMLElement): boolean {
  const focus = (): boolean => {
    element.focus({ preventScroll: true });
    return document.activeElement === element;
  };
  if (focus()) return true;
  if (element.hasAttribute("tabindex")) return false;

  const resting = new AbortController();
  const end = (): void => {
    resting.abort();
    element.removeAttribute("tabindex");
    element.removeAttribute(RESTING);
  };
  element.tabIndex = -1;
  element.toggleAttribute(RESTING, true);
  // If a click could focus it, keys would no longer scroll what was clicked inside it.
  for (const type of ["blur", "pointerdown"]) element.addEventListener(type, end, { signal: resting.signal });
  if (focus()) return true;
  end();
  return false;
}
