import type { Thread } from "@trestle/protocol/thread";
import { createComputed, createEffect, createMemo, type JSX, onCleanup, Show } from "solid-js";
import { Dialog } from "../../../ui/dialog.tsx";
import { closeDialog } from "../../../workbench/dialog-host.tsx";
import { Contribution } from "./contribution.tsx";
import { setShownOffer } from "./navigation.ts";
import { type Offer, offers } from "./offers.ts";

/** A `dialog`, or with a thread a `session.panel`. */
export default function PluginDialog(props: { offer: Offer; thread?: Thread }): JSX.Element {
  // A reload makes a new offer. The dialog stays for it, so that an author sees each save.
  const current = createMemo(() =>
    offers().find(
      ({ id, placement, plugin }) =>
        plugin.key === props.offer.plugin.key && id === props.offer.id && placement === props.offer.placement,
    ),
  );
  createComputed(() => setShownOffer(current()));
  onCleanup(() => setShownOffer());
  createEffect(() => current() || closeDialog());
  return (
    <Dialog title={(current() ?? props.offer).label} class="top-[7.5dvh]! max-h-[85dvh]! max-w-160">
      <div class="min-h-0 overflow-y-auto">
        <Show when={current()} keyed>
          {(offer) => <Contribution offer={offer} thread={props.thread} takesFocus />}
        </Show>
      </div>
    </Dialog>
  );
}
