import { finder } from "@medv/finder";
import { report } from "./report.ts";

const SELECTOR_DEADLINE_MS = 300;
const CONTROLS = "button, a[href], summary, [role=button]";
const POINTING_LOOK =
  "* { cursor: crosshair !important } iframe, embed, object { pointer-events: none !important }";

/** Lets the user pick an element. The page scrolls as usual, and hears no click. */
export function point(lifetime: AbortController): void {
  const { signal } = lifetime;
  const outline = document.createElement("div");
  outline.style.cssText =
    "all: initial; position: fixed; z-index: 2147483647; pointer-events: none; background: #5c7cfa33; outline: 2px solid #5c7cfa";
  // A modal dialog covers all that is outside it.
  ([...document.querySelectorAll("dialog:modal")].at(-1) ?? document.documentElement).append(outline);
  const look = new CSSStyleSheet();
  look.replaceSync(POINTING_LOOK);
  document.adoptedStyleSheets.push(look);
  signal.addEventListener("abort", () => {
    outline.remove();
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== look);
  });

  const mark = (event: PointerEvent): void => {
    const { left = 0, top = 0, width = 0, height = 0 } = elementOf(event)?.getBoundingClientRect() ?? {};
    Object.assign(outline.style, {
      left: `${left}px`,
      top: `${top}px`,
      width: `${width}px`,
      height: `${height}px`,
    });
  };
  // Not at the click, which a disabled control never gets.
  const pick = (event: PointerEvent): void => {
    const element = elementOf(event);
    if (!element || event.button !== 0) return;
    event.stopImmediatePropagation();
    lifetime.abort();
    const untilNextInput = new AbortController();
    silence(["touchend", "mousedown", "mouseup", "click"], untilNextInput.signal);
    for (const type of ["pointerdown", "keydown"])
      addEventListener(type, () => untilNextInput.abort(), { capture: true, signal: untilNextInput.signal });
    // biome-ignore lint/performance/useDomNodeTextContent: it is what shows, without scripts and hidden text
    const text = element instanceof HTMLElement ? element.innerText : (element.textContent ?? "");
    const tag = /^<[^>]*>/.exec((element.cloneNode() as Element).outerHTML)?.[0] ?? element.localName;
    report({
      type: "picked",
      selector: finder(outermostHost(element), { timeoutMs: SELECTOR_DEADLINE_MS }),
      tag,
      text: text.trim(),
    });
  };
  const cancel = ({ key }: KeyboardEvent): void => {
    if (key !== "Escape") return;
    lifetime.abort();
    report({ type: "cancelled" });
  };
  const options = { signal, capture: true };
  addEventListener("pointermove", mark, options);
  addEventListener("pointerup", pick, options);
  addEventListener("keydown", cancel, options);
  // A menu that closes at a click outside it would be gone before it was picked.
  silence(["pointerdown", "mousedown"], signal);
}

function silence(types: string[], signal: AbortSignal): void {
  const swallow = (event: Event): void => {
    if (!event.isTrusted) return;
    event.stopImmediatePropagation();
    event.preventDefault();
  };
  for (const type of types) addEventListener(type, swallow, { signal, capture: true, passive: false });
}

function elementOf(event: Event): Element | undefined {
  const found = event.composedPath().find((target) => target instanceof Element);
  return found?.closest(CONTROLS) ?? found;
}

/** No selector reaches into a shadow tree. */
function outermostHost(element: Element): Element {
  const root = element.getRootNode();
  return root instanceof ShadowRoot ? outermostHost(root.host) : element;
}
