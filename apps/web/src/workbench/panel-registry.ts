import { type Accessor, type Component, lazy } from "solid-js";
import { DetailsPanel } from "../app/thread/details-panel.tsx";
import { createRegistry } from "../ui/registry.ts";
import type { CommandName } from "./command-registry.ts";
import { changeLayout, layout, setOpen } from "./layout.ts";

/** A tab of the right panel. Its component finds the thread with `useThread`. */
export interface Panel {
  id: string;
  title: string;
  /** Limits it to the threads of one environment. */
  environmentId?: string;
  /** Puts it before Details. */
  leading?: boolean;
  component: Component;
}

const BUILT_IN: Panel[] = [{ id: "details", title: "Details", component: DetailsPanel }];

/** Keeps the place of the plugin's panel that was open, while that is not registered. */
const ABSENT: Panel = {
  get id() {
    return layout.panelTab;
  },
  get title() {
    return layout.panelTitle;
  },
  component: lazy(() => import("../features/plugins/absent-panel.tsx")),
};

const registry = createRegistry<Panel>();

/** Adds tabs while the calling component lives. A panel must keep its identity to keep its state. */
export const registerPanels: (source: Accessor<Panel[]>) => void = registry.register;

export function panelsFor(environmentId: string): Panel[] {
  const added = registry.items();
  const panels = [
    ...BUILT_IN,
    ...added.filter((panel) => (panel.environmentId ?? environmentId) === environmentId),
  ];
  const isAbsent =
    pluginOfPanel(layout.panelTab, environmentId) && !panels.some(({ id }) => id === layout.panelTab);
  // By plugin, since frames start in any order, and a tab must not move when its plugin reloads.
  const rank = ({ id, leading }: Panel): string =>
    leading ? "0" : `1${pluginOfPanel(id, environmentId) ?? ""}`;
  return (isAbsent ? [...panels, ABSENT] : panels).sort((a, b) => rank(a).localeCompare(rank(b)));
}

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

export function showPanel(id: string): void {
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
