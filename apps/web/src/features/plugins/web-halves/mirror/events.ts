import type { ForwardedEvent, NodeAddress } from "@trestle/protocol/mirror";
import { onCleanup } from "solid-js";
import { type Field, isField, selectionOf } from "./tree.ts";

const PRESSES = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];
const HOVERS = ["pointerover", "pointerout", "mouseover", "mouseout"];
const DRAGS = ["pointermove", "mousemove"];
const TYPING = ["keydown", "keyup", "input", "change", "compositionstart", "compositionend", "submit"];
const TYPES = [
  ...PRESSES,
  ...HOVERS,
  ...DRAGS,
  ...TYPING,
  "dblclick",
  "auxclick",
  "contextmenu",
  "focusin",
  "focusout",
];

// biome-ignore format: a list of names
const DETAILS = [
  "altKey", "ctrlKey", "metaKey", "shiftKey", "button", "buttons", "clientX", "clientY", "detail", "pointerId",
  "pointerType", "isPrimary", "key", "code", "keyCode", "repeat", "isComposing", "data", "inputType",
];

/** How long after the user's input a plugin may move the focus. */
const ENGAGED_MS = 2000;

export interface Copy {
  address: NodeAddress;
  isPiece: boolean;
}

export interface Forwarder {
  copies: WeakMap<Node, Copy>;
  isAhead(field: Field, seen: number): boolean;
  isEngaged(): boolean;
}

/** Sends a frame the input that its parts get. Of the rest of the page it hears only that a press or Escape happened. */
export function forwardEvents(isDrawing: () => boolean, send: (event: ForwardedEvent) => void): Forwarder {
  const copies = new WeakMap<Node, Copy>();
  const editedAt = new WeakMap<Field, number>();
  let seq = 0;
  let composing: EventTarget | null = null;
  let isDragging = false;
  let engagedAt = -ENGAGED_MS;

  const copyAround = (target: EventTarget | null): Element | undefined => {
    let element = target instanceof Element ? target : null;
    while (element && !copies.has(element)) element = element.parentElement;
    return element ?? undefined;
  };
  const addressOf = (element: Element | undefined): NodeAddress | null =>
    (element && copies.get(element)?.address) ?? null;

  const forward = (event: Event): void => {
    if (!isDrawing()) return;
    const { type } = event;
    const element = copyAround(event.target);
    const related =
      "relatedTarget" in event ? copyAround(event.relatedTarget as EventTarget | null) : undefined;
    const isOwn = element !== undefined && !copies.get(element)?.isPiece;
    if (type === "pointerdown") isDragging = isOwn;
    if (type === "submit" && isOwn) event.preventDefault();
    if (!concernsPlugin(event, element, related, isOwn, isDragging)) return;

    const forwarded: ForwardedEvent = {
      seq: ++seq,
      type,
      target: addressOf(element),
      related: addressOf(related),
      init: detailsOf(event),
      boxes: DRAGS.includes(type) ? [] : boxesFrom(element, copies),
      viewport: [innerWidth, innerHeight],
    };
    if (element && (type === "click" || type === "keydown" || type === "pointerdown"))
      engagedAt = performance.now();
    if (isOwn) leaveToFrame(event, element);
    if (type.startsWith("composition")) composing = type === "compositionstart" ? (element ?? null) : null;
    if ((type === "input" || type === "change") && isField(element)) {
      editedAt.set(element, seq);
      Object.assign(forwarded, { value: element.value, selection: selectionOf(element) });
    }
    send(forwarded);
  };

  for (const type of TYPES) {
    document.addEventListener(type, forward, { capture: true });
    onCleanup(() => document.removeEventListener(type, forward, { capture: true }));
  }
  return {
    copies,
    isAhead: (field, seen) => field === composing || (editedAt.get(field) ?? 0) > seen,
    isEngaged: () => performance.now() - engagedAt < ENGAGED_MS,
  };
}

function concernsPlugin(
  event: Event,
  element: Element | undefined,
  related: Element | undefined,
  isOwn: boolean,
  isDragging: boolean,
): boolean {
  if (DRAGS.includes(event.type)) return isDragging && event instanceof MouseEvent && event.buttons > 0;
  if (isOwn) return true;
  // What is typed into the app's own controls is none of the plugin's business.
  if (TYPING.includes(event.type)) return event instanceof KeyboardEvent && event.key === "Escape";
  if (element) return element !== related;
  // A piece's own menu is drawn elsewhere, and a press in it must not close the plugin's menu that holds the piece.
  return (
    PRESSES.includes(event.type) && !(event.target instanceof Element && event.target.closest(".popover"))
  );
}

/** A click follows a link, submits a form or ticks a box in the frame, where the plugin can prevent it. */
function leaveToFrame(event: Event, element: Element): void {
  const isButtonLike = element.matches(
    "input:is([type=checkbox], [type=radio], [type=submit], [type=reset])",
  );
  const isPicker = !isButtonLike && element.closest("input, select, textarea") !== null;
  if (
    event instanceof KeyboardEvent &&
    event.key === " " &&
    !element.closest("input, select, textarea, button, summary")
  )
    event.preventDefault();
  if ((event.type !== "click" && event.type !== "auxclick") || isPicker) return;
  event.preventDefault();
  const labelled = element.closest("label")?.control;
  if (labelled && labelled.tabIndex >= 0 && !element.closest("a, button, [tabindex]:not([tabindex='-1'])"))
    labelled.focus();
}

function detailsOf(event: Event): ForwardedEvent["init"] {
  const entries = DETAILS.map((name) => [name, Reflect.get(event, name)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined && value !== null));
}

function boxesFrom(start: Element | undefined, copies: WeakMap<Node, Copy>): ForwardedEvent["boxes"] {
  const boxes: ForwardedEvent["boxes"] = [];
  for (let element = start ?? null; element && copies.has(element); element = element.parentElement) {
    const { x, y, width, height } = element.getBoundingClientRect();
    boxes.push([x, y, width, height]);
  }
  return boxes;
}
