import type { ForwardedEvent, NodeAddress } from "@trestle/protocol/mirror";
import { messageOf } from "@trestle/protocol/refusal";
import type { PartInput } from "@trestle/protocol/web-half";
import { createElement } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import type { App } from "../app.ts";
import type { Assets } from "../assets.ts";
import { Boundary } from "../boundary.tsx";
import type { Registrations } from "../registrations.ts";
import { replay } from "./events.ts";
import { disguiseOffstageElements, learnFrom } from "./offstage.ts";
import { PortalRoot } from "./portal.tsx";
import { idOf, PIECE_TAG, takeSnapshot } from "./snapshot.ts";

interface Parts {
  draw(instance: number, input: PartInput | null): void;
  dispatch(event: ForwardedEvent): void;
  eraseAll(): void;
}

interface DrawnPart {
  stage: HTMLElement;
  draw(input?: PartInput): void;
  find(id: number): Element | undefined;
  /** Sends the app the tree as it is, once the last one has been drawn. */
  changed(): void;
  focus(element: Element): void;
  erase(): void;
}

/** Renders the parts that the app asks for, out of sight, and keeps the app's copies up to date. */
export function createParts(app: App, registrations: Registrations, assets: Assets): Parts {
  const drawn = new Map<number, DrawnPart>();
  let seen = 0;

  const partWith = (element: Element): DrawnPart | undefined =>
    [...drawn.values()].find(({ stage }) => stage.contains(element));
  const find = (address: NodeAddress | null): Element | undefined =>
    address ? drawn.get(address[0])?.find(address[1]) : undefined;

  disguiseOffstageElements({
    onValue: (element) => partWith(element)?.changed(),
    onFocus: (element) => partWith(element)?.focus(element),
  });
  registrations.onChange(() => {
    for (const part of drawn.values()) part.draw();
  });

  const erase = (instance: number): void => {
    drawn.get(instance)?.erase();
    drawn.delete(instance);
  };

  return {
    draw(instance, input) {
      if (!input) return erase(instance);
      const part =
        drawn.get(instance) ?? openPart(instance, input, { app, registrations, assets, seen: () => seen });
      drawn.set(instance, part);
      part.draw(input);
    },
    dispatch(event) {
      seen = event.seq;
      const target = event.target ? find(event.target) : document.body;
      if (!target) return;
      learnFrom(event, target);
      replay(event, target, find(event.related) ?? null);
      // Even a refused edit changes the copy, which has to go back.
      if (["input", "click", "compositionend"].includes(event.type)) partWith(target)?.changed();
    },
    eraseAll: () => [...drawn.keys()].forEach(erase),
  };
}

interface Context {
  app: App;
  registrations: Registrations;
  assets: Assets;
  seen(): number;
}

function openPart(
  instance: number,
  first: PartInput,
  { app, registrations, assets, seen }: Context,
): DrawnPart {
  const stage = document.body.appendChild(document.createElement("div"));
  stage.dataset.offstage = "";
  const container = stage.appendChild(document.createElement("div"));
  const portalRoot = stage.appendChild(document.createElement("div"));
  const root = createRoot(container, { identifierPrefix: `part${instance}` });
  let input = first;
  let elements = new Map<number, Element>();
  let focus: number | null = null;
  let state: "sent" | "sending" | "stale" | "ended" = "sent";

  const fail = (error: unknown): void => {
    if (state !== "ended") void app.failPart(instance, messageOf(error));
    state = "ended";
  };
  const send = async (): Promise<void> => {
    // Lets React finish what the same event started.
    await Promise.resolve();
    while (state === "stale") {
      state = "sending";
      const snapshot = takeSnapshot([container, portalRoot], assets.forApp);
      const mirror = { nodes: snapshot.nodes, seen: seen(), focus };
      elements = snapshot.elements;
      focus = null;
      await app.mirror(instance, mirror);
    }
    if (state === "sending") state = "sent";
  };
  const changed = (): void => {
    if (state === "sent") send().catch(fail);
    if (state !== "ended") state = "stale";
  };
  const observer = new MutationObserver(changed);
  observer.observe(stage, { subtree: true, childList: true, attributes: true, characterData: true });
  const close = (): void => void app.closePage(instance);

  return {
    stage,
    changed,
    find: (id) => elements.get(id),
    focus(element) {
      focus = idOf(element);
      changed();
    },
    draw(latest = input) {
      input = latest;
      const Part = registrations.members.component(input.part) ?? registrations.parts.get(input.part);
      const pieces = Object.entries(input.pieces).map(([name, isThere]) => [
        name,
        isThere ? createElement(PIECE_TAG, { name, key: name }) : null,
      ]);
      const props = {
        ...Object.fromEntries(pieces),
        ...input.data,
        ...(input.part === "app.pageFrame" && { close }),
      };
      flushSync(() =>
        root.render(
          <PortalRoot value={portalRoot}>
            <Boundary onError={fail} fallback={() => null}>
              {Part && <Part {...props} />}
            </Boundary>
          </PortalRoot>,
        ),
      );
      changed();
    },
    erase() {
      state = "ended";
      observer.disconnect();
      root.unmount();
      stage.remove();
    },
  };
}
