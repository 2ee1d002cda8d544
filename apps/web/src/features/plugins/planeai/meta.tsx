import { Tooltip } from "@kobalte/core/tooltip";
import type { Thread } from "@trestle/protocol/thread";
import { createSignal, For, type JSX } from "solid-js";
import { ReleaseAnchor } from "../../../ui/release-anchor.ts";
import { Contribution } from "./contribution.tsx";
import { useNavigation } from "./navigation.ts";
import { type Offer, offers } from "./offers.ts";
import type { TooltipLine } from "./raw-messages.ts";

const CLICKABLE_FROM = 5;

const COLOURS: Record<NonNullable<TooltipLine["tone"]>, string> = {
  success: "text-success-foreground",
  warning: "text-warning-foreground",
  danger: "text-destructive-foreground",
  info: "text-info-foreground",
  muted: "text-muted-foreground",
};

/** A `session.meta`. Its frame takes no pointer, so the tooltip and the click are the app's. */
export function Meta(props: { offer: Offer; thread?: Thread }): JSX.Element {
  const { plugin } = props.offer;
  const navigation = useNavigation();
  const [lines, setLines] = createSignal<TooltipLine[]>([]);
  // The click goes on to the row's link, so the panel opens over its own thread.
  const openPanel = ({ ctrlKey, metaKey, shiftKey }: MouseEvent): void => {
    if (ctrlKey || metaKey || shiftKey || (plugin.ui.planeai?.apiVersion ?? 1) < CLICKABLE_FROM) return;
    const panel = offers().find((offer) => offer.plugin === plugin && offer.placement === "session.panel");
    if (panel) navigation.open(panel, props.thread);
  };
  return (
    <Tooltip
      placement="right"
      gutter={8}
      openDelay={300}
      closeDelay={0}
      ignoreSafeArea
      disabled={lines().length === 0}
    >
      {/* An empty title keeps the row's own from showing too. */}
      <Tooltip.Trigger
        as="span"
        class="flex-none"
        title={lines().length > 0 ? "" : undefined}
        onClick={openPanel}
      >
        <span inert class="flex">
          <Contribution offer={props.offer} thread={props.thread} onTooltip={setLines} />
        </span>
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content class="popover wrap-anywhere pointer-events-none z-50 max-w-80 px-2.5 py-1.5 text-xs">
          <ReleaseAnchor />
          <For each={lines()}>{({ text, tone }) => <p class={tone && COLOURS[tone]}>{text}</p>}</For>
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip>
  );
}
