import { onCleanup } from "solid-js";

/** A browser drops the focus and the scroll offsets of whatever is moved. The returned function puts them back. */
export function createPlaceKeeper(): (move: () => void) => void {
  const offsets = new Map<Element, [left: number, top: number]>();
  const record = ({ target }: Event): void => {
    // Or each would keep its whole page in memory, long after that was left.
    for (const element of offsets.keys()) if (!element.isConnected) offsets.delete(element);
    if (target instanceof Element) offsets.set(target, [target.scrollLeft, target.scrollTop]);
  };
  document.addEventListener("scroll", record, { capture: true });
  onCleanup(() => document.removeEventListener("scroll", record, { capture: true }));

  return (move) => {
    const focused = document.activeElement;
    const watcher = new MutationObserver(() => {});
    watcher.observe(document.body, { childList: true, subtree: true });
    move();
    const added = watcher.takeRecords().flatMap(({ addedNodes }) => [...addedNodes]);
    watcher.disconnect();

    for (const [element, offset] of offsets)
      if (added.some((node) => node.contains(element))) element.scrollTo(...offset);
    if (focused instanceof HTMLElement && document.activeElement === document.body)
      focused.focus({ preventScroll: true });
  };
}
