import { isQueued } from "@trestle/protocol/landing-queue";
import type { Thread } from "@trestle/protocol/thread";
import CircleDot from "lucide-solid/icons/circle-dot";
import CircleAlert from "lucide-solid/icons/circle-exclamation-point";
import GitMerge from "lucide-solid/icons/git-merge";
import GitPullRequest from "lucide-solid/icons/git-pull-request";
import Hand from "lucide-solid/icons/hand";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../client/context.ts";
import { now } from "../ui/format.ts";
import { Spinner } from "../ui/states.tsx";

export type ThreadState =
  | "Needs approval"
  | "Waiting for you"
  | "Failed"
  | "Cut off"
  | "At its limit"
  | "Crashed"
  | "Setup failed"
  | "Working"
  | "Stopping"
  | "Has changes"
  | "Queued to land"
  | "Not landed"
  | "In review"
  | "Landed"
  | "Idle"
  | "Exited"
  | "Archived"
  | "Destroyed";

const INACTIVE = { exited: "Exited", archived: "Archived", destroyed: "Destroyed" } as const;

const AT_REST: ThreadState[] = ["Has changes", "Queued to land", "Not landed", "In review", "Landed", "Idle"];

const ATTENTION = { approval: "Needs approval", input: "Waiting for you", error: "Failed" } as const;

export const threadPath = (thread: Pick<Thread, "id">): string => `/threads/${thread.id}`;

export const isOpenThread = (thread: Thread): boolean =>
  thread.status === "active" || thread.status === "exited";

export const setupNeedsYou = (thread: Thread): boolean =>
  (thread.setup === "needs-consent" || thread.setup === "failed") && isOpenThread(thread);

const isHeld = ({ landing, activity }: Thread): boolean => Boolean(landing?.hold) && activity === "idle";

export const needsYou = (thread: Thread): boolean =>
  (((thread.activity === "needs_attention" || isHeld(thread)) && isOpenThread(thread)) ||
    setupNeedsYou(thread)) &&
  !isSnoozed(thread);

export const isSnoozed = ({ snoozedUntil }: Thread): boolean => Boolean(snoozedUntil && snoozedUntil > now());

export function stateOf(thread: Thread): ThreadState {
  if (thread.attention === "error" && thread.halt === "cut-off") return "Cut off";
  if (thread.attention === "error" && thread.halt === "limited") return "At its limit";
  if (thread.status !== "active") return thread.attention ? "Crashed" : INACTIVE[thread.status];
  if (thread.turn?.state === "stopping") return "Stopping";
  if (thread.attention) return ATTENTION[thread.attention];
  if (setupNeedsYou(thread)) return thread.setup === "failed" ? "Setup failed" : "Waiting for you";
  if (thread.activity === "busy") return "Working";
  if (isHeld(thread)) return "Waiting for you";
  if (isQueued(thread.landing)) return "Queued to land";
  if (thread.landed) return "Landed";
  if (thread.landing?.state === "rejected") return "Not landed";
  if (thread.pull?.state === "open" || thread.pull?.state === "draft") return "In review";
  return thread.changedFiles > 0 ? "Has changes" : "Idle";
}

/** Its agent has nothing to do, and wants nothing. */
export const isAtRest = (thread: Thread): boolean => AT_REST.includes(stateOf(thread));

export function UnreadMark(props: { thread: Thread }): JSX.Element {
  return (
    <Show when={props.thread.unread}>
      <span
        role="img"
        aria-label="Unread"
        title="Unread"
        class="size-1.5 flex-none rounded-full bg-primary"
      />
    </Show>
  );
}

export function ThreadIndicator(props: { thread: Thread }): JSX.Element {
  const { isAway } = useEnvironment();
  const state = (): ThreadState | "Offline" => (isAway() ? "Offline" : stateOf(props.thread));
  const mark = (): JSX.Element => {
    switch (state()) {
      case "Offline":
        return <span class="size-2 rounded-full border border-muted-foreground" />;
      case "Needs approval":
      case "Waiting for you":
        return <Hand class="text-warning" />;
      case "Cut off":
      case "At its limit":
      case "Not landed":
        return <CircleAlert class="text-warning" />;
      case "Failed":
      case "Crashed":
      case "Setup failed":
        return <CircleAlert class="text-destructive" />;
      case "Working":
      case "Stopping":
        return <Spinner class="text-info" />;
      case "Has changes":
        return <CircleDot class="text-info" />;
      case "In review":
        return <GitPullRequest class="text-muted-foreground" />;
      case "Queued to land":
        return <GitMerge class="text-info" />;
      case "Landed":
        return <GitMerge class="text-success" />;
      default:
        return <span class="size-1.5 rounded-full bg-input" />;
    }
  };
  return (
    <span role="img" aria-label={state()} title={state()} class="grid size-3.5 flex-none place-items-center">
      {mark()}
    </span>
  );
}
