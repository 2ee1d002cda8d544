import type { Thread } from "@trestle/protocol/thread";
import { createEffect, type JSX, onCleanup } from "solid-js";
import { Dialog } from "../../ui/dialog.tsx";
import { closeDialog } from "../../ui/dialog-host.tsx";
import { Contribution } from "./contribution.tsx";
import { setShownOffer } from "./navigation.ts";
import { type Offer, offers } from "./offers.ts";

/** A `dialog`, or with a thread a `session.panel`. */
export default function PluginDialog(props: { offer: Offer; thread?: Thread }): JSX.Element {
  setShownOffer(props.offer);
  onCleanup(() => setShownOffer());
  createEffect(() => offers().includes(props.offer) || closeDialog());
  return (
    <Dialog title={props.offer.label} class="top-[7.5dvh]! max-h-[85dvh]! max-w-160">
      <div class="min-h-0 overflow-y-auto">
        <Contribution offer={props.offer} thread={props.thread} takesFocus />
      </div>
    </Dialog>
  );
}
