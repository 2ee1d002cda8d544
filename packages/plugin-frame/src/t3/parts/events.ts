import type { ForwardedEvent } from "@trestle/protocol/mirror";
import { isField } from "./snapshot.ts";

/** Plays an event from the page on the element that its target is a copy of. React hears it as any other. */
export function replay(event: ForwardedEvent, target: Element, relatedTarget: Element | null): void {
  if (event.value !== undefined && isField(target)) {
    // Through the prototype, because React takes a write to the element's own property for one of its own.
    Reflect.set(Object.getPrototypeOf(target), "value", event.value, target);
    if (event.selection && "setSelectionRange" in target) target.setSelectionRange(...event.selection);
  }
  if (event.type === "submit" && target instanceof HTMLFormElement) target.requestSubmit();
  else {
    const init = { ...event.init, relatedTarget, bubbles: true, cancelable: true, composed: true };
    target.dispatchEvent(new (classOf(event.type))(event.type, init));
  }
}

function classOf(type: string): new (type: string, init: EventInit) => Event {
  if (type.startsWith("pointer")) return PointerEvent;
  if (type.startsWith("key")) return KeyboardEvent;
  if (type.startsWith("focus")) return FocusEvent;
  if (type.startsWith("composition")) return CompositionEvent;
  if (type === "input") return InputEvent;
  return type === "change" ? Event : MouseEvent;
}
