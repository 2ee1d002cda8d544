import { lazy } from "solid-js";
import { layout } from "../../workbench/layout.ts";
import { addedPanels, type Panel, pluginOfPanel } from "../../workbench/panel-registry.ts";
import { DetailsPanel } from "./details-panel.tsx";

const BUILT_IN: Panel[] = [{ id: "details", title: "Details", component: DetailsPanel }];

/** Keeps the place of the plugin's panel that was open, while that is not registered. */
const ABSENT: Panel = {
  get id() {
    return layout.panelTab;
  },
  get title() {
    return layout.panelTitle;
  },
  component: lazy(() => import("../../features/plugins/absent-panel.tsx")),
};

export function panelsFor(environmentId: string): Panel[] {
  const panels = [
    ...BUILT_IN,
    ...addedPanels().filter((panel) => (panel.environmentId ?? environmentId) === environmentId),
  ];
  const isAbsent =
    pluginOfPanel(layout.panelTab, environmentId) && !panels.some(({ id }) => id === layout.panelTab);
  // By plugin, since frames start in any order, and a tab must not move when its plugin reloads.
  const rank = ({ id, leading }: Panel): string =>
    leading ? "0" : `1${pluginOfPanel(id, environmentId) ?? ""}`;
  return (isAbsent ? [...panels, ABSENT] : panels).sort((a, b) => rank(a).localeCompare(rank(b)));
}
