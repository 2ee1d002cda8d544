// Keeps a gesture from reaching a control that it was not aimed at. The app and each plugin's frame run this.

/** About as long as it takes to see a change and hold back a click. */
export const SETTLE_MS = 400;
/** A pointer can be inside a control's box and still outside its rounded corner. */
const CORNER_PX = 2;

const CONTROL =
  "button, input:is([type=button], [type=submit]), [role=button], [role=menuitem], [role=option], [role=switch]";
/** It approves, stops, lands or deletes something. */
const CONSEQUENTIAL = "[data-consequential], .button[data-variant*=destructive]";

/** Where the mouse is, or where a finger last landed. */
let pointer: PointerEvent | undefined;
/** The consequential control that the mouse is known to be on. */
let hovered: HTMLElement | undefined;
/** The controls that take no click yet, each with the timer that ends its wait. */
const settling = new Map<HTMLElement, ReturnType<typeof setTimeout>>();

/** Call it before anything else listens to the window. */
export function guardGestures(): void {
  followPointer();
  guardClicks();
  guardHeldKeys();
}

/** For a consequential control that has just appeared, or now acts on something else. */
export function noteArrival(control: HTMLElement): void {
  // A finger may be on its way to any place.
  if (matchMedia("(hover: none)").matches || (pointer && covers(control, pointer))) settle(control);
}

/** Only the pointer waits. The keyboard had to be moved to the control, and is never held up. */
function settle(control: HTMLElement): void {
  if (control.ariaDisabled === "true" && !settling.has(control)) return;
  hovered = control;
  control.ariaDisabled = "true";
  control.style.pointerEvents = "none";
  fadeIn(control);
  const end = (): void => {
    settling.delete(control);
    control.ariaDisabled = null;
    control.style.pointerEvents = "";
  };
  clearTimeout(settling.get(control));
  settling.set(control, setTimeout(end, SETTLE_MS));
}

function followPointer(): void {
  listen("pointerover", (event) => {
    const control = closest(event, CONSEQUENTIAL);
    const isTouch = event.pointerType === "touch";
    const isNew = isTouch ? event.timeStamp - (pointer?.timeStamp ?? 0) < SETTLE_MS : control !== hovered;
    // The pointer was at this place already, so it is the control that came.
    if (control && isNew && pointer && covers(control, pointer)) settle(control);
    if (control || !isAround(event, hovered)) hovered = control;
    pointer = event;
  });
  listen("pointermove", (event) => {
    pointer = event;
  });
  listen("pointerout", (event) => {
    if (!event.relatedTarget && event.pointerType !== "touch") pointer = undefined;
  });
}

function guardClicks(): void {
  let firstLabel: string | undefined;
  let isRefused = false;

  const misaimedAt = (event: MouseEvent): HTMLElement | undefined => {
    const waiting = [...settling.keys()].find((one) => isAround(event, one) && covers(one, event, 0));
    // Browsers count taps that are far apart as double. A second tap on one control makes it settle instead.
    if (waiting || event.detail < 2 || pointer?.pointerType === "touch") return waiting;
    // Clicking fast on what stays the same and does no harm, such as Next, is meant.
    const control = closest(event, CONTROL);
    return control && (control.matches(CONSEQUENTIAL) || labelOf(control) !== firstLabel)
      ? control
      : undefined;
  };

  listen("pointerdown", () => {
    isRefused = false;
  });
  // A pointer event does not count clicks, and a menu acts as soon as the button is up.
  for (const type of ["mousedown", "pointerup", "mouseup", "click"] as const) {
    listen(type, (event) => {
      const isByKey = type === "click" && event.detail === 0;
      if (isByKey) return;
      if (event.detail === 1) firstLabel = labelOf(closest(event, CONTROL));
      const control = isRefused ? undefined : misaimedAt(event);
      if (control) fadeIn(control);
      isRefused ||= control !== undefined;
      if (isRefused) swallow(event);
      if (type === "click") isRefused = false;
    });
  }
}

/** A held Enter or Space presses nothing again, and Enter does not follow the focus into another field. */
function guardHeldKeys(): void {
  let pressedOn: EventTarget | undefined;
  listen("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    const [target] = event.composedPath();
    if (!event.repeat) pressedOn = target;
    else if (closest(event, CONTROL) || (event.key === "Enter" && target !== pressedOn)) swallow(event);
  });
}

function listen<Type extends keyof WindowEventMap>(
  type: Type,
  listener: (event: WindowEventMap[Type]) => void,
): void {
  addEventListener(type, (event) => event.isTrusted && listener(event), { capture: true });
}

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Shows that a control is not ready, or did not take a click. */
function fadeIn(control: HTMLElement): void {
  control.animate({ opacity: [0.45, 1] }, { duration: SETTLE_MS, easing: "ease-in" });
}

function closest(event: Event, selector: string): HTMLElement | undefined {
  return event
    .composedPath()
    .find((node): node is HTMLElement => node instanceof HTMLElement && node.matches(selector));
}

/** A settling control lets the pointer through to what holds it. */
function isAround({ target }: Event, control: HTMLElement | undefined): boolean {
  return (
    control !== undefined && target instanceof Node && (target.contains(control) || control.contains(target))
  );
}

function covers(control: Element, { clientX: x, clientY: y }: MouseEvent, inset = CORNER_PX): boolean {
  const { left, right, top, bottom } = control.getBoundingClientRect();
  return x >= left + inset && x <= right - inset && y >= top + inset && y <= bottom - inset;
}

const labelOf = (control: Element | undefined): string | undefined =>
  control?.ariaLabel ?? control?.textContent ?? undefined;
