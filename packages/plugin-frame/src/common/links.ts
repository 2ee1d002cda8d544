import type { CommonApp } from "./app.ts";
import { lastOnWindow } from "./keys.ts";

/** The sandbox opens no windows, and a link that the frame followed would unload the plugin. */
export function forwardLinks(app: CommonApp): void {
  const open = (url: string): void => void app.openLink(url).catch(console.error);
  const follow = (event: MouseEvent): void => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    const href = link?.getAttribute("href");
    if (href == null || event.defaultPrevented || event.button > 1) return;
    event.preventDefault();
    if (href.startsWith("#")) document.getElementById(href.slice(1))?.scrollIntoView();
    else open(href);
  };
  // A plugin may stop the event before it reaches the window.
  const watch = (event: MouseEvent): void => {
    const stop = event.stopPropagation.bind(event);
    event.stopPropagation = () => {
      stop();
      queueMicrotask(() => follow(event));
    };
  };
  for (const type of ["click", "auxclick"] as const) {
    addEventListener(type, watch, { capture: true });
    lastOnWindow(type, follow);
  }
  window.open = (url) => {
    if (url) open(String(url));
    return null;
  };
}

/** A frame with no origin is given no clipboard, so the app writes to it. */
export function forwardClipboard(app: CommonApp): void {
  const writeText = (text: unknown): Promise<void> => app.copy(String(text));
  Object.defineProperty(navigator, "clipboard", { value: { writeText }, configurable: true });
}
