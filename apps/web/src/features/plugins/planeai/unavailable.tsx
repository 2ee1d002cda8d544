import { A } from "@solidjs/router";
import type { Plugin } from "@trestle/protocol/plugin";
import Puzzle from "lucide-solid/icons/puzzle";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../../client/context.ts";
import { pathIn } from "../../../client/page-environment.ts";
import { Pending } from "../../../client/query.tsx";
import { changePreferences } from "../../../client/roster.ts";
import { Button } from "../../../ui/button.tsx";
import { EmptyState } from "../../../ui/states.tsx";
import { attempt } from "../../../ui/toasts.tsx";
import { IS_SAFE_MODE } from "../../../workbench/safe-mode.ts";
import { pluginKey } from "../ui-plugins.ts";
import { runningHalf, uiProblem } from "../web-halves/state.ts";
import { slotContents } from "./slot.tsx";

interface Props {
  pluginId: string;
  title: string;
  /** What the plugin was expected to have. */
  part: "page" | "provider";
}

/** Stands in for a plugin's page or agent that is not on offer, or not yet. */
export function Unavailable(props: Props): JSX.Element {
  const environment = useEnvironment();
  const row = (): Plugin | undefined => environment.plugins.find(props.pluginId);
  const key = (): string => pluginKey(environment.id, props.pluginId);
  const barrier = (): string | undefined => {
    if (!environment.isOwner && !row()?.ui?.web) return "Only an owner can use this plugin.";
    if (IS_SAFE_MODE) return "Plugins are off in safe mode.";
    if (!environment.loadsPluginUi()) return `This browser loads no plugin UI from ${environment.name()}.`;
  };
  const mayStillCome = (): boolean =>
    !environment.plugins.fresh() ||
    row()?.state === "starting" ||
    (row()?.ui?.planeai !== undefined && !slotContents()) ||
    (row()?.ui?.web === true && !runningHalf(key()) && !uiProblem(key(), row()?.ui?.revision));
  const reason = (): string => {
    if (!row()) return `No plugin has the id "${props.pluginId}".`;
    if (row()?.state === "running")
      return uiProblem(key(), row()?.ui?.revision) ?? `Its plugin has no such ${props.part}.`;
    return row()?.error ?? "Its plugin is off.";
  };
  const allowUi = (): Promise<boolean> =>
    attempt("Could not save that", () => changePreferences(environment.id, { pluginUi: true }));
  return (
    <Show when={barrier() || !mayStillCome()} fallback={<Pending what="the plugin" problem={undefined} />}>
      <EmptyState icon={Puzzle} title={props.title} description={barrier() ?? reason()}>
        <Show when={environment.isOwner}>
          <Show when={!IS_SAFE_MODE && !environment.loadsPluginUi()}>
            <Button onClick={allowUi}>Load plugin UI from {environment.name()}</Button>
          </Show>
          <A
            href={pathIn(environment, `/settings/plugins?open=${encodeURIComponent(props.pluginId)}`)}
            class="button"
            data-variant="outline"
            data-size="default"
          >
            Show plugins
          </A>
        </Show>
      </EmptyState>
    </Show>
  );
}
