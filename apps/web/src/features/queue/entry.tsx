import type { Landing, Thread } from "@trestle/protocol/thread";
import { type ComponentProps, type JSX, Match, Switch } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { onceAllowed } from "../checks/check-actions.ts";
import { askToQueue, release } from "./queue-actions.ts";

const STATES: Record<Landing["state"], ComponentProps<typeof Badge>> = {
  waiting: { children: "Waiting" },
  checking: { children: "Checking", variant: "info" },
  fixing: { children: "With its agent", variant: "info" },
  landed: { children: "Landed", variant: "success" },
  rejected: { children: "Rejected", variant: "error" },
};

export function LandingBadge(props: { thread: Thread }): JSX.Element {
  const look = (): ComponentProps<typeof Badge> => {
    const { landing, attention } = props.thread;
    const needsYou = landing?.hold || (attention && landing?.state === "fixing");
    return needsYou ? { children: "Needs you", variant: "warning" } : STATES[landing?.state ?? "waiting"];
  };
  return <Badge {...look()} />;
}

export function explain({ landing, turn, setup }: Thread): string {
  if (landing?.state === "fixing" && !landing.hold) return `${landing.reason ?? ""} Try ${landing.tries}.`;
  if (landing?.reason) return landing.reason;
  if (landing?.state === "checking") return "It is being checked on top of its base.";
  if (setup === "running") return "It waits for its setup.";
  return turn ? "It waits for its agent's turn to end." : "It waits for those before it.";
}

/** What takes a thread on that waits for the user. `onLook` shows what has changed since it was queued. */
export function WayOn(props: { thread: Thread; onLook(): void }): JSX.Element {
  const environment = useEnvironment();
  const { thread } = props;
  const goOn = (): Promise<boolean> => release(environment, thread);
  const button = (label: string, run: () => unknown): JSX.Element => (
    <Button size="sm" consequential onClick={() => attempt("That did not work", run)}>
      {label}
    </Button>
  );
  return (
    <Switch>
      <Match when={thread.landing?.hold === "look"}>{button("Review", props.onLook)}</Match>
      <Match when={thread.landing?.hold === "consent"}>
        {button("Review the check…", () => onceAllowed(environment, thread, goOn))}
      </Match>
      <Match when={thread.landing?.hold === "blocked" && !thread.halt}>{button("Try again", goOn)}</Match>
      <Match when={thread.landing?.state === "rejected"}>
        {button("Add again…", () => askToQueue(environment, [thread]))}
      </Match>
      <Match
        when={thread.landing?.state === "fixing" && thread.attention && thread.turn && thread.kind === "acp"}
      >
        {button("Answer", () =>
          openDialog(() => import("../timeline/request-dialog.tsx"), { thread }, environment),
        )}
      </Match>
    </Switch>
  );
}
