import { createComputed, type JSX, mapArray, on, onCleanup } from "solid-js";
import type { Environment } from "../../../client/environment.ts";
import { openDialog } from "../../../workbench/dialog-host.tsx";
import type { UiPlugin } from "../ui-plugins.ts";
import { registerOfferCommands } from "./commands.ts";
import { askedDialog, askForDialog } from "./navigation.ts";
import { showNotices } from "./notices.ts";
import { offersOf, setOffers } from "./offers.ts";
import { PluginSlot, setSlotContents } from "./slot.tsx";
import { SlotContents } from "./slot-contents.tsx";

interface Props {
  /** Those that this browser owns, and that have a plugin in this format or one with capabilities. */
  environments: Environment[];
  plugins: UiPlugin[];
  isLeading(plugin: UiPlugin): boolean;
}

/** Fills the app's slots, palette and prompts from the plugins in PlaneAI's format. */
export default function PlaneaiLayer(props: Props): JSX.Element {
  const perPlugin = mapArray(() => props.plugins, offersOf);
  createComputed(() => setOffers(perPlugin().flat()));
  createComputed(mapArray(() => props.environments, showNotices));
  setSlotContents(() => SlotContents);
  registerOfferCommands(props.isLeading);
  createComputed(
    on(
      askedDialog,
      (asked) => asked && openDialog(() => import("./dialog.tsx"), asked, asked.offer.plugin.environment),
    ),
  );
  onCleanup(() => {
    askForDialog();
    setOffers([]);
    setSlotContents();
  });
  return <PluginSlot placement="interaction" />;
}
