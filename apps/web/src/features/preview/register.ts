import { lazy } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { registerCommands } from "../../workbench/command-registry.ts";
import { enterPanel, type Panel, registerPanels } from "../../workbench/panel-registry.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { isOpenThread } from "../../workbench/thread-state.tsx";

const PANELS: Panel[] = [
  {
    id: "preview",
    title: "Preview",
    leading: true,
    lasting: true,
    component: lazy(() => import("./preview-panel.tsx")),
  },
];

export function registerPreview(): void {
  const { isOwner } = useEnvironment();
  const { thread } = useThread();
  const isOffered = (): boolean => (isOwner ? isOpenThread(thread) : thread.preview?.shared === true);
  registerPanels(() => (isOffered() ? PANELS : []));
  registerCommands(() =>
    isOffered() ? [{ id: "preview.open", title: "Show the preview", run: () => enterPanel("preview") }] : [],
  );
}
