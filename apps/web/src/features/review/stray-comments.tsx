import type { ChangedFile } from "@trestle/protocol/review";
import { createEffect, createMemo, For, type JSX, Show } from "solid-js";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { CommentCards } from "./comment-card.tsx";
import { commentsIn, useReview } from "./review-context.ts";

/** Comments follow a file that is renamed. This shows those whose file is not in the diff. */
export function StrayComments(props: { files: ChangedFile[] }): JSX.Element {
  const review = useReview();
  const { notes, scope } = review;
  const paths = createMemo(() => new Set(props.files.map(({ path }) => path)));
  // A narrower diff leaves out files that are still changed, so there only what is yet to be sent needs a place.
  const strays = createMemo(() =>
    commentsIn(review).filter(({ path, sent }) => !paths().has(path) && (scope() === "all" || !sent)),
  );
  createEffect(() => {
    if (scope() !== "all") return;
    for (const comment of strays()) {
      const renamed = props.files.find(({ oldPath }) => oldPath === comment.path);
      if (renamed && !comment.proposedBy) notes.putComment({ ...comment, path: renamed.path });
    }
  });
  return (
    <Show when={strays().length > 0}>
      <ScrollBox class="max-h-[40%] flex-none overflow-y-auto">
        <For each={[...new Set(strays().map(({ path }) => path))]}>
          {(path) => (
            <section aria-label={`Comments on ${path}`}>
              <p class="wrap-anywhere px-3 py-1.5 text-muted-foreground text-xs">
                Comments on <span class="font-mono text-foreground">{path}</span>, which has no changes here
              </p>
              <CommentCards
                adrift
                comments={strays().flatMap((comment) =>
                  comment.path === path ? { comment, line: comment.line, changed: false } : [],
                )}
              />
            </section>
          )}
        </For>
      </ScrollBox>
    </Show>
  );
}
