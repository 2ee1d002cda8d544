import SquareTerminal from "lucide-solid/icons/square-terminal";
import { type JSX, Show } from "solid-js";
import { Button } from "../../ui/button.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { TerminalTabs } from "./terminal-tabs.tsx";

export default function TerminalPanel(): JSX.Element {
  const { terminals } = useThread();
  const empty = (
    <EmptyState
      icon={SquareTerminal}
      title="No terminal here"
      description="A terminal opens in this thread's folder, and keeps running when you leave."
    >
      <Button onClick={() => terminals.openShell("panel")}>New terminal</Button>
    </EmptyState>
  );
  return (
    <Show when={terminals.tabs("panel").length > 0} fallback={empty}>
      <div class="flex min-h-0 flex-1 flex-col bg-(--terminal-background)">
        <TerminalTabs place="panel" />
      </div>
    </Show>
  );
}
