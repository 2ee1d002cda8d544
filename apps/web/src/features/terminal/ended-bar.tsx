import type { Terminal } from "@trestle/protocol/terminal";
import { type JSX, type ParentProps, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";

/** Codes for a hang-up, Ctrl+C and a request to end: someone meant it to stop. */
const STOPPED: (number | null)[] = [null, 129, 130, 143];

export const hasFailed = ({ state, exitCode }: Terminal): boolean =>
  state === "lost" || (exitCode !== 0 && !STOPPED.includes(exitCode));

function describeEnd({ state, exitCode, purpose, label }: Terminal): string {
  if (state === "lost") return "This terminal was lost: its keeper process ended, or the machine restarted.";
  const name = purpose === "shell" ? "The shell" : (label ?? "The program");
  if (STOPPED.includes(exitCode)) return `${name} was stopped.`;
  if (exitCode !== 0) return `${name} exited with code ${exitCode}.`;
  return purpose === "setup" ? "Setup finished." : `${name} exited.`;
}

/** Says how a terminal's program ended. Its children are what the owner can do next. */
export function EndedBar(props: ParentProps<{ terminal: Terminal }>): JSX.Element {
  const { isOwner } = useEnvironment();
  return (
    <Show when={props.terminal.state !== "running"}>
      <div class="flex flex-none flex-wrap items-center gap-1.5 border-t bg-muted py-1.5 pr-2 pl-4">
        <p
          role="status"
          class={`min-w-32 flex-1 ${hasFailed(props.terminal) ? "text-destructive-foreground" : "text-muted-foreground"}`}
        >
          {describeEnd(props.terminal)}
        </p>
        <Show when={isOwner}>{props.children}</Show>
      </div>
    </Show>
  );
}
