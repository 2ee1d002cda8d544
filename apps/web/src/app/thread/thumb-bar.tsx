import FileDiff from "lucide-solid/icons/file-diff";
import Hand from "lucide-solid/icons/hand";
import List from "lucide-solid/icons/list";
import SquareTerminal from "lucide-solid/icons/square-terminal";
import { For, type JSX } from "solid-js";
import { Dynamic } from "solid-js/web";
import { nextWaiting } from "../../features/attention/attention.ts";
import { Button } from "../../ui/button.tsx";
import { findCommand, runCommand } from "../../workbench/command-registry.ts";

const STOPS = [
  { command: "sidebar.toggle", label: "Threads", icon: List },
  { command: "terminal.toggle", label: "Terminal", icon: SquareTerminal },
  { command: "changes.open", label: "Changes", icon: FileDiff },
  { command: "attention.next", label: "Next", icon: Hand },
];

/** On a phone, the ways out of a thread, where the hand that holds it can reach them. */
export default function ThumbBar(): JSX.Element {
  const isOffered = ({ command }: { command: string }): boolean =>
    findCommand(command) !== undefined && (command !== "attention.next" || nextWaiting() !== undefined);
  return (
    <nav
      aria-label="Shortcuts"
      class="flex flex-none border-t px-1 pt-0.5 pb-[max(0.125rem,env(safe-area-inset-bottom))]"
    >
      <For each={STOPS.filter(isOffered)}>
        {({ command, label, icon }) => (
          <Button variant="ghost-muted" class="flex-1 px-1" onClick={() => runCommand(findCommand(command))}>
            <Dynamic component={icon} />
            {label}
          </Button>
        )}
      </For>
    </nav>
  );
}
