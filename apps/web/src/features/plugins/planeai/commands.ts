import Puzzle from "lucide-solid/icons/puzzle";
import { createMemo } from "solid-js";
import {
  announceCommands,
  type Command,
  type CommandName,
  registerCommands,
} from "../../../workbench/command-registry.ts";
import { closeDialog } from "../../../workbench/dialog-host.tsx";
import { registerDefaultBindings } from "../../../workbench/keybindings.ts";
import type { UiPlugin } from "../ui-plugins.ts";
import { shownOffer, useNavigation } from "./navigation.ts";
import { type Offer, offers } from "./offers.ts";

export const commandId = ({ plugin, id }: Offer): string => `plugin.${plugin.id}.${id}`;

const nameOf = (offer: Offer): CommandName => ({
  id: commandId(offer),
  title: offer.label.startsWith(offer.plugin.name) ? offer.label : `${offer.plugin.name}: ${offer.label}`,
});

/** Puts pages, dialogs and the open thread's panels in the palette, and gives them their shortcuts. */
export function registerOfferCommands(isLeading: (plugin: UiPlugin) => boolean): void {
  const navigation = useNavigation();
  const general = createMemo(() =>
    offers().filter(
      ({ placement, plugin }) => ["main-pane", "dialog"].includes(placement) && isLeading(plugin),
    ),
  );
  const panels = createMemo(() => offers().filter(({ placement }) => placement === "session.panel"));

  // A later binding wins, so a panel has its key first.
  registerDefaultBindings(() =>
    [...general(), ...panels()].flatMap((offer) =>
      offer.shortcut ? { key: offer.shortcut, command: commandId(offer) } : [],
    ),
  );
  announceCommands(() => panels().map(nameOf));
  registerCommands(() =>
    [...general(), ...panels().filter(({ plugin }) => navigation.selectedThread(plugin))].map(
      (offer): Command => ({
        ...nameOf(offer),
        icon: Puzzle,
        overDialog: shownOffer() !== undefined,
        run: () => (shownOffer() === offer ? closeDialog() : navigation.open(offer)),
      }),
    ),
  );
}
