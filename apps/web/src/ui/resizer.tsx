import type { JSX } from "solid-js";

const KEY_STEP = 16;

interface ResizerProps {
  label: string;
  /** The edge of the parent that it sits on. */
  edge: "left" | "right";
  width: number;
  min: number;
  max: number;
  onResize(width: number): void;
}

export function Resizer(props: ResizerProps): JSX.Element {
  const outward = props.edge === "right" ? 1 : -1;
  const resize = (width: number): void =>
    props.onResize(Math.round(Math.min(props.max, Math.max(props.min, width))));
  let grab = { x: 0, width: 0 };
  return (
    <hr
      tabIndex={0}
      aria-orientation="vertical"
      aria-label={props.label}
      aria-valuenow={props.width}
      aria-valuemin={props.min}
      aria-valuemax={props.max}
      class="absolute inset-y-0 z-10 h-auto w-1 cursor-col-resize touch-none border-0 outline-none transition-colors hover:bg-ring/60 focus-visible:bg-ring max-md:hidden"
      style={{ [props.edge]: "-2px" }}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
        grab = { x: event.clientX, width: props.width };
      }}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId))
          resize(grab.width + outward * (event.clientX - grab.x));
      }}
      onKeyDown={(event) => {
        if (event.key === "ArrowLeft") resize(props.width - outward * KEY_STEP);
        if (event.key === "ArrowRight") resize(props.width + outward * KEY_STEP);
      }}
    />
  );
}
