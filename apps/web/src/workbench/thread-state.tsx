import type { Thread } from "@trestle/protocol/thread";
import CircleAlert from "lucide-solid/icons/circle-exclamation-point";
import GitMerge from "lucide-solid/icons/git-merge";
import Hand from "lucide-solid/icons/hand";
import type { JSX } from "solid-js";
import { useEnvironment } from "../client/context.ts";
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
  | "Finished"
  | "Landed"
  | "Idle"
  | "Exited"
  | "Archived"
  | "Destroyed";

const INACTIVE = { exited: "Exited", archived: "Archived", destroyed: "Destroyed" } as const;

const ATTENTION = { approval: "Needs approval", input: "Waiting for you", error: "Failed" } as const;

export const threadPath = (thread: Pick<Thread, "id">): string => `/threads/${thread.id}`;

export const isOpenThread = (thread: Thread): boolean =>
  thread.status === "active" || thread.status === "exited";

export const setupNeedsYou = (thread: Thread): boolean =>
  (thread.setup === "needs-consent" || thread.setup === "failed") && isOpenThread(thread);

export const needsYou = (thread: Thread): boolean =>
  (thread.activity === "needs_attention" && isOpenThread(thread)) || setupNeedsYou(thread);

export function stateOf(thread: Thread): ThreadState {
  if (thread.attention === "error" && thread.halt === "cut-off") return "Cut off";
  if (thread.attention === "error" && thread.halt === "limited") return "At its limit";
  if (thread.status !== "active") return thread.attention ? "Crashed" : INACTIVE[thread.status];
  if (thread.turn?.state === "stopping") return "Stopping";
  if (thread.attention) return ATTENTION[thread.attention];
  if (setupNeedsYou(thread)) return thread.setup === "failed" ? "Setup failed" : "Waiting for you";
  if (thread.activity === "busy") return "Working";
  if (thread.unread) return "Finished";
  return thread.landed ? "Landed" : "Idle";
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
        return <CircleAlert class="text-warning" />;
      case "Failed":
      case "Crashed":
      case "Setup failed":
        return <CircleAlert class="text-destructive" />;
      case "Working":
      case "Stopping":
        return <Spinner class="text-info" />;
      case "Finished":
        return <span class="size-2 rounded-full bg-primary" />;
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
