import { A, useNavigate } from "@solidjs/router";
import { isQueued } from "@trestle/protocol/landing-queue";
import type { Thread } from "@trestle/protocol/thread";
import ArrowUp from "lucide-solid/icons/arrow-up-to-line";
import X from "lucide-solid/icons/x";
import { createMemo, createSignal, For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { advisedOrder } from "../../features/queue/advised-order.ts";
import { explain, LandingBadge, WayOn } from "../../features/queue/entry.tsx";
import { askToQueue, takeOut } from "../../features/queue/queue-actions.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { DiffStat } from "../../ui/diff-stat.tsx";
import { count } from "../../ui/format.ts";
import { attempt } from "../../ui/toasts.tsx";
import { CheckMark, checkOf } from "../../workbench/check-mark.tsx";
import { EnvironmentName } from "../../workbench/environment-name.tsx";
import { RowList } from "../../workbench/section-layout.tsx";
import { ThreadBadges } from "../../workbench/thread-badges.tsx";
import { threadPath } from "../../workbench/thread-state.tsx";
import { showQueuedChanges } from "./look.ts";

const HEADING = "flex min-h-7 items-center justify-between gap-2 text-muted-foreground text-xs";

/** The threads of one base: those in its queue or past it, and those that could join. */
export function BaseQueue(props: { threads: Thread[] }): JSX.Element {
  const environment = useEnvironment();
  const navigate = useNavigate();
  const threads = createMemo(() => props.threads);
  const entries = createMemo(() =>
    threads()
      .filter(({ landing }) => landing)
      .sort((a, b) => (a.landing?.position ?? 0) - (b.landing?.position ?? 0)),
  );
  const open = (): Thread[] => entries().filter(({ landing }) => isQueued(landing));
  const landed = (): Thread[] => entries().filter(({ landing }) => landing?.state === "landed");
  const others = (): Thread[] => threads().filter(({ landing }) => !landing);
  const [ticked, setTicked] = createSignal<Record<string, boolean>>({});
  // Of several attempts only one should land, and what an agent is still writing has not been seen.
  const isChosen = (thread: Thread): boolean =>
    ticked()[thread.id] ??
    (!thread.turn &&
      !threads().some(
        (other) => other !== thread && thread.attemptId && other.attemptId === thread.attemptId,
      ));
  const chosen = (): Thread[] => others().filter(isChosen);
  const reorder = (order: Thread[]): Promise<boolean> =>
    attempt("Could not change the order", () =>
      environment.api.landingQueue.reorder.mutate({ threadIds: order.map(({ id }) => id) }),
    );
  const look = (thread: Thread): void => {
    navigate(threadPath(thread));
    // After the navigation, which on a phone closes the panel.
    setTimeout(() => showQueuedChanges(environment, thread));
  };
  const name = (): string =>
    `${environment.projects.find(threads()[0]?.projectId ?? "")?.name}: ${threads()[0]?.baseBranch}`;

  const summary = (thread: Thread): JSX.Element => (
    <>
      <A href={threadPath(thread)} class="min-w-0 truncate font-medium hover:underline">
        {thread.title}
      </A>
      <ThreadBadges thread={thread} />
    </>
  );
  return (
    <section aria-label={name()} class="flex flex-col gap-1">
      <div class="flex min-h-7 flex-wrap items-center gap-2">
        <h3 class="wrap-anywhere font-medium">{name()}</h3>
        <EnvironmentName />
        <span class="flex-1" />
        <Show when={advisedOrder(environment, open())}>
          {(advice) => (
            <Button size="sm" consequential onClick={() => reorder(advice().threads)}>
              Order as {advice().by} advises
            </Button>
          )}
        </Show>
        <Show when={landed().length > 0}>
          <Button
            size="sm"
            variant="ghost-muted"
            consequential
            onClick={() => landed().map((thread) => takeOut(environment, thread))}
          >
            Clear landed
          </Button>
        </Show>
      </div>
      <Show when={entries().length > 0}>
        <RowList label="Queue">
          <For each={entries()}>
            {(thread) => (
              <li class="flex flex-wrap items-center justify-end gap-x-1 py-2 pr-1.5 pl-3">
                <div class="min-w-48 flex-1">
                  <div class="flex items-center gap-2">
                    {summary(thread)}
                    <LandingBadge thread={thread} />
                  </div>
                  <p class="wrap-anywhere text-muted-foreground text-xs leading-5">{explain(thread)}</p>
                </div>
                <WayOn thread={thread} onLook={() => look(thread)} />
                <Show when={thread.landing?.state === "waiting" && open()[0] !== thread}>
                  <IconButton
                    icon={ArrowUp}
                    consequential
                    label={`Land ${thread.title} next`}
                    onClick={() => reorder([thread, ...open().filter((other) => other !== thread)])}
                  />
                </Show>
                <IconButton
                  icon={X}
                  consequential
                  label={`Take ${thread.title} out`}
                  onClick={() => takeOut(environment, thread)}
                />
              </li>
            )}
          </For>
        </RowList>
      </Show>
      <Show when={others().length > 0}>
        <div class={HEADING}>
          <h4>Not queued</h4>
          <Button
            size="sm"
            class="text-foreground"
            disabled={chosen().length === 0}
            onClick={() => askToQueue(environment, chosen())}
          >
            Add {chosen().length > 0 ? count(chosen().length, "thread") : "threads"}…
          </Button>
        </div>
        <RowList label="Not queued">
          <For each={others()}>
            {(thread) => (
              <li class="flex min-h-9 items-center gap-2 px-3">
                <input
                  type="checkbox"
                  aria-label={`Choose ${thread.title}`}
                  class="size-3.5 flex-none accent-primary"
                  checked={isChosen(thread)}
                  onChange={({ currentTarget }) =>
                    setTicked({ ...ticked(), [thread.id]: currentTarget.checked })
                  }
                />
                {summary(thread)}
                <span class="flex-1" />
                <CheckMark check={checkOf(thread)} />
                <DiffStat diffs={[thread]} />
              </li>
            )}
          </For>
        </RowList>
      </Show>
    </section>
  );
}
