import type { ReviewComment } from "@trestle/protocol/pull-request";
import { For, type JSX, Show } from "solid-js";
import { Button } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { attempt, toast } from "../../ui/toasts.tsx";
import { type Subject, targetOf } from "./notes.ts";
import { branchAt, useReview } from "./review-context.ts";

export async function sendRemarks(subject: Subject, ids: string[]): Promise<void> {
  await subject.environment.api.pulls.sendComments.mutate({ ...targetOf(subject), ids });
  toast({ tone: "success", title: `Sent ${count(ids.length, "comment")} to the agent` });
}

/** What the pull request's reviewers said. An `adrift` comment is about a line that this diff does not have. */
export function RemarkCards(props: {
  comments: ReviewComment[];
  path: string;
  adrift?: boolean;
}): JSX.Element {
  const review = useReview();
  return (
    <For each={props.comments}>
      {({ id, place, remarks }) => (
        <aside
          aria-label="Review comment"
          class="flex flex-col items-start gap-1.5 border-y bg-card p-2 text-foreground text-sm"
        >
          <Show when={props.adrift && place?.line}>
            <p class="max-w-full truncate text-muted-foreground text-xs">
              On line {place?.line}, which read: <code class="font-mono">{place?.quote}</code>
            </p>
          </Show>
          {remarks.map(({ author, text }) => (
            <p class="wrap-anywhere whitespace-pre-wrap border-info border-l-2 pl-2">
              <span class="font-medium">{author}</span> {text}
            </p>
          ))}
          <Button
            size="sm"
            consequential
            onClick={() =>
              attempt("Could not send the comment", () =>
                sendRemarks({ ...review.subject, branch: branchAt(review, props.path) }, [id]),
              )
            }
          >
            Send to the agent
          </Button>
        </aside>
      )}
    </For>
  );
}
