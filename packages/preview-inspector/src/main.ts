// The bridge puts this script at the top of every previewed page. It tells the Preview panel what happens there.
import type { PageOrder } from "@trestle/protocol/preview";
import { keepCookies } from "./cookies.ts";
import { reportErrors } from "./errors.ts";
import { point } from "./pointer.ts";
import { report } from "./report.ts";

const STARTED = Symbol.for("trestle.inspector");
const ADDRESS_CHECK_MS = 250;

const currentPath = (): string => location.pathname + location.search + location.hash;

/** A browser that blocks third-party cookies gives a framed page none. */
function hasStorage(): boolean {
  try {
    return localStorage.length >= 0;
  } catch {
    return false;
  }
}

function start(): void {
  let path = currentPath();
  let pointing = new AbortController();
  report({ type: "loaded", path, hasStorage: hasStorage() });
  reportErrors();
  // No event tells of pushState in every browser.
  setInterval(() => {
    if (path === currentPath()) return;
    path = currentPath();
    report({ type: "moved", path });
  }, ADDRESS_CHECK_MS);
  addEventListener("message", (event: MessageEvent<Partial<PageOrder> | null>) => {
    if (event.source !== top || typeof event.data?.trestlePointing !== "boolean") return;
    event.stopImmediatePropagation();
    pointing.abort();
    pointing = new AbortController();
    if (event.data.trestlePointing) point(pointing);
  });
}

// A framework that takes over the whole document expects only its own elements there.
document.currentScript?.remove();
if (!(STARTED in window)) {
  Object.assign(window, { [STARTED]: true });
  if (isSecureContext) keepCookies();
  // Not in a tab of its own, and not in a frame that the page itself has made.
  if (parent !== top && parent.parent === top) start();
}
