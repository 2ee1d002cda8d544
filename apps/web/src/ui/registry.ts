import { type Accessor, createSignal, onCleanup } from "solid-js";

export interface Registry<Item> {
  /** Lists what `source` gives, while the calling component lives. */
  register(source: Accessor<Item[]>): void;
  items: Accessor<Item[]>;
}

export function createRegistry<Item>(): Registry<Item> {
  const [sources, setSources] = createSignal<Accessor<Item[]>[]>([]);
  return {
    register(source) {
      setSources((all) => [...all, source]);
      onCleanup(() => setSources((all) => all.filter((other) => other !== source)));
    },
    items: () => sources().flatMap((source) => source()),
  };
}
