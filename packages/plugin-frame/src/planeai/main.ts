import type { Context, Entrypoint } from "@trestle/plugin-sdk/sidecar-ui";
import { type Chord, matchesChord } from "@trestle/protocol/chords";
import { INTERACTION_API } from "@trestle/protocol/planeai";
import type { PlaneaiAppCalls, PlaneaiFrameCalls } from "@trestle/protocol/planeai-frame";
import type { AgentEvent } from "@trestle/protocol/plugin-agent";
import { deferFocusUntilEntered, restoreFocusOnReturn } from "../common/focus.ts";
import { forwardKey, lastOnWindow } from "../common/keys.ts";
import { connect } from "../common/link.ts";
import { createHost } from "./host.ts";
import { createInteraction } from "./interaction.ts";
import { Listeners } from "./listeners.ts";
import { registerFonts, reportHeight, setLook } from "./look.ts";
import { createRows } from "./rows.ts";
import { createSession } from "./session.ts";

connect<PlaneaiAppCalls, PlaneaiFrameCalls>((app) => {
  const rows = createRows(app);
  const interaction = createInteraction(app);
  const changes = { data: new Listeners(), tasks: new Listeners() };
  const events = new Listeners<AgentEvent>();
  let reserved: Chord[] = [];
  let disposer: unknown;

  const unmount = (): void => {
    const dispose = disposer;
    disposer = undefined;
    if (typeof dispose === "function") dispose();
  };
  // A frame that leaves the page with its dialog or row hears of it no other way.
  addEventListener("pagehide", unmount);
  restoreFocusOnReturn();

  const takeReserved = (event: KeyboardEvent): void => {
    if (reserved.some((chord) => matchesChord(event, chord))) forwardKey(app, event);
  };
  addEventListener("keydown", takeReserved, { capture: true });
  lastOnWindow("keydown", (event) => {
    if (event.key === "Escape" && !event.defaultPrevented && !event.isComposing) void app.escape();
  });

  return {
    async mount({ bundle, fonts, fitsContent, defersFocus, reservedChords, apiVersion, context }) {
      reserved = reservedChords;
      if (defersFocus) deferFocusUntilEntered();
      document.documentElement.dataset.placement = context.contribution.placement;
      document.documentElement.toggleAttribute("data-fits-content", fitsContent);
      await registerFonts(fonts);
      const entrypoint = await load(bundle);
      const host = {
        ...createHost(app, rows.sidebar, changes),
        ...(apiVersion >= INTERACTION_API && { interaction: interaction.api }),
        ...(context.provider && { session: createSession(app, context.provider.supports, events) }),
      };
      disposer = entrypoint.mount(document.body, { ...context, host } as Context);
      // It is not waited for, but what it comes to may still be a disposer.
      if (disposer instanceof Promise) void disposer.then((late: unknown) => (disposer = late));
      if (fitsContent) reportHeight();
    },
    unmount,
    dataChanged: changes.data.tell,
    tasksChanged: changes.tasks.tell,
    agentEvents(batch) {
      for (const json of batch) events.tell(JSON.parse(json));
    },
    toastEnded: interaction.toastEnded,
    enterRows: rows.enter,
  };
}, setLook);

async function load(bundle: string): Promise<Entrypoint> {
  const url = URL.createObjectURL(new Blob([bundle], { type: "text/javascript" }));
  const module: Record<string, Partial<Entrypoint> | undefined> = await import(/* @vite-ignore */ url);
  const entrypoint = module.default ?? module.pluginEntrypoint;
  if (typeof entrypoint?.mount === "function") return entrypoint as Entrypoint;
  throw new Error('Its default export must be an object with a "mount" function.');
}
