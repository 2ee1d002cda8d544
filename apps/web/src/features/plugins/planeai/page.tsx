import { useParams } from "@solidjs/router";
import type { Plugin } from "@trestle/protocol/plugin";
import X from "lucide-solid/icons/x";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../../client/context.ts";
import { IconButton } from "../../../ui/button.tsx";
import { EnvironmentPicker } from "../../../workbench/environment-picker.tsx";
import { useClosePage } from "../../../workbench/framed-pages.ts";
import { TitleBar } from "../../../workbench/title-bar.tsx";
import { Contribution } from "./contribution.tsx";
import { type Offer, offers } from "./offers.ts";
import { Unavailable } from "./unavailable.tsx";

/** A `main-pane`, or why the address has no page. */
export function MainPane(): JSX.Element {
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
  const title = (): string => offer()?.label ?? row()?.name ?? "Plugin";

  const absent = <Unavailable pluginId={params.pluginId} title="This page is not available" part="page" />;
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
