import { usePopperContext } from "@kobalte/core/popper";
import { onCleanup } from "solid-js";

/** Goes inside a popup. Kobalte would keep a closed one, and place it anew at every scroll and resize. */
export function ReleaseAnchor(): undefined {
  // It sets a signal that may be empty, though its type doesn't say so.
  const setPositioner = usePopperContext().setPositionerRef as (element: HTMLElement | undefined) => void;
  onCleanup(() => setPositioner(undefined));
}
