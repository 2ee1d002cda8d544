import { type Accessor, type Component, createSignal, onCleanup } from "solid-js";
import { changeLayout, setOpen } from "../shell/layout.ts";
import { DetailsPanel } from "./details-panel.tsx";

/** A tab of the right panel. Its component finds the thread with `useThread`. */
export interface Panel {
  id: string;
  title: string;
  /** Limits it to the threads of one environment. */
  environmentId?: string;
  component: Component;
}

const BUILT_IN: Panel[] = [{ id: "details", title: "Details", component: DetailsPanel }];

const [sources, setSources] = createSignal<Accessor<Panel[]>[]>([]);

/** Adds tabs while the calling component lives. A panel must keep its identity to keep its state. */
export function registerPanels(source: Accessor<Panel[]>): void {
  setSources((all) => [...all, source]);
  onCleanup(() => setSources((all) => all.filter((other) => other !== source)));
}

export function panelsFor(environmentId: string): Panel[] {
  const added = sources().flatMap((source) => source());
  return [...BUILT_IN, ...added.filter((panel) => (panel.environmentId ?? environmentId) === environmentId)];
}

export function showPanel(id: string): void {
  changeLayout({ panelTab: id });
  setOpen("panel", true);
}
