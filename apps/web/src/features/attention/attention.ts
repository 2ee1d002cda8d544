import { useNavigate } from "@solidjs/router";
import type { Thread } from "@trestle/protocol/thread";
import Hand from "lucide-solid/icons/hand";
import { createEffect, createSignal } from "solid-js";
import type { Environment } from "../../client/environment.ts";
import { environmentOfThread, marked, ownedEnvironments } from "../../client/environments.ts";
import { useRoute } from "../../client/route.ts";
import { toast } from "../../ui/toasts.tsx";
import { registerCommands } from "../../workbench/command-registry.ts";
import {
  isAtRest,
  isSnoozed,
  needsYou,
  setupNeedsYou,
  stateOf,
  type ThreadState,
  threadPath,
} from "../../workbench/thread-state.tsx";
import { setTitleMark } from "../../workbench/title-bar.tsx";
import { notify } from "./notifications.ts";

/** The thread that "next" leads to, which is never the one on screen. */
const [nextWaiting, setNextWaiting] = createSignal<Thread>();

export { nextWaiting };

const isFinished = (thread: Thread): boolean => thread.unread && isAtRest(thread) && !isSnoozed(thread);

/** How a thread rests is no news. */
const newsOf = (thread: Thread): Seen["state"] =>
  isAtRest(thread) ? (isFinished(thread) ? "Finished" : "Idle") : stateOf(thread);

interface Seen {
  state: ThreadState | "Finished";
  updatedAt: number;
}

/** A plugin's agent reports whenever it likes, and only the end of a turn, which dates its thread anew, is news. */
const isMereStatus = (thread: Thread, before: Seen): boolean =>
  thread.kind === "plugin" &&
  thread.updatedAt === before.updatedAt &&
  thread.attention !== "error" &&
  !setupNeedsYou(thread);

/** Keeps the user aware of threads that wait for them, in every environment that they own. */
export function watchAttention(): void {
  const navigate = useNavigate();
  const match = useRoute("/threads/:id");
  // Nothing can be answered in one that is away.
  const owned = (): Environment[] => ownedEnvironments().filter(({ isAway }) => !isAway());
  const all = (): Thread[] => owned().flatMap(({ threads }) => threads.snapshot());

  createEffect(() => {
    const waiting = all().filter(needsYou).length;
    setTitleMark(waiting > 0 ? `(${waiting}) ` : all().some(isFinished) ? "• " : "");
  });

  createEffect(() => {
    const queue = [...all().filter(needsYou), ...all().filter(isFinished)];
    const shown = match()?.params.id;
    const next = queue[(queue.findIndex(({ id }) => id === shown) + 1) % queue.length];
    setNextWaiting(next?.id === shown ? undefined : next);
  });
  const goToNext = (): void => {
    const next = nextWaiting();
    if (next) navigate(threadPath(next));
    else toast({ title: match() ? "No other thread needs you" : "No thread needs you" });
  };
  const command = { id: "attention.next", title: "Next thread that needs you", icon: Hand, run: goToNext };
  registerCommands(() => (ownedEnvironments().length > 0 ? [command] : []));

  // Only a change that is seen happening is news. What waited when the page loaded is in the list already.
  createEffect((earlier: Map<string, Seen>) => {
    const states = new Map<string, Seen>();
    for (const thread of ownedEnvironments().flatMap(({ threads }) =>
      threads.fresh() ? threads.snapshot() : [],
    )) {
      const state = newsOf(thread);
      const before = earlier.get(thread.id);
      states.set(thread.id, { state, updatedAt: thread.updatedAt });
      if (!before || before.state === state || isMereStatus(thread, before)) continue;
      // The user has marked it as unread.
      if (before.state === "Idle" && state === "Finished" && thread.updatedAt === before.updatedAt) continue;
      if (!(needsYou(thread) || isFinished(thread) || state === "Idle")) continue;
      // A visible tab marks its thread as read, even behind another window, so that one goes straight to idle.
      const onScreen = match()?.params.id === thread.id;
      const ended = state === "Idle" && onScreen && before.state === "Working";
      if ((state !== "Idle" || ended) && !(onScreen && document.hasFocus()))
        notify(thread, marked(ended ? "Finished" : state, environmentOfThread(thread.id)), () =>
          navigate(threadPath(thread)),
        );
    }
    return states;
  }, new Map());
}
