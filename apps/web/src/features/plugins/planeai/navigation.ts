import { useLocation, useNavigate } from "@solidjs/router";
import type { Thread } from "@trestle/protocol/thread";
import { createSignal } from "solid-js";
import { BASE_PATH } from "../../../client/base-path.ts";
import { pathIn } from "../../../client/page-environment.ts";
import { closeDialog } from "../../../workbench/dialog-host.tsx";
import { returnPath, useClosePage } from "../../../workbench/framed-pages.ts";
import { closeSheet } from "../../../workbench/layout.ts";
import type { UiPlugin } from "../ui-plugins.ts";
import type { Offer } from "./offers.ts";

/** The contribution that is in the app's dialog. */
export const [shownOffer, setShownOffer] = createSignal<Offer>();

/** The layer opens it, since what the dialog shows navigates in turn. */
export const [askedDialog, askForDialog] = createSignal<{ offer: Offer; thread?: Thread }>();

export interface Navigation {
  /** The thread on screen. */
  selectedThread(plugin: UiPlugin): Thread | undefined;
  /** That, or the one that a plugin's page or Settings was opened from. */
  latestThread(plugin: UiPlugin): Thread | undefined;
  /** A panel is for the thread on screen, unless it is given another. */
  open(offer: Offer, about?: Thread): void;
  /** Closes the plugin's dialog, or else its page. */
  close(plugin: UiPlugin): void;
  openPreferences(plugin: UiPlugin): void;
}

export function useNavigation(): Navigation {
  const location = useLocation();
  const navigate = useNavigate();
  const closePage = useClosePage();
  const path = (): string => location.pathname.slice(BASE_PATH.length);
  const threadAt = (place: string, { environment }: UiPlugin): Thread | undefined =>
    environment.threads.find(/\/threads\/([^/]+)/.exec(place)?.[1] ?? "");
  const goTo = (place: string): void => {
    if (shownOffer()) closeDialog();
    closeSheet();
    if (place !== path() + location.search) navigate(place);
  };
  const openPreferences = ({ id, environment }: UiPlugin): void =>
    goTo(pathIn(environment, `/settings/plugins?open=${id}`));

  return {
    selectedThread: (plugin) => threadAt(path(), plugin),
    latestThread: (plugin) => threadAt(returnPath(), plugin),
    openPreferences,
    open(offer, about) {
      const { plugin, placement } = offer;
      const thread = placement === "session.panel" ? (about ?? threadAt(path(), plugin)) : undefined;
      if (placement === "main-pane") goTo(pathIn(plugin.environment, `/plugins/${plugin.id}/${offer.id}`));
      else if (placement === "preferences") openPreferences(plugin);
      else if (placement !== "dialog" && !thread)
        throw new Error(
          `"${offer.label}" ${placement === "session.panel" ? "needs an open thread" : "cannot be opened"}.`,
        );
      else if (shownOffer() !== offer) askForDialog({ offer, thread });
    },
    close(plugin) {
      if (shownOffer()?.plugin === plugin) closeDialog();
      else if (path().startsWith(`/plugins/${plugin.id}/`)) closePage();
    },
  };
}
