// The part that is in the first load. The rest comes once a plugin in this format is installed.
import type { Placement } from "@trestle/protocol/planeai";
import type { Thread } from "@trestle/protocol/thread";
import { type Component, createSignal, type JSX } from "solid-js";
import { Dynamic } from "solid-js/web";

export interface SlotProps {
  placement: Placement;
  /** For the title bar and the `session.*` placements. */
  thread?: Thread;
  /** Shows only this plugin's. */
  pluginId?: string;
}

export const [slotContents, setSlotContents] = createSignal<Component<SlotProps>>();

/** Where PlaneAI-format plugins' contributions show. With none, it draws nothing. */
export function PluginSlot(props: SlotProps): JSX.Element {
  return <Dynamic component={slotContents()} {...props} />;
}
