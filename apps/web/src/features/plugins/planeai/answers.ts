import type { Answers } from "@trestle/protocol/frames";
import { MiB } from "@trestle/protocol/limits";
import type { ContributionCalls } from "@trestle/protocol/planeai-frame";
import { z } from "zod";
import { attempt, toast } from "../../../ui/toasts.tsx";
import { closeDialog, isDialogOpen } from "../../../workbench/dialog-host.tsx";
import { closeSheet } from "../../../workbench/layout.ts";
import { stepInSidebar } from "../../../workbench/sidebar-steps.ts";
import { openExternal } from "../frames/common-answers.ts";
import { checked } from "../frames/link.ts";
import { shownOffer, useNavigation } from "./navigation.ts";
import { type Offer, offers, sessionOf } from "./offers.ts";

const Name = z.string().max(200);
const Params = z
  .string()
  .max(MiB, "The params hold more than 1 MiB.")
  .transform((json): unknown => JSON.parse(json));
const Tone = z.enum(["success", "error", "info", "warning"]).catch("error");

/** What a contribution's frame can ask for. Its plugin is known from the frame, and never from a message. */
export function useAnswers(offer: Offer, frame: () => HTMLIFrameElement): Answers<ContributionCalls> {
  const { plugin } = offer;
  const { id, name, environment } = plugin;
  const { api } = environment;
  const navigation = useNavigation();
  const hasFocus = (): boolean => document.activeElement === frame();
  // Never from a frame that is gone, nor over a form of the app's own that the user is filling in.
  const mayNavigate = (): boolean => frame().isConnected && (!isDialogOpen() || shownOffer() !== undefined);
  const orToast = (work: () => void): void => void attempt(`${name} could not open that`, work);

  return {
    call: checked([Name, Params], (method, input) => api.plugins.invoke.mutate({ id, method, input })),
    perform: checked([Name, Params], (operation, params) =>
      api.sidecars.perform.mutate({ id, operation, params }),
    ),
    dataChanged: () => api.sidecars.dataChanged.mutate({ id }),
    notify: checked([z.string().max(1000), Tone], (description, tone) =>
      toast({ title: name, description, tone }),
    ),
    focusedSession() {
      const thread = navigation.latestThread(plugin);
      return thread ? sessionOf(thread) : null;
    },
    open: checked([Name, Name], (pluginId, contributionId) =>
      orToast(() => {
        const wanted = offers().find(
          (other) =>
            other.plugin.environment === environment &&
            other.plugin.id === pluginId &&
            other.id === contributionId,
        );
        if (!wanted)
          throw new Error(`No running plugin "${pluginId}" has a contribution "${contributionId}".`);
        if (mayNavigate()) navigation.open(wanted);
      }),
    ),
    close: () => void (mayNavigate() && navigation.close(plugin)),
    openPreferences: () => void (mayNavigate() && navigation.openPreferences(plugin)),
    openExternal: checked([z.string().max(8192)], (url) =>
      orToast(() => {
        if (!/^https?:\/\//i.test(url)) throw new Error("Only http and https links can be opened.");
        openExternal(url);
      }),
    ),
    escape() {
      if (!hasFocus()) return;
      if (shownOffer() === offer) closeDialog();
      else closeSheet();
    },
    setHasRows: checked([z.boolean()], (hasRows) => void frame().toggleAttribute("data-has-rows", hasRows)),
    leaveRows: checked([z.literal([-1, 1])], (step) => void (hasFocus() && stepInSidebar(frame(), step))),
  };
}
