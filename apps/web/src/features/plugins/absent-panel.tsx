import { A } from "@solidjs/router";
import Puzzle from "lucide-solid/icons/puzzle";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Pending } from "../../client/query.tsx";
import { Button } from "../../ui/button.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { layout } from "../../workbench/layout.ts";
import { pluginOfPanel, showPanel } from "../../workbench/panel-registry.ts";
import { IS_SAFE_MODE } from "../../workbench/safe-mode.ts";
import { pluginKey } from "./ui-plugins.ts";
import { runningHalf, uiProblem } from "./web-halves/state.ts";

/** Stands in for the panel that was open, until its plugin registers it again. */
export default function AbsentPanel(): JSX.Element {
  const { id: environmentId, plugins, loadsPluginUi } = useEnvironment();
  const id = (): string => pluginOfPanel(layout.panelTab, environmentId) ?? "";
  const problem = (): string | undefined =>
    uiProblem(pluginKey(environmentId, id()), plugins.find(id())?.ui?.revision);
  const isLoading = (): boolean => {
    const row = plugins.find(id());
    if (IS_SAFE_MODE || !loadsPluginUi() || problem()) return false;
    if (!plugins.fresh() || row?.state === "starting") return true;
    return Boolean(row?.ui?.web) && !runningHalf(pluginKey(environmentId, id()));
  };
  return (
    <Show when={!isLoading()} fallback={<Pending what="the plugin" problem={undefined} />}>
      <EmptyState
        icon={Puzzle}
        title="Plugin not active"
        description={
          problem() ??
          (loadsPluginUi()
            ? "This panel returns when its plugin is on and offers it."
            : "This browser loads no plugin UI from this environment.")
        }
      >
        <A href="/settings/plugins" class="button" data-variant="outline">
          Manage plugins
        </A>
        <Button variant="ghost-muted" onClick={() => showPanel("details")}>
          Close tab
        </Button>
      </EmptyState>
    </Show>
  );
}
