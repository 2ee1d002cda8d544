import { type Accessor, createComputed, createMemo, on } from "solid-js";
import type { Environment } from "../../client/environment.ts";
import { isWide, pair, setPair } from "../../workbench/panes.ts";

/** It outlasts the page, so that Settings and back changes nothing. */
let lastFocused: string | undefined;

/** The threads on screen. Going to a third puts it in the place of the one that had the focus. */
export function createPaneIds({ threads }: Environment, addressed: Accessor<string>): Accessor<string[]> {
  createComputed(
    on(addressed, (id) => {
      if (pair().length === 1) setPair([]);
      const leaves = pair().find((each) => each === lastFocused) ?? pair()[0];
      if (leaves && !pair().includes(id)) setPair(pair().map((each) => (each === leaves ? id : each)));
      lastFocused = id;
    }),
  );
  // One of them is gone, or belongs to another environment.
  createComputed(() => threads.fresh() && pair().some((id) => !threads.find(id)) && setPair([]));
  return createMemo(() =>
    isWide() && pair().length > 0 && pair().every((id) => threads.find(id)) ? pair() : [addressed()],
  );
}
