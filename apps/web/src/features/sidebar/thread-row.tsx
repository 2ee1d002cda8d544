import { A, useLocation, useNavigate } from "@solidjs/router";
import type { PullStanding, Thread } from "@trestle/protocol/thread";
import Dot from "lucide-solid/icons/circle-small";
import Columns from "lucide-solid/icons/columns-2";
import SquareCheck from "lucide-solid/icons/square-check";
import { type Accessor, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { providerLabel } from "../../client/environment.ts";
import { Button } from "../../ui/button.tsx";
import { DiffStat } from "../../ui/diff-stat.tsx";
import { age, timeOfDay } from "../../ui/format.ts";
import { Menu, type MenuAction } from "../../ui/menu.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { CheckMark, checkOf } from "../../workbench/check-mark.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { EnvironmentName } from "../../workbench/environment-name.tsx";
import { closeSheet } from "../../workbench/layout.ts";
import { mayOpenBeside, openBeside } from "../../workbench/panes.ts";
import { ThreadBadges } from "../../workbench/thread-badges.tsx";
import {
  isSnoozed,
  stateOf,
  ThreadIndicator,
  threadPath,
  UnreadMark,
} from "../../workbench/thread-state.tsx";
import { PluginSlot } from "../plugins/planeai/slot.tsx";
import { pluginActions } from "../plugins/planeai/thread-actions.ts";
import { threadActions } from "../threads/thread-actions.ts";
import { selected, toggleSelected } from "./triage.ts";

export const ROW = "group relative flex items-center rounded-md hover:bg-sidebar-hover";
// A row's buttons show while it is pointed at or focused, and always where there is no pointer.
export const ROW_BUTTONS =
  "flex w-0 overflow-hidden group-hover:w-auto group-has-focus-visible:w-auto has-data-expanded:w-auto pointer-coarse:w-auto";

const CHECKS: Record<NonNullable<PullStanding["checks"]>, string> = {
  passed: "passing",
  failed: "failing",
  pending: "checking",
};

function describe(thread: Thread): string {
  const { pull, turn, snoozedUntil } = thread;
  const state = stateOf(thread);
  if (snoozedUntil && isSnoozed(thread)) return `Until ${timeOfDay(snoozedUntil)}`;
  if (state === "Working" && thread.fixing?.round)
    return `Fixing ${thread.fixing.round}/${thread.fixing.rounds}`;
  if (state === "Working")
    return turn?.startedAt ? `Working ${age(turn.startedAt).replace("now", "<1m")}` : state;
  if (state === "In review" && pull)
    return `#${pull.number} ${pull.checks ? CHECKS[pull.checks] : pull.state}`;
  return state;
}

interface Props {
  thread: Thread;
  /** It repeats a thread that is also under its project, and is never the selected one. */
  shortcut: boolean;
  /** The ids of the threads as they are listed. */
  order: Accessor<string[]>;
}

export function ThreadRow(props: Props): JSX.Element {
  const environment = useEnvironment();
  const { isOwner, api } = environment;
  const { thread, shortcut } = props;
  const [location, navigate] = [useLocation(), useNavigate()];
  const isSelecting = (): boolean => isOwner && !shortcut && selected().length > 0;
  const onClick = (event: MouseEvent): void => {
    if (!isSelecting() && !(event.shiftKey && isOwner && !shortcut)) return void closeSheet();
    event.preventDefault();
    toggleSelected(thread.id, event.shiftKey ? props.order() : undefined);
  };
  const markUnread = (): Promise<boolean> => {
    // The thread on screen would be read again at once.
    if (!thread.unread && location.pathname.endsWith(threadPath(thread))) navigate("/");
    return attempt("Could not mark the thread", () =>
      api.threads.mark.mutate({ threadId: thread.id, unread: !thread.unread }),
    );
  };
  const actions = (): MenuAction[] => [
    ...pluginActions(environment, thread),
    { label: thread.unread ? "Mark as read" : "Mark as unread", icon: Dot, run: markUnread },
    ...(mayOpenBeside(environment, thread)
      ? [{ label: "Open beside", icon: Columns, run: () => openBeside(thread.id, navigate) }]
      : []),
    { label: "Select", icon: SquareCheck, run: () => toggleSelected(thread.id) },
    ...threadActions(environment, thread),
  ];
  const tone = (): string | undefined => {
    if (thread.attention === "error" || (stateOf(thread) === "In review" && thread.pull?.checks === "failed"))
      return "text-destructive-foreground";
    return thread.attention ? "text-warning-foreground" : undefined;
  };
  const hasRequest = (): boolean =>
    shortcut && thread.kind === "acp" && thread.turn !== null && thread.attention !== null;
  return (
    <div
      data-thread-row
      class={`${ROW} h-11 pr-0.5 pointer-coarse:h-12 ${shortcut ? "" : "has-aria-[current=page]:bg-sidebar-selected"}`}
    >
      <Show when={isSelecting()}>
        <input
          type="checkbox"
          aria-label={`Select ${thread.title}`}
          class="absolute top-2 left-2 z-1 size-3.5 accent-primary"
          checked={selected().includes(thread.id)}
          onChange={() => toggleSelected(thread.id)}
        />
      </Show>
      <A
        href={threadPath(thread)}
        data-row-stop
        class="flex h-full min-w-0 flex-1 flex-col justify-center rounded-md pr-1.5 pl-2"
        title={thread.title}
        onClick={onClick}
      >
        <span class="flex items-center gap-2">
          <span class="flex" classList={{ invisible: isSelecting() }}>
            <ThreadIndicator thread={thread} />
          </span>
          <span
            class="flex-1 truncate"
            classList={{ "font-medium": thread.unread, "text-sidebar-muted": environment.isAway() }}
          >
            {thread.title}
          </span>
          <Show when={shortcut}>
            <EnvironmentName />
          </Show>
          <PluginSlot placement="session.meta" thread={thread} />
          <PluginSlot placement="session.indicator" thread={thread} />
          <UnreadMark thread={thread} />
          <Show when={!hasRequest()}>
            <span
              class="text-sidebar-muted text-xs tabular-nums"
              classList={{ "group-hover:hidden": isOwner }}
            >
              {age(thread.updatedAt)}
            </span>
          </Show>
        </span>
        <span class="flex items-center gap-2 pl-5.5 text-sidebar-muted text-xs">
          <span class="flex-1 truncate" classList={{ "min-w-24": hasRequest() }}>
            <span class={tone()}>{describe(thread)}</span> · {providerLabel(environment, thread.provider)}
          </span>
          <ThreadBadges thread={thread} />
          <CheckMark check={thread.landed ? null : checkOf(thread)} />
          <DiffStat diffs={thread.additions + thread.deletions > 0 && !hasRequest() ? [thread] : []} />
        </span>
      </A>
      <Show when={isOwner}>
        <div class={ROW_BUTTONS}>
          <Menu label={`Actions for ${thread.title}`} size="icon-sm" actions={actions()} />
        </div>
        <Show when={hasRequest()}>
          <Button
            size="sm"
            class="mr-1"
            aria-label={`Answer ${thread.title}`}
            onClick={() =>
              openDialog(() => import("../timeline/request-dialog.tsx"), { thread }, environment)
            }
          >
            Answer
          </Button>
        </Show>
      </Show>
    </div>
  );
}
