// A part's own elements are out of sight. These make them answer as the copies on the page would.
import type { ForwardedEvent } from "@trestle/protocol/mirror";

const boxes = new WeakMap<Element, DOMRect>();
let viewport: ForwardedEvent["viewport"] | null = null;
let focused: Element | null = null;

export const isOffstage = (node: Element): boolean => node.closest("[data-offstage]") !== null;

/** Takes in what an event tells of the page, so that a menu can be placed under the button that opened it. */
export function learnFrom(event: ForwardedEvent, target: Element): void {
  viewport = event.viewport;
  if (event.type === "focusin" || event.type === "focusout")
    focused = event.type === "focusin" ? target : null;
  let element: Element | null = target;
  for (const box of event.boxes) {
    if (element) boxes.set(element, new DOMRect(...box));
    element = element?.parentElement ?? null;
  }
}

interface Listeners {
  /** A field has changed in a way that a MutationObserver cannot see. */
  onValue(element: Element): void;
  onFocus(element: Element): void;
}

export function disguiseOffstageElements({ onValue, onFocus }: Listeners): void {
  const { getBoundingClientRect } = Element.prototype;
  Element.prototype.getBoundingClientRect = function () {
    return boxes.get(this) ?? getBoundingClientRect.call(this);
  };

  const { focus } = HTMLElement.prototype;
  HTMLElement.prototype.focus = function (options) {
    if (isOffstage(this)) onFocus(this);
    else focus.call(this, options);
  };

  overrideGetter(Document.prototype, "activeElement", () => (focused?.isConnected ? focused : undefined));
  overrideGetter(window, "innerWidth", () => viewport?.[0]);
  overrideGetter(window, "innerHeight", () => viewport?.[1]);
  // The user is in the frame's own panel again, which measures the frame.
  for (const type of ["pointerover", "focusin", "resize"]) {
    const forget = ({ isTrusted }: Event): void => {
      if (isTrusted) viewport = null;
    };
    addEventListener(type, forget, { capture: true });
  }

  for (const [{ prototype }, name] of [
    [HTMLInputElement, "value"],
    [HTMLInputElement, "checked"],
    [HTMLTextAreaElement, "value"],
    [HTMLSelectElement, "value"],
    [HTMLOptionElement, "selected"],
  ] as const) {
    const { set } = Object.getOwnPropertyDescriptor(prototype, name) ?? {};
    Object.defineProperty(prototype, name, {
      set(this: Element, value: unknown) {
        set?.call(this, value);
        onValue(this);
      },
    });
  }
}

function overrideGetter(owner: object, name: string, override: () => unknown): void {
  const { get } = Object.getOwnPropertyDescriptor(owner, name) ?? {};
  Object.defineProperty(owner, name, {
    get() {
      return override() ?? get?.call(this);
    },
  });
}
