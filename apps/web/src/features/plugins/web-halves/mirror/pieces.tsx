import { MIRROR_LIMITS } from "@trestle/protocol/mirror";
import { type Component, createRoot, getOwner, onCleanup } from "solid-js";
import { Dynamic, insert } from "solid-js/web";

type Place = (name: string) => Element | undefined;

/**
 * The app's own controls for one drawing of a part. A piece lives for as long as each round of placing asks for
 * it, wherever in the tree that is.
 */
export function createPieces(props: {
  pieces: Record<string, Component | null>;
}): (round: (place: Place) => void) => void {
  const owner = getOwner();
  const live = new Map<string, { element: Element; dispose(): void }>();
  onCleanup(() => {
    for (const { dispose } of live.values()) dispose();
  });

  const create = (name: string): { element: Element; dispose(): void } =>
    createRoot((dispose) => {
      // A tag that no plugin may use, so that a mirrored element can never take this one over.
      const element = document.createElement("trestle-piece");
      element.className = "contents";
      element.dataset.piece = name;
      insert(element, <Dynamic component={props.pieces[name] ?? undefined} />);
      return { element, dispose };
    }, owner);

  return (round) => {
    const placed = new Set<string>();
    round((name) => {
      const keys = Array.from({ length: MIRROR_LIMITS.copiesOfPiece }, (_, copy) => `${name} ${copy}`);
      const key = keys.find((free) => !placed.has(free));
      if (!key || !Object.hasOwn(props.pieces, name)) return undefined;
      placed.add(key);
      if (!live.has(key)) live.set(key, create(name));
      return live.get(key)?.element;
    });
    for (const [key, { dispose }] of live) {
      if (placed.has(key)) continue;
      dispose();
      live.delete(key);
    }
  };
}
