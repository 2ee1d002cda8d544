import type { App } from "./app.ts";

const LINE_PX = 20;

/** The frame lies over its slot and not inside it, so the browser would not scroll the page from within it. */
export function forwardScrolling(app: App, isOn: () => boolean): void {
  const scroll = (event: Event, pixels: number): void => {
    if (isOn() && !event.composedPath().some((node) => canScroll(node, pixels))) void app.scroll(pixels);
  };
  addEventListener("wheel", (event) => scroll(event, event.deltaY * (event.deltaMode === 0 ? 1 : LINE_PX)));

  // Screen coordinates, because the frame moves under the finger.
  let lastY = 0;
  const track = (event: TouchEvent): void => {
    const y = event.touches[0]?.screenY ?? lastY;
    if (event.type === "touchmove") scroll(event, lastY - y);
    lastY = y;
  };
  addEventListener("touchstart", track);
  addEventListener("touchmove", track);
}

function canScroll(node: EventTarget, pixels: number): boolean {
  if (!(node instanceof Element) || !/auto|scroll/.test(getComputedStyle(node).overflowY)) return false;
  return pixels < 0 ? node.scrollTop > 0 : node.scrollHeight - node.clientHeight - node.scrollTop >= 1;
}
