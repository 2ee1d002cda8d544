import { useNavigate } from "@solidjs/router";
import X from "lucide-solid/icons/x";
import { createEffect, type JSX, on, onCleanup } from "solid-js";
import { IconButton } from "../../ui/button.tsx";
import { findCommand, registerCommands, runCommand } from "../../workbench/command-registry.ts";
import { setPanelChosen } from "../../workbench/panel-registry.ts";
import { pair, setPair } from "../../workbench/panes.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { useIsAddressed } from "../../workbench/thread-scope.ts";
import { threadPath } from "../../workbench/thread-state.tsx";

/** For one of two threads side by side: keeps the address with the focus, and closes the pane. */
export default function PaneControls(props: { pane: HTMLElement }): JSX.Element {
  const { thread } = useThread();
  const [navigate, isAddressed] = [useNavigate(), useIsAddressed()];
  const goTo = (id = thread.id): void => navigate(threadPath({ id }), { replace: true, scroll: false });
  const other = (): string | undefined => pair().find((id) => id !== thread.id);
  // Or the panel's width would follow the focus, and move both panes under the pointer.
  setPanelChosen(true);

  let wasEntered = false;
  const enter = (): void => {
    if (isAddressed()) return;
    wasEntered = true;
    goTo();
  };
  const lifetime = new AbortController();
  for (const type of ["pointerdown", "focusin"])
    props.pane.addEventListener(type, enter, { capture: true, signal: lifetime.signal });
  onCleanup(() => lifetime.abort());
  createEffect(
    on(isAddressed, (has) => {
      const { activeElement } = document;
      if (has && !wasEntered && !props.pane.contains(activeElement))
        runCommand(findCommand("composer.focus"));
      // Typing must never go on in the thread that the keys have left.
      if (!has && activeElement instanceof HTMLElement && props.pane.contains(activeElement))
        activeElement.blur();
      wasEntered = false;
    }),
  );

  const close = (): void => {
    const stays = other();
    goTo(stays);
    // The pane that stays must not be made anew while the address is on its way.
    setPair(stays ? [stays] : []);
  };
  registerCommands(() => [
    {
      id: "pane.other",
      title: "Go to the other thread on screen",
      keywords: "side by side pane",
      run: () => goTo(other()),
    },
    { id: "pane.close", title: "Close this pane", keywords: "side by side", icon: X, run: close },
  ]);
  return <IconButton icon={X} label={`Close the pane of ${thread.title}`} onClick={close} />;
}
