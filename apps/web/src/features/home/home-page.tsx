import { A } from "@solidjs/router";
import type { Thread } from "@trestle/protocol/thread";
import Eye from "lucide-solid/icons/eye";
import WifiOff from "lucide-solid/icons/wifi-off";
import { createMemo, For, type JSX, lazy, Match, Show, Switch } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import type { Environment } from "../../client/environment.ts";
import {
  environmentOfThread,
  environments,
  liveThread,
  marked,
  ownedEnvironments,
} from "../../client/environments.ts";
import { InEnvironment } from "../../client/scope.tsx";
import { age } from "../../ui/format.ts";
import { EmptyState, Loading } from "../../ui/states.tsx";
import {
  isAtRest,
  isOpenThread,
  isSnoozed,
  stateOf,
  ThreadIndicator,
  type ThreadState,
  threadPath,
  UnreadMark,
} from "../../workbench/thread-state.tsx";
import { TitleBar } from "../../workbench/title-bar.tsx";
import { NewThread } from "./new-thread.tsx";

const Welcome = lazy(() => import("./welcome.tsx"));

const STUCK: ThreadState[] = [
  "Needs approval",
  "Waiting for you",
  "Failed",
  "Cut off",
  "At its limit",
  "Crashed",
  "Setup failed",
];

/** With `owned`, a group has only the threads that this browser owns, or only those that it is a guest of. */
const GROUPS: { title: string; states: ThreadState[]; most: number; owned?: boolean }[] = [
  { title: "Needs you", states: STUCK, most: 50, owned: true },
  { title: "Needs its owner", states: STUCK, most: 50, owned: false },
  { title: "Ready to review", states: ["Has changes", "Not landed"], most: 20 },
  { title: "Working", states: ["Working", "Stopping", "Queued to land"], most: 20 },
  { title: "Recent", states: ["Idle", "In review", "Landed", "Exited"], most: 6 },
];

/** An answer that has not been read is to be reviewed too, unless its work has landed. */
const groupedAs = (thread: Thread): ThreadState =>
  thread.unread && !thread.landed && isAtRest(thread) ? "Has changes" : stateOf(thread);

export function HomePage(): JSX.Element {
  const page = useEnvironment();
  const open = createMemo(() =>
    environments().flatMap(({ threads }) =>
      threads.snapshot().filter((thread) => isOpenThread(thread) && !isSnoozed(thread)),
    ),
  );
  const canStartIn = ({ isOwner, projects }: Environment): boolean => isOwner && projects.rows().length > 0;
  // Where the next thread starts.
  const target = createMemo(() => [page, ...environments()].find(canStartIn) ?? ownedEnvironments()[0]);
  const isUnknown = ({ projects }: Environment): boolean => !projects.fresh() && projects.rows().length === 0;
  return (
    <>
      <TitleBar title="Home" />
      <div data-t3-region="home" class="flex flex-1 flex-col overflow-y-auto">
        <Switch>
          <Match when={isUnknown(target() ?? page)}>
            <Show when={(target() ?? page).isAway()} fallback={<Loading label="Connecting…" />}>
              <EmptyState
                icon={WifiOff}
                title="Waiting for Trestle"
                description="Your projects appear when the connection is back."
              />
            </Show>
          </Match>
          <Match when={!target() && open().length === 0}>
            <EmptyState
              icon={Eye}
              title="Nothing to watch yet"
              description="Threads appear here when the owner starts them."
            />
          </Match>
          <Match when={true}>
            <div class="mx-auto flex w-full max-w-2xl flex-col gap-8 px-4 pt-[min(12vh,6rem)] pb-8 max-md:pt-6">
              <InEnvironment environment={target()}>
                <Show when={environments().some(canStartIn)} fallback={<Welcome />}>
                  <NewThread />
                </Show>
              </InEnvironment>
              <For each={GROUPS}>
                {({ title, states, most, owned }) => (
                  <ThreadGroup
                    title={title}
                    threads={open()
                      .filter((thread) => states.includes(groupedAs(thread)))
                      .filter(({ id }) => owned === undefined || environmentOfThread(id)?.isOwner === owned)
                      .sort((a, b) => b.updatedAt - a.updatedAt)
                      .slice(0, most)
                      .flatMap((thread) => liveThread(thread) ?? [])}
                  />
                )}
              </For>
            </div>
          </Match>
        </Switch>
      </div>
    </>
  );
}

function ThreadGroup(props: { title: string; threads: Thread[] }): JSX.Element {
  const threads = createMemo(() => props.threads);
  return (
    <Show when={threads().length > 0}>
      <section aria-label={props.title} class="-mb-3">
        <h2 class="mb-1 px-3 font-medium text-muted-foreground text-xs">{props.title}</h2>
        <For each={threads()}>
          {(thread) => (
            <InEnvironment environment={environmentOfThread(thread.id)}>
              <ThreadLink thread={thread} />
            </InEnvironment>
          )}
        </For>
      </section>
    </Show>
  );
}

function ThreadLink(props: { thread: Thread }): JSX.Element {
  const environment = useEnvironment();
  return (
    <A
      href={threadPath(props.thread)}
      class="flex h-8 pointer-coarse:h-11 items-center gap-2.5 rounded-md px-3 hover:bg-muted"
    >
      <ThreadIndicator thread={props.thread} />
      <span class="flex-1 truncate">{props.thread.title}</span>
      <UnreadMark thread={props.thread} />
      <span class="max-w-[35%] truncate text-muted-foreground text-xs">
        {marked(environment.projects.find(props.thread.projectId)?.name, environment)}
      </span>
      <span class="w-7 text-right text-muted-foreground text-xs tabular-nums">
        {age(props.thread.updatedAt)}
      </span>
    </A>
  );
}
