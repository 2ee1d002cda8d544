import Code from "lucide-solid/icons/code-xml";
import Play from "lucide-solid/icons/play";
import Square from "lucide-solid/icons/square";
import SquareTerminal from "lucide-solid/icons/square-terminal";
import { For, type JSX, lazy, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { IconButton } from "../../ui/button.tsx";
import { toast } from "../../ui/toasts.tsx";
import { type Command, findCommand, registerCommands, runCommand } from "../../workbench/command-registry.ts";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { withShortcut } from "../../workbench/keybindings.ts";
import { changeLayout, layout } from "../../workbench/layout.ts";
import { type Panel, registerPanels } from "../../workbench/panel-registry.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { useIsAddressed } from "../../workbench/thread-scope.ts";
import { isOpenThread } from "../../workbench/thread-state.tsx";
import { TERMINAL_PANEL } from "../../workbench/thread-terminals.ts";

const PANELS: Panel[] = [
  { id: TERMINAL_PANEL, title: "Terminal", component: lazy(() => import("./terminal-panel.tsx")) },
];

const BUTTONS = ["workspace.run", "workspace.stop", "workspace.edit", "terminal.toggle"];
/** On a phone and in a narrow pane, the title needs the room. A phone's bar at the bottom has the terminal. */
const HIDDEN_WHEN: Record<string, string> = {
  "workspace.edit": "max-md:hidden @max-sm:hidden",
  "terminal.toggle": "max-md:pointer-coarse:hidden md:@max-[21rem]:hidden",
};

/** Offers the terminal panel, and the commands for the thread's terminals and its worktree. */
export function registerThreadTools(): void {
  const { api, isOwner, projects } = useEnvironment();
  const { thread, terminals } = useThread();
  const threadId = thread.id;

  const toggleDrawer = (): unknown => {
    const chosen = terminals.chosen("drawer");
    if (!chosen) return terminals.openShell("drawer");
    if (!terminals.drawerOpen()) return terminals.reveal(chosen, { focus: true });
    terminals.hideDrawer();
    return runCommand(findCommand("composer.focus"));
  };

  const run = async (): Promise<unknown> => {
    const script = await api.workspace.script.query({ threadId, name: "run" });
    const start = async (consent?: string): Promise<void> =>
      terminals.reveal(await api.workspace.start.mutate({ threadId, name: "run", consent }));
    if (script?.allowed) return start();
    if (script) return openDialog(() => import("./run-dialog.tsx"), { script, onAllow: start });
    const project = projects.find(thread.projectId);
    return (
      project &&
      openDialog(() => import("../projects/recipe-dialog.tsx"), {
        project,
        wanted: { name: "run", onSaved: start } as const,
      })
    );
  };

  const edit = async (): Promise<void> => {
    const { editor, terminal } = await api.workspace.openInEditor.mutate({ threadId });
    if (terminal) terminals.reveal(terminal, { focus: true });
    else toast({ title: `Opening in ${editor}`, description: thread.cwd });
  };

  const toggle: Command = {
    id: "terminal.toggle",
    title: "Toggle terminal",
    icon: SquareTerminal,
    run: toggleDrawer,
  };
  const ownerCommands = (): Command[] => {
    const running = terminals.all.find(({ purpose, state }) => purpose === "run" && state === "running");
    const stop = (): unknown => running && api.terminals.stop.mutate({ threadId, id: running.id });
    return [
      toggle,
      {
        id: "terminal.new",
        title: "New terminal",
        keywords: "shell",
        icon: SquareTerminal,
        run: () => terminals.openShell("drawer"),
      },
      running
        ? { id: "workspace.stop", title: "Stop running", keywords: "dev server", icon: Square, run: stop }
        : { id: "workspace.run", title: "Run", keywords: "dev server", icon: Play, consequential: true, run },
      { id: "workspace.edit", title: "Open in editor", icon: Code, run: edit },
    ];
  };

  const mayChange = (): boolean => isOwner && isOpenThread(thread);
  registerPanels(() => (mayChange() || terminals.tabs("panel").length > 0 ? PANELS : []));
  registerCommands(() => [
    {
      id: "terminal.screen-reader",
      title: `Turn ${layout.terminalScreenReader ? "off" : "on"} screen reader support in terminals`,
      keywords: "accessibility",
      run: () => changeLayout({ terminalScreenReader: !layout.terminalScreenReader }),
    },
  ]);
  registerCommands(() => {
    if (mayChange()) return ownerCommands();
    return terminals.tabs("drawer").length > 0 ? [toggle] : [];
  });
}

/** The title bar's buttons for those commands. */
export function ThreadTools(): JSX.Element {
  const isAddressed = useIsAddressed();
  return (
    <For each={isAddressed() ? BUTTONS : []}>
      {(id) => (
        <Show when={findCommand(id)}>
          {(command) => (
            <IconButton
              icon={command().icon ?? Play}
              label={command().title}
              title={withShortcut(command().title, id)}
              class={HIDDEN_WHEN[id]}
              consequential={command().consequential || id === "workspace.stop"}
              onClick={() => runCommand(command())}
            />
          )}
        </Show>
      )}
    </For>
  );
}
