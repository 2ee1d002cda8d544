import TextQuote from "lucide-solid/icons/text-quote";
import { createSignal, type JSX, onCleanup, type ParentProps, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Button } from "../../ui/button.tsx";
import { registerCommands } from "../../workbench/command-registry.ts";
import { withShortcut } from "../../workbench/keybindings.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { addToMessage } from "./quoting.ts";

interface Props extends ParentProps {
  /** Gives what is selected as a part of a message, and lets go of the selection. */
  take(): string;
}

// A terminal and a file can each have a selection. The command takes the later one.
const [shown, setShown] = createSignal<Props[]>([]);

/** Floats at the foot of a view while text is selected there. Its children are further buttons. */
export function SelectionBar(props: Props): JSX.Element {
  const environment = useEnvironment();
  const { thread } = useThread();
  const mayAdd = (): boolean => environment.isOwner && thread.status === "active";
  const run = (): void => addToMessage(environment, thread, props.take());
  setShown((all) => [...all, props]);
  onCleanup(() => setShown((all) => all.filter((each) => each !== props)));
  registerCommands(() =>
    mayAdd() && shown().at(-1) === props
      ? [{ id: "selection.add", title: "Add the selection to the message", icon: TextQuote, run }]
      : [],
  );
  return (
    <Show when={mayAdd()}>
      <div class="sticky bottom-0 z-10 h-0 flex-none font-sans">
        {/* A press must leave the selection as it is. */}
        <div
          class="absolute right-3 bottom-2 flex gap-1 rounded-md bg-background"
          onPointerDown={(event) => event.preventDefault()}
        >
          {props.children}
          <Button size="sm" title={withShortcut("Add to message", "selection.add")} onClick={run}>
            <TextQuote />
            Add to message
          </Button>
        </div>
      </div>
    </Show>
  );
}
