import { type Accessor, type Component, createSignal } from "solid-js";
import { createRegistry } from "../ui/registry.ts";
import type { CommandName } from "./command-registry.ts";
import { changeLayout, layout, setOpen } from "./layout.ts";
import { useIsAddressed } from "./thread-scope.ts";

/** A tab of the right panel. Its component finds the thread with `useThread`. */
export interface Panel {
  id: string;
  title: string;
  /** Limits it to the threads of one environment. */
  environmentId?: string;
  /** Puts it before Details, and gives it the room for code. */
  leading?: boolean;
  /** Once shown, it is only hidden while another tab is, so that a page in it keeps its state. */
  lasting?: boolean;
  component: Component;
}

const registry = createRegistry<Panel>();

/** Adds tabs while the calling component lives. A panel must keep its identity to keep its state. */
export function registerPanels(source: Accessor<Panel[]>): void {
  const isAddressed = useIsAddressed();
  registry.register(() => (isAddressed() ? source() : []));
}

export const addedPanels: Accessor<Panel[]> = registry.items;

export const pluginPanelId = (pluginKey: string, name: string): string => `${pluginKey}/${name}`;

/** The plugin that a panel belongs to, if that is one of this environment's. */
export function pluginOfPanel(panelId: string, environmentId: string): string | undefined {
  const [environment, pluginId] = panelId.split("/");
  return environment === environmentId ? pluginId : undefined;
}

/** The command that shows a plugin's panel. It is the same in every environment. */
export function pluginPanelCommand({ id, title }: Panel): CommandName {
  const [, ...names] = id.split("/");
  return { id: ["panel", ...names].join("."), title: `Show the ${title} panel` };
}

/** Whether a tab has been asked for since this thread was opened. */
export const [isPanelChosen, setPanelChosen] = createSignal(false);

export function showPanel(id: string): void {
  setPanelChosen(true);
  const panel = registry.items().find((added) => added.id === id);
  changeLayout({ panelTab: id, panelTitle: panel?.title ?? layout.panelTitle });
  setOpen("panel", true);
}

export function focusPanelTab(): void {
  document.querySelector<HTMLElement>("[data-t3-region=right-panel] [aria-selected=true]")?.focus();
}

/** For a command: the keyboard goes along. */
export function enterPanel(id: string): void {
  showPanel(id);
  focusPanelTab();
}
