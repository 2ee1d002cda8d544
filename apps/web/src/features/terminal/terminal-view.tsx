import { quoted } from "@trestle/protocol/quoted";
import type { Terminal } from "@trestle/protocol/terminal";
import { createEffect, createSignal, For, type JSX, on, onCleanup, onMount, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Button } from "../../ui/button.tsx";
import { isTouch } from "../../ui/media.ts";
import { attempt } from "../../ui/toasts.tsx";
import { layout } from "../../workbench/layout.ts";
import { trackLook } from "../../workbench/look.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { SelectionBar } from "../composer/selection-bar.tsx";
import { connectEmulator } from "./connection.ts";
import type { Emulator } from "./emulator.ts";
import { FindBar } from "./find-bar.tsx";
import { TOUCH_KEYS } from "./touch-keys.ts";

export const nameOf = ({ label, program }: Terminal): string => label ?? program;

interface Props {
  /** Fixed for the life of the view. */
  terminal: Terminal;
  finding: boolean;
  onFinding(finding: boolean): void;
  /** The user has ended the shell from this very window. */
  onLogOut?(): void;
}

export function TerminalView(props: Props): JSX.Element {
  const { isOwner } = useEnvironment();
  const [emulator, setEmulator] = createSignal<Emulator>();
  const lifetime = new AbortController();
  let frame!: HTMLDivElement;
  onCleanup(() => lifetime.abort());
  onMount(() =>
    attempt("Could not show the terminal. Reload the page.", async () => {
      const { Emulator, loadFont } = await import("./emulator.ts");
      await loadFont(frame);
      if (!lifetime.signal.aborted) setEmulator(new Emulator(frame, () => props.onFinding(true)));
    }),
  );
  return (
    <div class="relative flex min-h-0 flex-1 flex-col">
      <div
        ref={frame}
        data-terminal={props.terminal.purpose}
        class="ml-4 min-h-0 flex-1 overflow-auto font-mono"
      />
      <Show when={emulator()} keyed>
        {(ready) => {
          driveEmulator(ready, props);
          const [hasSelection, setHasSelection] = createSignal(false);
          ready.onSelection(setHasSelection);
          return (
            <>
              <Show when={hasSelection()}>
                <SelectionBar
                  take={() =>
                    quoted(`From the terminal "${nameOf(props.terminal)}":`, ready.takeSelection().trimEnd())
                  }
                />
              </Show>
              <Show when={props.finding}>
                <FindBar emulator={ready} onClose={() => [props.onFinding(false), ready.focus()]} />
              </Show>
              <Show when={isTouch() && isOwner && props.terminal.state === "running"}>
                <TouchKeys emulator={ready} />
              </Show>
            </>
          );
        }}
      </Show>
    </div>
  );
}

function driveEmulator(emulator: Emulator, props: Props): void {
  const { terminals } = useThread();
  const { terminal } = props;
  const { claimSize } = connectEmulator(emulator, terminal);
  onCleanup(() => emulator.dispose());
  createEffect(on(trackLook, () => emulator.readColours() && claimSize()));
  createEffect(() => emulator.setScreenReader(layout.terminalScreenReader));
  createEffect(() => terminals.takeFocus(terminal.id) && emulator.focus());
  const loggedOut = (): boolean => terminal.purpose === "shell" && terminal.exitCode === 0;
  createEffect(on(loggedOut, (out) => out && emulator.hasFocus && props.onLogOut?.(), { defer: true }));
}

function TouchKeys(props: { emulator: Emulator }): JSX.Element {
  return (
    <div class="flex flex-none justify-between px-2">
      <For each={TOUCH_KEYS}>
        {(key) => (
          <Button
            size="sm"
            variant="ghost-muted"
            // The terminal keeps the focus, and so the keyboard stays up.
            onPointerDown={(event) => event.preventDefault()}
            onClick={() => props.emulator.press(key)}
          >
            {key}
          </Button>
        )}
      </For>
    </div>
  );
}
