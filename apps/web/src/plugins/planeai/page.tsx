import { A, useParams } from "@solidjs/router";
import type { Plugin } from "@trestle/protocol/plugin";
import Puzzle from "lucide-solid/icons/puzzle";
import X from "lucide-solid/icons/x";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../environments/context.ts";
import { EnvironmentPicker } from "../../environments/environment-picker.tsx";
import { useClosePage } from "../../shell/page-frame.tsx";
import { TitleBar } from "../../shell/title-bar.tsx";
import { IconButton } from "../../ui/button.tsx";
import { EmptyState, Loading } from "../../ui/states.tsx";
import { IS_SAFE_MODE } from "../safe-mode.ts";
import { Contribution } from "./contribution.tsx";
import { type Offer, offers } from "./offers.ts";
import { slotContents } from "./slot.tsx";

/** A `main-pane`. */
export default function PluginPage(): JSX.Element {
  const environment = useEnvironment();
  const params = useParams<{ pluginId: string; contributionId: string }>();
  const close = useClosePage();
  const row = (): Plugin | undefined => environment.plugins.find(params.pluginId);
  const offer = (): Offer | undefined =>
    offers().find(
      ({ id, placement, plugin }) =>
        plugin.environment === environment &&
        plugin.id === params.pluginId &&
        id === params.contributionId &&
        placement === "main-pane",
    );
  const mayStillCome = (): boolean =>
    environment.isOwner &&
    !IS_SAFE_MODE &&
    environment.loadsPluginUi() &&
    (!environment.plugins.fresh() ||
      row()?.state === "starting" ||
      (row()?.format === "planeai" && !slotContents()));
  const whyAbsent = (): string => {
    if (!environment.isOwner) return "Only an owner can use this plugin.";
    if (IS_SAFE_MODE) return "Plugins are off in safe mode.";
    if (!environment.loadsPluginUi()) return `This browser loads no plugin UI from ${environment.name()}.`;
    if (!row()) return `No plugin has the id "${params.pluginId}".`;
    return row()?.state === "running"
      ? "Its plugin has no such page."
      : (row()?.error ?? "Its plugin is off.");
  };
  const title = (): string => offer()?.label ?? row()?.name ?? "Plugin";

  const absent = (
    <Show when={!mayStillCome()} fallback={<Loading label="Loading the plugin…" />}>
      <EmptyState icon={Puzzle} title="This page is not available" description={whyAbsent()}>
        <A href="/settings/plugins" class="button" data-variant="outline" data-size="default">
          Show plugins
        </A>
      </EmptyState>
    </Show>
  );
  return (
    <>
      <TitleBar
        title={title()}
        context={<EnvironmentPicker path={`/plugins/${params.pluginId}/${params.contributionId}`} />}
      >
        <IconButton icon={X} label={`Close ${title()}`} onClick={close} />
      </TitleBar>
      <Show when={offer()} keyed fallback={absent}>
        {(shown) => <Contribution offer={shown} class="min-h-0 flex-1" takesFocus />}
      </Show>
    </>
  );
}
