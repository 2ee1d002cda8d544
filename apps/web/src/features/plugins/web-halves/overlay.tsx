// Moving an iframe reloads it, so a web half's one frame stays at the end of the page and lies over its slot.
import type { Answers } from "@trestle/protocol/frames";
import { newId } from "@trestle/protocol/ids";
import type { Surface, WebHalfAppCalls } from "@trestle/protocol/web-half";
import {
  type Accessor,
  type Component,
  createEffect,
  createSignal,
  type JSX,
  on,
  onCleanup,
  onMount,
} from "solid-js";
import { tabbable } from "tabbable";
import { z } from "zod";
import { isNarrow } from "../../../ui/media.ts";
import { checked } from "../frames/link.ts";
import { cover } from "./anchors.ts";
import type { Frame } from "./state.ts";

const TALLEST_PX = 10_000;

interface Overlay {
  Slot: Component<{ surface: Surface }>;
  slot: Accessor<HTMLElement | undefined>;
  answers: Answers<Pick<WebHalfAppCalls, "resize" | "scroll" | "leave">>;
  hold(element: HTMLIFrameElement): void;
  remove(): void;
}

export function createOverlay(frame: Accessor<Frame | undefined>): Overlay {
  const frameId = `frame-${newId()}`;
  const [showing, setShowing] = createSignal<{ slot: HTMLElement; entry: HTMLElement; surface: Surface }>();
  const [height, setHeight] = createSignal(0);
  // Cuts the frame off where its slot scrolls out of view. Hidden, so that it takes no clicks itself.
  const clip = document.createElement("div");
  clip.className = "invisible fixed inset-0 [clip-path:inset(0)]";
  clip.dataset.frameClip = "";
  const hasFocus = (): boolean => clip.contains(document.activeElement);

  const hold = (element: HTMLIFrameElement): void => {
    Object.assign(element, { id: frameId, tabIndex: -1, inert: true });
    // With no slot it is clear and not hidden, since browsers slow the timers of a hidden frame.
    element.className = "visible fixed inset-0 size-full inert:pointer-events-none inert:opacity-0";
    document.body.appendChild(clip).append(element);
    refuseFocusWhileInert(element);
    createEffect(() => {
      const current = showing();
      const drawn = frame()?.show(current?.surface ?? null);
      if (!current) return;
      createEffect(
        // The right panel is in another layer on a phone.
        on(isNarrow, () => {
          cover(clip, scrollerOf(current.slot));
          cover(element, current.slot);
        }),
      );
      // Not before, or the last surface would show in this one's place.
      const reveal = (): unknown => showing() === current && element.removeAttribute("inert");
      drawn?.then(reveal, reveal);
      onCleanup(() => element.setAttribute("inert", ""));
    });
  };

  function Slot(props: { surface: Surface }): JSX.Element {
    let slot!: HTMLDivElement;
    let entry!: HTMLSpanElement;
    onMount(() => setShowing({ slot, entry, surface: props.surface }));
    onCleanup(() => setShowing((current) => (current?.slot === slot ? undefined : current)));
    const enter = ({ relatedTarget: from }: FocusEvent): void => {
      const isBackwards =
        from instanceof Node && slot.compareDocumentPosition(from) & Node.DOCUMENT_POSITION_FOLLOWING;
      clip.querySelector("iframe")?.focus();
      void frame()?.focusEdge(isBackwards ? "last" : "first");
    };
    const isPanel = props.surface.kind !== "settings";
    return (
      <div
        ref={slot}
        aria-owns={frameId}
        class={isPanel ? "min-h-0 flex-1" : "-m-1"}
        style={{ height: isPanel ? undefined : `${height()}px` }}
      >
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex lint/a11y/noStaticElementInteractions: the frame's place in the Tab order */}
        <span ref={entry} tabIndex={0} onFocus={enter} />
      </div>
    );
  }

  const leave = (edge: "first" | "last"): void => {
    const entry = showing()?.entry;
    if (!entry || !hasFocus()) return;
    const stops = tabbable(document.body);
    stops.at((stops.indexOf(entry) + (edge === "last" ? 1 : -1)) % stops.length)?.focus();
  };

  return {
    Slot,
    slot: () => showing()?.slot,
    hold,
    remove: () => clip.remove(),
    answers: {
      resize: checked([z.number().nonnegative()], (pixels) => void setHeight(Math.min(pixels, TALLEST_PX))),
      scroll: checked([z.number()], (pixels) => {
        const slot = showing()?.slot;
        if (slot) scrollerOf(slot).scrollBy(0, pixels);
      }),
      leave: checked([z.enum(["first", "last"])], leave),
    },
  };
}

/** `inert` stops the user's clicks and keys, but not a script in the frame that calls `focus()`. */
function refuseFocusWhileInert(frame: HTMLIFrameElement): void {
  const takeBack = ({ target, relatedTarget }: FocusEvent): void => {
    if (relatedTarget || !(target instanceof HTMLElement)) return;
    // Only after the event does the document name the frame as its active element.
    setTimeout(() => frame.inert && document.activeElement === frame && target.focus());
  };
  addEventListener("focusout", takeBack);
  onCleanup(() => removeEventListener("focusout", takeBack));
}

/** The slot itself, if nothing around it scrolls. */
function scrollerOf(slot: HTMLElement): HTMLElement {
  for (let element = slot.parentElement; element; element = element.parentElement)
    if (/auto|scroll/.test(getComputedStyle(element).overflowY)) return element;
  return slot;
}
