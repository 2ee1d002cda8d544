import type { BackgroundWork } from "@trestle/protocol/turn";
import Bot from "lucide-solid/icons/bot";
import SquareTerminal from "lucide-solid/icons/square-terminal";
import { For, type JSX, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { useEnvironment } from "../../client/context.ts";
import { Button } from "../../ui/button.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { useThread } from "../../workbench/thread-context.ts";

const STATES: Record<BackgroundWork["state"], string> = {
  running: "Running",
  completed: "Done",
  failed: "Failed",
  stopped: "Stopped",
};

/** The commands and subagents that the agent runs beside its own work. */
export default function BackgroundList(): JSX.Element {
  const { api } = useEnvironment();
  const { thread, detail } = useThread();
  const stop = ({ id }: BackgroundWork): Promise<boolean> =>
    attempt("Could not stop it", () => api.conversation.stopBackground.mutate({ threadId: thread.id, id }));
  return (
    <ul aria-label="Background work" class="mx-2 mb-1.5 max-h-28 divide-y overflow-y-auto rounded-lg border">
      <For each={detail.background}>
        {(work) => (
          <li class="flex min-h-8 items-center gap-2 pr-1 pl-3">
            <Dynamic
              component={work.kind === "subagent" ? Bot : SquareTerminal}
              class="text-muted-foreground"
            />
            <span class="min-w-0 flex-1 truncate" title={work.title}>
              {work.title}
            </span>
            <span
              class={`pr-2 text-xs ${work.state === "failed" ? "text-destructive-foreground" : "text-muted-foreground"}`}
            >
              {STATES[work.state]}
            </span>
            <Show when={work.state === "running"}>
              <Button size="sm" consequential aria-label={`Stop ${work.title}`} onClick={() => stop(work)}>
                Stop
              </Button>
            </Show>
          </li>
        )}
      </For>
    </ul>
  );
}
