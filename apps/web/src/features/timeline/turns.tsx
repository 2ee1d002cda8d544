import ChevronRight from "lucide-solid/icons/chevron-right";
import { createComputed, createEffect, createMemo, For, type JSX, on, Show, untrack } from "solid-js";
import { createStore } from "solid-js/store";
import { useThread } from "../../workbench/thread-context.ts";
import { type Fold, foldTurns } from "./folding.ts";
import { holdsHit, Item, isNested } from "./item.tsx";
import type { SearchHit } from "./search-hit.ts";
import { TurnFooter } from "./turn-footer.tsx";

/** The conversation's items, with each finished turn's work folded and a footer below it. */
export function Turns(props: { hit: SearchHit | undefined }): JSX.Element {
  const { thread, transcript } = useThread();
  const { entries, turns } = transcript;
  const [opened, setOpened] = createStore<Record<number, boolean>>({});
  // What streams into an item cannot change how a finished turn is folded.
  const folding = createMemo(() => {
    const [all, known] = [entries(), turns()];
    return untrack(() =>
      foldTurns(
        all.filter((entry) => !isNested(transcript, entry)).map(({ item }) => item()),
        known,
      ),
    );
  });
  createComputed(() =>
    transcript.setFoldedCount([...folding().folds.values()].filter(({ turn }) => !opened[turn]).length),
  );

  // At rest, whatever changes a turn also writes to the transcript or changes the thread's lines.
  const news = createMemo(() =>
    [
      thread.turn?.number,
      thread.check,
      thread.turn || entries().at(-1)?.item().seq,
      thread.turn || entries().length,
    ].join(),
  );
  createEffect(on(news, transcript.reloadTurns, { defer: true }));
  // A turn is not folded under the eyes of someone who has scrolled up in it.
  createComputed(
    on(
      () => thread.turn?.number,
      (_, ended) => ended && !transcript.following() && setOpened(ended, true),
    ),
  );
  createComputed(
    on(
      () => props.hit,
      (hit) => {
        const [, fold] = [...folding().folds].find(([id]) => holdsHit(transcript, hit, id)) ?? [];
        if (fold) setOpened(fold.turn, true);
      },
    ),
  );

  return (
    <For each={entries()}>
      {(entry) => {
        const fold = (): Fold | undefined => folding().folds.get(entry.id);
        const isOpen = createMemo(() => opened[fold()?.turn ?? 0] ?? fold() === undefined);
        return (
          <>
            <Show when={fold()?.items[0]?.id === entry.id && fold()}>
              {(own) => (
                <button
                  type="button"
                  data-fold
                  class="-mx-1.5 flex min-h-7 items-center gap-1.5 self-start rounded-md px-1.5 text-left text-muted-foreground pointer-coarse:min-h-9 hover:bg-muted"
                  aria-expanded={isOpen()}
                  onClick={() => {
                    // Or the view would jump to the end of what has opened.
                    if (!isOpen()) transcript.setFollowing(false);
                    setOpened(own().turn, !isOpen());
                  }}
                >
                  <ChevronRight class={isOpen() ? "rotate-90" : ""} />
                  {own().summary}
                </button>
              )}
            </Show>
            <Show when={isOpen() && !isNested(transcript, entry)}>
              <Item entry={entry} hit={props.hit} />
            </Show>
            <Show when={folding().footers.get(entry.id)}>{(turn) => <TurnFooter turn={turn()} />}</Show>
          </>
        );
      }}
    </For>
  );
}
