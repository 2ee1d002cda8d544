import type { Terminal, TerminalPlace } from "@trestle/protocol/terminal";
import CircleAlert from "lucide-solid/icons/circle-exclamation-point";
import PanelBottom from "lucide-solid/icons/panel-bottom";
import PanelRight from "lucide-solid/icons/panel-right";
import Pencil from "lucide-solid/icons/pencil";
import Plus from "lucide-solid/icons/plus";
import RotateCw from "lucide-solid/icons/rotate-cw";
import X from "lucide-solid/icons/x";
import { createEffect, createSignal, For, type JSX, type ParentProps, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { Menu, type MenuAction } from "../../ui/menu.tsx";
import { moveBetweenTabs } from "../../ui/tabs.ts";
import { attempt } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { EndedBar, hasFailed } from "./ended-bar.tsx";
import { FindButton } from "./find-bar.tsx";
import { nameOf, TerminalView } from "./terminal-view.tsx";

/** The terminals of one place: their tabs, and the chosen one. Its children end the row of buttons. */
export function TerminalTabs(props: ParentProps<{ place: TerminalPlace }>): JSX.Element {
  const { api, drafts, isOwner } = useEnvironment();
  const { thread, terminals } = useThread();
  const threadId = thread.id;
  const [finding, setFinding] = createSignal(false);
  const chosen = (): Terminal | undefined => terminals.chosen(props.place);

  const close = ({ id }: Terminal): Promise<boolean> =>
    attempt("Could not close the terminal", () => api.terminals.close.mutate({ threadId, id }));
  const restart = (terminal: Terminal): Promise<boolean> =>
    attempt("Could not restart the terminal", async () => {
      await api.terminals.restart.mutate({ threadId, id: terminal.id });
      terminals.reveal(terminal, { focus: true });
    });
  const actions = (terminal: Terminal): MenuAction[] => {
    const { id } = terminal;
    const place = props.place === "drawer" ? "panel" : "drawer";
    const rename = (): void =>
      openDialog(() => import("../../ui/rename-dialog.tsx"), {
        title: "Rename terminal",
        name: drafts.about("thread", threadId, "terminals").field(id, () => nameOf(terminal)),
        onRename: (label) => api.terminals.rename.mutate({ threadId, id, label }),
      });
    const move = (): unknown =>
      attempt("Could not move the terminal", async () => {
        await api.terminals.move.mutate({ threadId, id, place });
        terminals.reveal({ id, place }, { focus: true });
      });
    return [
      { label: "Rename…", icon: Pencil, run: rename },
      { label: `Move to the ${place}`, icon: place === "panel" ? PanelRight : PanelBottom, run: move },
      ...(terminal.purpose === "handoff"
        ? []
        : [{ label: "Restart", icon: RotateCw, run: () => restart(terminal) }]),
      { label: "Close", icon: X, run: () => close(terminal) },
    ];
  };

  return (
    <>
      <div
        class="flex flex-none items-center gap-0.5 px-2 py-1"
        classList={{ "above-toasts": props.place === "panel" }}
      >
        <div
          role="tablist"
          aria-label="Terminals"
          class="flex min-w-0 gap-0.5 overflow-x-auto [scrollbar-width:none]"
          onKeyDown={moveBetweenTabs}
        >
          <For each={terminals.tabs(props.place)}>
            {(terminal) => (
              <Tab terminal={terminal} chosen={terminal === chosen()} onClose={() => close(terminal)} />
            )}
          </For>
        </div>
        <Show when={isOwner}>
          <IconButton
            icon={Plus}
            label="New terminal"
            size="icon-sm"
            onClick={() => terminals.openShell(props.place)}
          />
        </Show>
        <span class="flex-1" />
        <FindButton onClick={() => setFinding(!finding())} />
        <Show when={isOwner && chosen()}>
          {(terminal) => <Menu label="Terminal actions" size="icon-sm" actions={actions(terminal())} />}
        </Show>
        {props.children}
      </div>
      <Show when={chosen()} keyed>
        {(terminal) => (
          <div role="tabpanel" aria-label={nameOf(terminal)} class="flex min-h-0 flex-1 flex-col">
            <TerminalView
              terminal={terminal}
              finding={finding()}
              onFinding={setFinding}
              onLogOut={() => close(terminal)}
            />
            <EndedBar terminal={terminal}>
              <Button size="sm" onClick={() => restart(terminal)}>
                Restart
              </Button>
              <Button size="sm" variant="ghost-muted" onClick={() => close(terminal)}>
                Close
              </Button>
            </EndedBar>
          </div>
        )}
      </Show>
    </>
  );
}

function Tab(props: { terminal: Terminal; chosen: boolean; onClose(): void }): JSX.Element {
  const { isOwner } = useEnvironment();
  const { terminals } = useThread();
  let tab!: HTMLDivElement;
  createEffect(() => props.chosen && tab.scrollIntoView({ block: "nearest", inline: "nearest" }));
  return (
    <div
      ref={tab}
      class="group flex flex-none items-center rounded-md"
      classList={{ "bg-accent": props.chosen }}
    >
      <Button
        role="tab"
        size="sm"
        variant="ghost-muted"
        class={`aria-selected:text-accent-foreground ${isOwner ? "pr-0.5" : ""}`}
        aria-selected={props.chosen}
        tabIndex={props.chosen ? 0 : -1}
        // A click from the keyboard has no count, and leaves the focus among the tabs.
        onClick={(event) => terminals.reveal(props.terminal, { focus: event.detail > 0 })}
      >
        <Show when={hasFailed(props.terminal)}>
          <CircleAlert class="size-3 text-destructive" />
        </Show>
        <span class="max-w-40 truncate">{nameOf(props.terminal)}</span>
      </Button>
      <Show when={isOwner}>
        <IconButton
          icon={X}
          label={`Close ${nameOf(props.terminal)}`}
          consequential
          // A tab list may hold only tabs. Keys and screen readers close one from the menu.
          aria-hidden="true"
          tabIndex={-1}
          size="icon-sm"
          class={`*:size-3 ${props.chosen ? "" : "invisible group-hover:visible"}`}
          onClick={() => props.onClose()}
        />
      </Show>
    </div>
  );
}
