import type { Mode } from "@trestle/protocol/thread";
import { type JSX, type ParentProps, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Picker } from "../../ui/picker.tsx";
import { attempt, toast } from "../../ui/toasts.tsx";
import { modesFor } from "../../workbench/modes.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { stateOf, ThreadIndicator } from "../../workbench/thread-state.tsx";

interface Props extends ParentProps {
  label: string | null;
  /** In place of the thread's own. */
  state?: string;
  running: boolean;
}

/** The line under an agent that draws its own UI, and so has no composer. Its children end it. */
export function AgentBar(props: Props): JSX.Element {
  const { api, isOwner } = useEnvironment();
  const { thread } = useThread();
  const setMode = (mode: Mode): Promise<boolean> =>
    attempt("Could not change the setting", async () => {
      // Into a sandbox or out of one, it is started again at once.
      const restarts = [thread.mode, mode].includes("sandboxed");
      await api.threads.configure.mutate({ threadId: thread.id, mode });
      if (!props.running || restarts) return;
      const description = `Trestle's tools follow it now. ${props.label} does from its next start.`;
      toast({ title: "Access changed", description });
    });
  return (
    <div class="flex flex-none items-center gap-1.5 border-t bg-background py-0.5 pr-2 pl-4 text-muted-foreground">
      <ThreadIndicator thread={thread} />
      <span class="min-w-0 flex-1 truncate">
        {props.label} · {props.state ?? stateOf(thread)}
      </span>
      <Show when={isOwner} fallback="Watching as a guest">
        <Picker
          label="Access"
          compact
          options={modesFor(thread.kind)}
          value={thread.mode}
          onChange={setMode}
        />
      </Show>
      {props.children}
    </div>
  );
}
