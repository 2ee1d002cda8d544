import { useNavigate } from "@solidjs/router";
import {
  type Answers,
  type CommonAppCalls,
  type CommonFrameCalls,
  HANDSHAKE,
} from "@trestle/protocol/frames";
import type { Remote } from "comlink";
import { type Accessor, createEffect, createSignal, onCleanup } from "solid-js";
import { boundChords } from "../../../workbench/keybindings.ts";
import type { UiPlugin } from "../ui-plugins.ts";
import { commonAnswers } from "./common-answers.ts";
import { openLink } from "./link.ts";
import { lookAt } from "./look.ts";
import { frameUrl } from "./origin.ts";
import { openStorage } from "./storage.ts";
import { punish, watch } from "./watchdog.ts";

const LOAD_MS = 30_000;
const FAREWELL_MS = 10_000;

export interface FrameOptions<AppCalls, FrameCalls> {
  plugin: UiPlugin;
  title: string;
  /** Each one made with `checked`. */
  answers: Answers<AppCalls>;
  /** The element whose colours the frame takes. By default its own. */
  place?: Accessor<Element | undefined>;
  /** The runtime is up, and no plugin code has run yet. */
  onReady(remote: Remote<FrameCalls>): void;
  /** The frame is gone for good. */
  onFailure(reason: string): void;
  /** Runs when the owner is disposed. The frame goes once this settles, unless its parent has gone before. */
  farewell?(remote: Remote<FrameCalls>): Promise<unknown>;
  /** The element has left the page, for whatever reason. */
  onGone?(): void;
}

/**
 * A sandboxed frame with the runtime for the plugin's format, which lives as long as the calling component. Put
 * the element on the page once and never move it, and call this only while `mayRun(plugin)`.
 */
export function openFrame<AppCalls, FrameCalls>(
  options: FrameOptions<AppCalls, FrameCalls>,
): HTMLIFrameElement {
  const { plugin } = options;
  const element = Object.assign(document.createElement("iframe"), { title: options.title });
  element.setAttribute("sandbox", "allow-scripts allow-forms");
  element.src = frameUrl(plugin);

  const { port1: port, port2: framePort } = new MessageChannel();
  const [ready, setReady] = createSignal(false);
  let watching: ReturnType<typeof watch> | undefined;
  let removed = false;

  const remove = (): void => {
    removed = true;
    clearTimeout(deadline);
    watching?.forget();
    closeLink();
    storage.close();
    element.remove();
    options.onGone?.();
  };
  const fail = (reason: string): void => {
    if (removed) return;
    remove();
    options.onFailure(reason);
  };
  let deadline = setTimeout(() => fail("Its frame did not load."), LOAD_MS);

  const storage = openStorage(plugin, (changes) => ready() && common.setStored(changes));
  const { remote: common, close: closeLink } = openLink<CommonAppCalls, CommonFrameCalls>(port, {
    answers: { ...commonAnswers({ plugin, element, storage, navigate: useNavigate() }), ...options.answers },
    onPulse: (pulse) => watching?.hear(pulse),
    onFlood() {
      remove();
      punish(plugin, "It sent the app more messages than it could keep up with.");
    },
  });
  const remote = common as unknown as Remote<FrameCalls>;
  const place = (): Element => options.place?.() ?? element;

  const greet = async (): Promise<void> => {
    // Only the first document is ours. One that the plugin navigated to gets no port.
    element.onload = () => fail("Its frame went to another page.");
    element.contentWindow?.postMessage(HANDSHAKE, "*", [framePort]);
    await common.setUp({ stored: await storage.read(), look: lookAt(place()), chords: boundChords() });
    clearTimeout(deadline);
    watching = watch({ plugin, element, remove, ping: () => port.postMessage("ping") });
    setReady(true);
    options.onReady(remote);
  };
  element.onload = () => greet().catch((error: unknown) => fail(`Its frame did not start. ${error}`));

  createEffect(() => ready() && common.setLook(lookAt(place())));
  createEffect(() => ready() && common.setChords(boundChords()));
  onCleanup(() => {
    if (removed || !ready() || !options.farewell) return remove();
    // It stays watched meanwhile, since a cleanup can spin too.
    deadline = setTimeout(remove, FAREWELL_MS);
    options.farewell(remote).then(remove, remove);
  });
  return element;
}
