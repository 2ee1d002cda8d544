import { A } from "@solidjs/router";
import type { Check, PullRequest } from "@trestle/protocol/pull-request";
import type { Thread } from "@trestle/protocol/thread";
import CircleCheck from "lucide-solid/icons/circle-check";
import CircleDashed from "lucide-solid/icons/circle-dashed";
import CircleMinus from "lucide-solid/icons/circle-minus";
import CircleX from "lucide-solid/icons/circle-x";
import { createSignal, For, type JSX, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { useEnvironment } from "../../client/context.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button, type Icon } from "../../ui/button.tsx";
import { age, count } from "../../ui/format.ts";
import { attempt, toast } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { ThreadIndicator, threadPath } from "../../workbench/thread-state.tsx";

// In the order in which they decide a pull request's summary.
const STATES: Record<Check["state"], { icon: Icon; color: string }> = {
  failed: { icon: CircleX, color: "text-destructive" },
  pending: { icon: CircleDashed, color: "text-warning" },
  passed: { icon: CircleCheck, color: "text-success" },
  skipped: { icon: CircleMinus, color: "text-muted-foreground" },
};

const REVIEWS = {
  approved: { label: "Approved", variant: "success" },
  "changes-requested": { label: "Changes requested", variant: "error" },
  required: { label: "Needs review", variant: "warning" },
} as const;

export function PullRow(props: { projectId: string; pull: PullRequest }): JSX.Element {
  const environment = useEnvironment();
  const { api, threads } = environment;
  const { projectId, pull } = props;
  const [sending, setSending] = createSignal(false);
  const linked = (): Thread[] => pull.threadIds.flatMap((id) => threads.find(id) ?? []);
  const active = (): Thread | undefined => linked().findLast(({ status }) => status === "active");
  const start = (withChecks: boolean): void =>
    openDialog(() => import("./start-dialog.tsx"), { projectId, pull, withChecks }, environment);
  const sendChecks = async (): Promise<void> => {
    const thread = active();
    if (!thread) return start(true);
    setSending(true);
    const send = (): Promise<void> =>
      api.pulls.sendFailedChecks.mutate({ threadId: thread.id, number: pull.number });
    if (await attempt("Could not send the checks", send))
      toast({ tone: "success", title: `Sent to "${thread.title}"` });
    setSending(false);
  };
  return (
    <li class="flex flex-wrap items-start gap-x-3 gap-y-2 px-3.5 py-2.5">
      <div class="flex min-w-56 flex-1 flex-col gap-1">
        <div class="flex flex-wrap items-center gap-x-2 gap-y-1">
          <a
            href={pull.url}
            target="_blank"
            rel="noopener noreferrer"
            class="wrap-anywhere font-medium hover:underline"
          >
            {pull.title}
          </a>
          {pull.draft && <Badge>Draft</Badge>}
          {pull.review && <Badge variant={REVIEWS[pull.review].variant}>{REVIEWS[pull.review].label}</Badge>}
          {pull.conflicting && <Badge variant="error">Conflicts</Badge>}
        </div>
        <p class="wrap-anywhere text-muted-foreground text-xs">
          #{pull.number} · {pull.author} · {pull.head} → {pull.base} · {age(pull.updatedAt)}
        </p>
        <Checks checks={pull.checks} />
        <For each={linked()}>
          {(thread) => (
            <A
              href={threadPath(thread)}
              class="flex w-fit max-w-full items-center gap-1.5 text-xs hover:underline"
            >
              <ThreadIndicator thread={thread} />
              <span class="truncate">Thread: {thread.title}</span>
            </A>
          )}
        </For>
      </div>
      <div class="flex gap-2 empty:hidden">
        <Show when={pull.checks.some(({ state }) => state === "failed")}>
          <Button consequential disabled={sending()} onClick={sendChecks}>
            Send failed checks
          </Button>
        </Show>
        <Show when={!active()}>
          <Button onClick={() => start(false)}>Start thread</Button>
        </Show>
      </div>
    </li>
  );
}

function Checks(props: { checks: Check[] }): JSX.Element {
  const sorted = Object.keys(STATES).flatMap((state) =>
    props.checks.filter((check) => check.state === state),
  );
  const state = sorted[0]?.state;
  if (!state) return <p class="text-muted-foreground text-xs">No checks</p>;
  const mark = (of: Check["state"]): JSX.Element => (
    <Dynamic component={STATES[of].icon} class={STATES[of].color} />
  );
  return (
    <details class="text-xs">
      <summary class="flex w-fit cursor-pointer items-center gap-1.5 rounded-sm hover:underline">
        {mark(state)}
        {sorted.filter((check) => check.state === state).length} of {count(sorted.length, "check")} {state}
      </summary>
      <ul class="mt-1 flex flex-col gap-1 pl-5">
        {sorted.map((check) => (
          <li class="flex items-center gap-1.5">
            {mark(check.state)}
            <a
              href={check.url ?? undefined}
              target="_blank"
              rel="noopener noreferrer"
              class="truncate [[href]]:hover:underline"
            >
              {check.name}
            </a>
            <span class="text-muted-foreground">{check.state}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
