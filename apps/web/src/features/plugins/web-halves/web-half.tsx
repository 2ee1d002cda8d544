import { useNavigate } from "@solidjs/router";
import { messageOf } from "@trestle/protocol/refusal";
import {
  type Offer,
  TOAST_TYPES,
  WEB_HALF_LIMITS,
  type WebHalfAppCalls,
  type WebHalfFrameCalls,
} from "@trestle/protocol/web-half";
import { createEffect, createMemo, createSignal, type JSX, onCleanup, Show } from "solid-js";
import { createStore, reconcile } from "solid-js/store";
import { z } from "zod";
import { toast } from "../../../ui/toasts.tsx";
import { AppPath } from "../frames/common-answers.ts";
import { openFrame } from "../frames/frame.ts";
import { checked } from "../frames/link.ts";
import { reportStart } from "../frames/trial.ts";
import { addToLog, type UiPlugin } from "../ui-plugins.ts";
import { assetAnswers } from "./assets.ts";
import { createPartCopies } from "./mirror/part-copies.tsx";
import { applyOffer, clipped, OfferSchema } from "./offer.tsx";
import { createOverlay } from "./overlay.tsx";
import { rpcAnswers } from "./rpc.ts";
import { type Frame, type RunningHalf, setFailure } from "./state.ts";

const ToastSchema = z.object({ title: clipped(200), description: clipped(2000), type: z.enum(TOAST_TYPES) });

/** One web half, from its download to its deactivation. It draws nothing here: its frame lies over the page. */
export function WebHalf(props: { plugin: UiPlugin; leads: boolean; sheets: string[] }): JSX.Element {
  const { plugin } = props;
  const navigate = useNavigate();
  // In an object, because a signal's setter would call a function, which a remote is.
  const [link, setLink] = createSignal<{ frame: Frame }>();
  const frame = (): Frame | undefined => link()?.frame;
  const [state, setState] = createStore<{ offer?: Offer }>({});
  const overlay = createOverlay(frame);
  const parts = createPartCopies(frame);
  const download = new AbortController();
  onCleanup(() => download.abort());

  const fail = (reason: string): void => {
    if (download.signal.aborted) return;
    addToLog(plugin, "error", `[browser] ${reason}`);
    setFailure(plugin.key, reason);
  };
  const bundle = fetchBundle(plugin, download.signal);
  bundle.catch((error: unknown) => fail(`Its web half could not be downloaded. ${messageOf(error)}`));
  const activate = async (remote: Frame, text: string): Promise<void> => {
    const failure = await remote
      .activate({ id: plugin.id, environmentId: plugin.environment.id, bundle: text })
      .then(
        () => null,
        (error: unknown) => `Its web half failed to start. ${messageOf(error).slice(0, 500)}`,
      );
    if (!download.signal.aborted) reportStart(plugin, failure);
    if (failure) fail(failure);
  };

  const element = openFrame<WebHalfAppCalls, WebHalfFrameCalls>({
    plugin,
    title: plugin.name,
    place: overlay.slot,
    answers: {
      offer: checked([OfferSchema], (offer) => setState("offer", reconcile(offer))),
      navigate: checked([AppPath], (path) => void (download.signal.aborted || navigate(path))),
      toast: checked([ToastSchema], ({ type, ...text }) => toast({ ...text, tone: type })),
      ...rpcAnswers(plugin, frame),
      ...assetAnswers(plugin),
      ...overlay.answers,
      ...parts.answers,
    },
    onReady(remote) {
      setLink({ frame: remote });
      bundle.then(
        (text) => activate(remote, text),
        () => {},
      );
    },
    onFailure: fail,
    farewell: (remote) => remote.deactivate(),
    onGone: overlay.remove,
  });
  overlay.hold(element);
  createEffect(() => frame()?.setStyles(props.sheets));

  const leads = createMemo(() => props.leads);
  return (
    <Show when={state.offer} keyed>
      {(offer) => {
        const { drawPart, drawBlock, partFailures } = parts;
        const press: RunningHalf["press"] = async (id, context) => frame()?.press(id, context);
        const badges = createMemo(() => new Map(offer.badges.map((badge) => [badge.threadId, badge])));
        applyOffer(
          { plugin, offer, leads, Slot: overlay.Slot, drawPart, drawBlock, partFailures, press, badges },
          frame,
        );
        return null;
      }}
    </Show>
  );
}

async function fetchBundle({ environment, id }: UiPlugin, disposed: AbortSignal): Promise<string> {
  const signal = AbortSignal.any([disposed, AbortSignal.timeout(WEB_HALF_LIMITS.stepMs)]);
  return (await environment.fetch(`/api/plugins/${id}/web.js`, { signal })).text();
}
