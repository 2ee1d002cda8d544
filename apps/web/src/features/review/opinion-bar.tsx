import ScanEye from "lucide-solid/icons/scan-eye";
import { type JSX, Show } from "solid-js";
import { Button } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { Spinner } from "../../ui/states.tsx";
import { attempt } from "../../ui/toasts.tsx";
import type { Comment } from "./comments.ts";
import { commentsIn, useReview } from "./review-context.ts";

/** A finding that is kept becomes one of the user's own comments. */
export function FindingButtons(props: { findings: Comment[]; suffix?: string }): JSX.Element {
  const { subject, notes } = useReview();
  const settle = (keeps: boolean): Promise<boolean> => {
    const { findings } = props;
    if (keeps) for (const { proposedBy: _, ...comment } of findings) notes.putComment(comment);
    const request = { threadId: subject.thread.id, ids: findings.map(({ id }) => id) };
    return attempt("Could not change the findings", () =>
      subject.environment.api.opinions.settle.mutate(request),
    );
  };
  return (
    <div class="flex flex-none items-start gap-1">
      <Button size="sm" consequential onClick={() => settle(true)}>
        Keep{props.suffix}
      </Button>
      <Button size="sm" variant="ghost-muted" consequential onClick={() => settle(false)}>
        Drop{props.suffix}
      </Button>
    </div>
  );
}

/** Where a second opinion stands. Its findings are among the lines below. */
export function OpinionBar(): JSX.Element {
  const review = useReview();
  const { environment, thread } = review.subject;
  const findings = (): Comment[] => commentsIn(review).filter(({ proposedBy }) => proposedBy);
  const dismiss = (): Promise<boolean> =>
    attempt("Could not stop the review", () =>
      environment.api.opinions.dismiss.mutate({ threadId: thread.id }),
    );
  return (
    <Show when={review.opinion()}>
      {(opinion) => {
        const isReading = (): boolean => opinion().state === "reading";
        const text = (): string => {
          const { reviewer, state } = opinion();
          if (isReading()) return `${reviewer} is reading the changes…`;
          if (state === "failed") return `${reviewer} gave no review.`;
          return findings().length > 0
            ? `${count(findings().length, "finding")} from ${reviewer}`
            : `${reviewer} found nothing to change.`;
        };
        return (
          <section aria-label="Second opinion" class="above-toasts flex-none border-b py-1 pr-1 pl-3 text-xs">
            <div class="flex items-center gap-2">
              {isReading() ? <Spinner /> : <ScanEye class="text-muted-foreground" />}
              <p role="status" class="min-w-0 flex-1">
                {text()}
              </p>
              <Show
                when={findings().length > 0 && !isReading()}
                fallback={
                  <Button size="sm" variant="ghost-muted" consequential={opinion().state} onClick={dismiss}>
                    {isReading() ? "Cancel" : "Dismiss"}
                  </Button>
                }
              >
                <FindingButtons findings={findings()} suffix=" all" />
              </Show>
            </div>
            <Show when={opinion().note}>
              <ScrollBox class="wrap-anywhere max-h-32 overflow-y-auto whitespace-pre-wrap py-1 text-warning-foreground">
                {opinion().note}
              </ScrollBox>
            </Show>
          </section>
        );
      }}
    </Show>
  );
}
