import { onCleanup } from "solid-js";

const HAS_ANCHORS = CSS.supports("anchor-name", "--a");
const names = new WeakMap<HTMLElement, string>();
let named = 0;

/** Above the page's content, and below its handles and menus. */
const LOWEST_LAYER = 5;

/** A target may be in a phone's full-screen panel, or in a plugin's own dialog. Coming later, a tie is enough. */
function layerOf(target: HTMLElement): number {
  let layer = LOWEST_LAYER;
  for (let element: Element | null = target; element; element = element.parentElement)
    layer = Math.max(LOWEST_LAYER, Number.parseInt(getComputedStyle(element).zIndex, 10) || layer);
  return layer;
}

/** Keeps a fixed element exactly over another, until the calling effect runs again. */
export function cover(element: HTMLElement, target: HTMLElement): void {
  const layer = `z-index:${layerOf(target)}`;
  onCleanup(() => element.removeAttribute("style"));
  if (HAS_ANCHORS) {
    const name = names.get(target) ?? `--plugin-anchor-${++named}`;
    names.set(target, name);
    target.style.setProperty("anchor-name", name);
    element.style.cssText = `${layer};position-anchor:${name};position-visibility:always;top:anchor(top);left:anchor(left);width:anchor-size(width);height:anchor-size(height)`;
    return;
  }
  // A frame behind while scrolling, in browsers from before anchor positioning.
  let request = 0;
  const follow = (): void => {
    const { top, left, width, height } = target.getBoundingClientRect();
    element.style.cssText = `${layer};top:${top}px;left:${left}px;width:${width}px;height:${height}px`;
    request = requestAnimationFrame(follow);
  };
  follow();
  onCleanup(() => cancelAnimationFrame(request));
}
