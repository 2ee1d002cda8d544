import type { Answers } from "@trestle/protocol/frames";
import type { Mirror } from "@trestle/protocol/mirror";
import type { WebHalfAppCalls } from "@trestle/protocol/web-half";
import { type Accessor, batch, type Component, createEffect, createSignal, onCleanup } from "solid-js";
import { createStore } from "solid-js/store";
import { z } from "zod";
import type { PartDrawer, PartProps } from "../../../../workbench/parts.tsx";
import { guardRequests } from "../../../../workbench/request-guard.ts";
import { checked } from "../../frames/link.ts";
import { clipped } from "../offer.tsx";
import type { Frame, RunningHalf } from "../state.ts";
import { forwardEvents } from "./events.ts";
import { createPieces } from "./pieces.tsx";
import { createPlaceKeeper } from "./place-keeper.ts";
import { MirrorSchema } from "./schema.ts";
import { patchTree } from "./tree.ts";

type Drawing = Omit<PartProps, "name" | "pieces"> & {
  name: string;
  pieces: Record<string, Component | null>;
};

interface PartCopy {
  update(mirror: Mirror): void;
  fail(reason: string): void;
  close(): void;
}

interface PartCopies extends Pick<RunningHalf, "drawPart" | "drawBlock" | "partFailures"> {
  answers: Answers<Pick<WebHalfAppCalls, "mirror" | "failPart" | "closePage">>;
}

/** The copies on the page of the parts that one web half renders in its frame. */
export function createPartCopies(frame: Accessor<Frame | undefined>): PartCopies {
  const drawings = new Map<number, PartCopy>();
  const [partFailures, setPartFailures] = createStore<RunningHalf["partFailures"]>({});
  const keepingPlace = createPlaceKeeper();
  const forwarder = forwardEvents(
    () => drawings.size > 0,
    (event) =>
      void frame()
        ?.dispatch(event)
        .catch(() => {}),
  );
  let instances = 0;

  /** A block with a box of its own keeps its portals in there, and brings no style sheet. */
  const draw = (props: Drawing, box?: HTMLElement): ReturnType<PartDrawer> => {
    const instance = ++instances;
    const [result, setResult] = createSignal<HTMLElement | null>();
    const root = Object.assign(document.createElement("div"), { className: "contents" });
    const portalRoot = Object.assign(document.createElement("div"), {
      className: "absolute top-0 left-0 z-50 w-full",
    });
    root.dataset.part = props.name;
    portalRoot.dataset.portal = props.name;
    // Before the frames, since one of them may lie over a slot in here.
    if (!box) document.body.insertBefore(portalRoot, document.querySelector("body > [data-frame-clip]"));
    box?.append(root, portalRoot);
    const withPieces = createPieces(props);
    let drawn = new Map<number, ChildNode>();

    const patch = ({ nodes: all, seen }: Pick<Mirror, "nodes" | "seen">): void =>
      withPieces((placePiece) => {
        const nodes = box ? all.filter((node) => !("tag" in node && node.tag === "style")) : all;
        const isAhead = (field: Parameters<typeof forwarder.isAhead>[0]): boolean =>
          forwarder.isAhead(field, seen);
        drawn = patchTree({ roots: [root, portalRoot], nodes, previous: drawn, placePiece, isAhead });
        guardRequests();
        for (const [id, node] of drawn)
          forwarder.copies.set(node, { address: [instance, id], isPiece: node.nodeName === "TRESTLE-PIECE" });
      });
    const end = (): void => {
      if (drawings.delete(instance)) void frame()?.drawPart(instance, null);
      portalRoot.remove();
    };

    drawings.set(instance, {
      update(mirror) {
        // In one batch, so that a new piece is on the page before its effects run.
        keepingPlace(() =>
          batch(() => {
            patch(mirror);
            setResult(box ?? root);
          }),
        );
        const target = mirror.focus === null ? undefined : drawn.get(mirror.focus);
        if (target instanceof HTMLElement && forwarder.isEngaged()) target.focus();
      },
      fail(reason) {
        end();
        keepingPlace(() =>
          batch(() => {
            patch({ nodes: [], seen: 0 });
            setPartFailures({ [props.name]: reason });
            setResult(null);
          }),
        );
      },
      close: () => props.onClose?.(),
    });
    createEffect(() => {
      const pieces = Object.fromEntries(
        Object.entries(props.pieces).map(([name, piece]) => [name, piece !== null]),
      );
      const input = { part: props.name, pieces, data: { ...props.data } };
      if (drawings.has(instance)) void frame()?.drawPart(instance, input);
    });
    onCleanup(end);
    return result;
  };

  return {
    drawPart: draw,
    drawBlock: (name, data) =>
      draw(
        {
          name,
          pieces: {},
          get data() {
            return data();
          },
        },
        document.createElement("div"),
      ),
    partFailures,
    answers: {
      mirror: checked([z.int(), MirrorSchema], (instance, mirror) => drawings.get(instance)?.update(mirror)),
      failPart: checked([z.int(), clipped(500)], (instance, reason) => drawings.get(instance)?.fail(reason)),
      closePage: checked([z.int()], (instance) => drawings.get(instance)?.close()),
    },
  };
}
