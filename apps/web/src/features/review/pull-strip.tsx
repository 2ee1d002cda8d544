import type { ThreadPull } from "@trestle/protocol/pull-request";
import type { BranchState } from "@trestle/protocol/review";
import { type Accessor, createMemo, type JSX, onCleanup, Show } from "solid-js";
import { createQuery, type Query } from "../../client/query.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { isPageVisible } from "../../ui/media.ts";
import { attempt, toast } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { Checks, PullBadges } from "../pulls/pull-marks.tsx";
import { notesOf, type Subject, targetOf } from "./notes.ts";

const REFRESH_MS = 60_000;

/** GitHub is asked only about a branch that has been pushed, and again after each step of landing. */
export function followPull(
  subject: Subject,
  branch: Accessor<BranchState | undefined>,
): Query<ThreadPull | null> {
  const { environment, thread } = subject;
  const notes = notesOf(subject);
  const repository = branch()?.repository;
  const isPushed = createMemo(() => environment.isOwner && branch()?.pushed);
  const ended = createMemo<number>((steps) => steps + Number(notes.state.working === null), 0);
  // The thread's row hears of a change first.
  const standing = createMemo(() => `${thread.pull?.state} ${thread.pull?.checks}`);
  const pull = createQuery(async () => {
    void [ended(), thread.landed, standing()];
    return isPushed() ? environment.api.pulls.ofThread.query({ threadId: thread.id, repository }) : null;
  });
  const timer = setInterval(() => isPageVisible() && pull.reload(), REFRESH_MS);
  onCleanup(() => clearInterval(timer));
  return pull;
}

export function PullStrip(props: {
  subject: Subject;
  branch: BranchState;
  query: Query<ThreadPull | null>;
}): JSX.Element {
  const { subject, query } = props;
  const { pulls } = subject.environment.api;
  const target = targetOf(subject);
  const action = (label: string, failure: string, work: () => unknown): JSX.Element => (
    <Button size="sm" consequential onClick={() => attempt(failure, work).then(query.reload)}>
      {label}
    </Button>
  );
  const ways = (pull: ThreadPull): JSX.Element => {
    const { number, draft, mergesBy, comments, checks } = pull;
    const hasFailed = checks.some(({ state }) => state === "failed");
    const sendChecks = async (): Promise<void> => {
      await pulls.sendFailedChecks.mutate({ ...target, number });
      toast({ tone: "success", title: "Sent the failed checks to the agent" });
    };
    const askToMerge = (): void => {
      const isBehind = props.branch.unpushed + props.branch.uncommitted > 0;
      openDialog(() => import("./pull-merge-dialog.tsx"), {
        subject,
        pull,
        isBehind,
        onChange: query.reload,
      });
    };
    return (
      <div class="flex flex-wrap gap-1.5 empty:hidden">
        {comments.length > 0 && (
          <Button
            size="sm"
            onClick={() => openDialog(() => import("./remarks-dialog.tsx"), { subject, pull })}
          >
            {count(comments.length, "comment")}…
          </Button>
        )}
        {hasFailed && action("Send failed checks", "Could not send the checks", sendChecks)}
        {draft &&
          action("Ready for review", "Could not mark it as ready", () => pulls.markReady.mutate(target))}
        {mergesBy && action("Do not merge", "Could not call it off", () => pulls.cancelMerge.mutate(target))}
        {!draft && !mergesBy && !hasFailed && (
          <Button size="sm" onClick={askToMerge}>
            Merge once checks pass…
          </Button>
        )}
      </div>
    );
  };
  return (
    <Show when={query.value()} keyed>
      {(pull) => (
        <section
          aria-label="Pull request"
          class="flex max-h-48 flex-col gap-1.5 overflow-y-auto rounded-lg border p-2"
        >
          <div class="flex flex-wrap items-center gap-x-2 gap-y-1">
            <a
              href={pull.url}
              target="_blank"
              rel="noopener noreferrer"
              class="max-w-full truncate font-medium hover:underline"
            >
              #{pull.number} {pull.title}
            </a>
            {pull.state === "open" ? (
              <PullBadges pull={pull} />
            ) : (
              <Badge variant={pull.state === "merged" ? "success" : undefined}>
                {pull.state === "merged" ? "Merged" : "Closed"}
              </Badge>
            )}
            {pull.mergesBy && <Badge variant="info">Merges once checks pass</Badge>}
          </div>
          {pull.state === "open" && [<Checks checks={pull.checks} />, ways(pull)]}
        </section>
      )}
    </Show>
  );
}
