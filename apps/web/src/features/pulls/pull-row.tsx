import { A } from "@solidjs/router";
import type { PullRequest } from "@trestle/protocol/pull-request";
import type { Thread } from "@trestle/protocol/thread";
import { createSignal, For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQueue, createQueuedQuery } from "../../client/queued-query.ts";
import { Button } from "../../ui/button.tsx";
import { age } from "../../ui/format.ts";
import { attempt, toast } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { ThreadIndicator, threadPath } from "../../workbench/thread-state.tsx";
import { Checks, PullBadges } from "./pull-marks.tsx";

const checkQueue = createQueue(4);

export function PullRow(props: { projectId: string; pull: PullRequest }): JSX.Element {
  const environment = useEnvironment();
  const { api, threads } = environment;
  const { projectId, pull } = props;
  const [sending, setSending] = createSignal(false);
  const checks = createQueuedQuery(checkQueue, () =>
    api.pulls.checks.query({ projectId, number: pull.number }),
  );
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
          <PullBadges pull={pull} />
        </div>
        <p class="wrap-anywhere text-muted-foreground text-xs">
          #{pull.number} · {pull.author} · {pull.head} → {pull.base} · {age(pull.updatedAt)}
        </p>
        <Show
          when={checks.value()}
          keyed
          fallback={<p class="text-muted-foreground text-xs">{checks.problem() ?? "Loading its checks…"}</p>}
        >
          {(found) => <Checks checks={found} />}
        </Show>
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
        <Show when={checks.value()?.some(({ state }) => state === "failed")}>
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
