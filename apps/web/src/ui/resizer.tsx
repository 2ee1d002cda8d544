import type { JSX } from "solid-js";

const KEY_STEP = 16;

interface ResizerProps {
  label: string;
  /** The edge of the parent that it sits on. */
  edge: "left" | "right" | "top";
  size: number;
  min: number;
  max: number;
  onResize(size: number): void;
}

export function Resizer(props: ResizerProps): JSX.Element {
  const outward = props.edge === "right" ? 1 : -1;
  const upright = props.edge !== "top";
  const [back, forward] = upright ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"];
  const along = (event: PointerEvent): number => (upright ? event.clientX : event.clientY);
  const resize = (size: number): void =>
    props.onResize(Math.round(Math.min(props.max, Math.max(props.min, size))));
  let grab = { at: 0, size: 0 };
  // A plugin's frame would take the pointer despite the capture, so `::after` covers the window during a drag.
  return (
    <hr
      tabIndex={0}
      aria-orientation={upright ? "vertical" : "horizontal"}
      aria-label={props.label}
      aria-valuenow={props.size}
      aria-valuemin={props.min}
      aria-valuemax={props.max}
      class={`absolute z-10 touch-none border-0 outline-none transition-colors hover:bg-ring/60 focus-visible:bg-ring active:after:fixed active:after:inset-0 max-md:hidden ${upright ? "inset-y-0 h-auto w-1 cursor-col-resize" : "inset-x-0 h-1 cursor-row-resize"}`}
      style={{ [props.edge]: "-2px" }}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
        grab = { at: along(event), size: props.size };
      }}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId))
          resize(grab.size + outward * (along(event) - grab.at));
      }}
      onKeyDown={(event) => {
        if (event.key === back) resize(props.size - outward * KEY_STEP);
        if (event.key === forward) resize(props.size + outward * KEY_STEP);
      }}
    />
  );
}
