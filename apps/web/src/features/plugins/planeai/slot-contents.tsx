import PanelTop from "lucide-solid/icons/panel-top";
import { createMemo, For, type JSX, Match, Show, Switch } from "solid-js";
import { useEnvironment } from "../../../client/context.ts";
import { environments } from "../../../client/environments.ts";
import { InEach } from "../../../client/scope.tsx";
import { Button } from "../../../ui/button.tsx";
import { EnvironmentName } from "../../../workbench/environment-name.tsx";
import { withShortcut } from "../../../workbench/keybindings.ts";
import { commandId } from "./commands.ts";
import { Contribution } from "./contribution.tsx";
import { Meta } from "./meta.tsx";
import { useNavigation } from "./navigation.ts";
import { type Offer, offers } from "./offers.ts";
import type { SlotProps } from "./slot.tsx";

/** However much plugins draw, the threads keep room. */
const SIDEBAR_SLOT = "max-h-[30dvh] overflow-y-auto";

/** A slot's placement does not change. */
export function SlotContents(props: SlotProps): JSX.Element {
  const belongsToWindow = props.placement.startsWith("sidebar.") || props.placement === "interaction";
  if (!belongsToWindow) return <EnvironmentSlot {...props} />;
  return (
    <InEach of={environments()}>
      <EnvironmentSlot {...props} />
    </InEach>
  );
}

function EnvironmentSlot(props: SlotProps): JSX.Element {
  const environment = useEnvironment();
  const { placement } = props;
  const placed = createMemo(() =>
    offers()
      .filter((offer) => offer.placement === placement && offer.plugin.environment === environment)
      .filter(({ plugin }) => plugin.id === (props.pluginId ?? plugin.id))
      .sort((one, other) => (one.order ?? 0) - (other.order ?? 0)),
  );
  const frames = (className = "flex-none"): JSX.Element => (
    <For each={placed()}>
      {(offer) => <Contribution offer={offer} thread={props.thread} class={className} />}
    </For>
  );
  return (
    <Show when={placed().length > 0}>
      <Switch
        fallback={
          <div class={SIDEBAR_SLOT}>
            <EnvironmentName class="px-2 pt-1" />
            {frames()}
          </div>
        }
      >
        <Match when={placement === "titlebar"}>{frames()}</Match>
        <Match when={placement === "session.panel"}>
          <For each={placed()}>{(offer) => <PanelButton offer={offer} />}</For>
        </Match>
        <Match when={placement === "session.meta"}>
          <span class="flex max-w-[55%] flex-none overflow-hidden">
            <For each={placed()}>{(offer) => <Meta offer={offer} thread={props.thread} />}</For>
          </span>
        </Match>
        <Match when={placement === "session.indicator"}>
          <span inert class="flex max-w-[55%] flex-none overflow-hidden">
            {frames()}
          </span>
        </Match>
        <Match when={placement === "preferences"}>
          {frames("min-h-24 resize-y overflow-hidden rounded-lg border")}
        </Match>
        <Match when={placement === "interaction"}>
          <div inert class="fixed">
            {frames()}
          </div>
        </Match>
      </Switch>
    </Show>
  );
}

function PanelButton(props: { offer: Offer }): JSX.Element {
  const navigation = useNavigation();
  return (
    <Button
      variant="ghost-muted"
      class="flex-none px-2"
      aria-label={props.offer.label}
      title={withShortcut(props.offer.label, commandId(props.offer))}
      onClick={() => navigation.open(props.offer)}
    >
      <PanelTop />
      <span class="max-w-32 truncate md:max-lg:hidden">{props.offer.label}</span>
    </Button>
  );
}
