import { kit } from "@trestle/plugin-sdk/kit";
import { messageOf } from "@trestle/protocol/refusal";
import type { Surface } from "@trestle/protocol/web-half";
import type { ReactNode } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { tabbable } from "tabbable";
import type { App } from "./app.ts";
import { Boundary } from "./boundary.tsx";
import type { Registrations } from "./registrations.ts";
import { forwardScrolling } from "./scrolling.ts";

type Edge = "first" | "last";

const REGIONS = { panel: "right-panel", page: "main", settings: "settings" };

/** What the frame itself shows: one right panel, one page, or the settings panel. */
export function createSurface(
  app: App,
  registrations: Registrations,
): { show(surface: Surface | null): void; focusEdge(edge: Edge): void } {
  const container = Object.assign(document.createElement("div"), { id: "surface", tabIndex: -1 });
  // Under the region's name, so that a plugin's rules for that region find its own panel too.
  const region = document.createElement("div");
  region.append(container);
  const root = createRoot(container);
  let shown: Surface | null = null;

  // The frame is far from its slot in the page, so the app has to say where Tab goes from here.
  const exit = (edge: Edge): HTMLElement => {
    const stop = Object.assign(document.createElement("span"), {
      tabIndex: 0,
      onfocus: () => app.leave(edge),
    });
    stop.dataset.edge = edge;
    return stop;
  };
  const lastExit = exit("last");
  document.body.append(exit("first"), region, lastExit);
  // Portals add to the body, and must come before the way out.
  const keepLast = (): unknown => lastExit.nextSibling && document.body.append(lastExit);
  new MutationObserver(keepLast).observe(document.body, { childList: true });

  new ResizeObserver(() => shown?.kind === "settings" && app.resize(container.offsetHeight)).observe(
    container,
  );
  forwardScrolling(app, () => shown?.kind === "settings");

  const content = (): ReactNode => {
    const Page = shown?.kind === "page" && registrations.members.component(`page:${shown.name}`);
    if (Page !== false) return Page && <Page />;
    if (shown?.kind !== "panel")
      return shown && registrations.settingsPanel && <registrations.settingsPanel />;
    const panel = registrations.panels.get(shown.name);
    return panel && <panel.component threadId={shown.threadId} />;
  };
  const draw = (): void =>
    flushSync(() =>
      root.render(
        <Boundary key={JSON.stringify(shown)} fallback={failure}>
          {content()}
        </Boundary>,
      ),
    );
  registrations.onChange(draw);

  return {
    show(surface) {
      shown = surface;
      container.dataset.kind = surface?.kind;
      region.dataset.t3Region = REGIONS[surface?.kind ?? "panel"];
      draw();
      if (surface?.kind === "settings") void app.resize(container.offsetHeight);
    },
    focusEdge: (edge) => (tabbable(container).at(edge === "first" ? 0 : -1) ?? container).focus(),
  };
}

function failure(error: unknown, retry: () => void): ReactNode {
  return (
    <kit.ui.Empty role="alert">
      <kit.ui.EmptyHeader>
        <kit.ui.EmptyTitle>This panel failed</kit.ui.EmptyTitle>
        <kit.ui.EmptyDescription>{messageOf(error)}</kit.ui.EmptyDescription>
      </kit.ui.EmptyHeader>
      <kit.ui.Button variant="outline" onClick={retry}>
        Try again
      </kit.ui.Button>
    </kit.ui.Empty>
  );
}
