import PanelLeft from "lucide-solid/icons/panel-left";
import { createEffect, createSignal, type JSX, type ParentProps, Show } from "solid-js";
import { IconButton } from "../ui/button.tsx";
import { withShortcut } from "./keybindings.ts";
import { isOpen, setOpen } from "./layout.ts";
import { useIsAddressed } from "./thread-scope.ts";

/** Goes before the tab's title: how many threads need the user, or a dot if some have only finished. */
const [titleMark, setTitleMark] = createSignal("");

export { setTitleMark };

/** The top row of every page. It names the browser's tab too. */
export function TitleBar(props: ParentProps<{ title: string; context?: JSX.Element }>): JSX.Element {
  const isAddressed = useIsAddressed();
  createEffect(() => {
    if (isAddressed()) document.title = `${titleMark()}${props.title} · Trestle`;
  });
  return (
    <header class="@container flex h-11 flex-none items-center gap-1 border-toolbar-border border-b bg-toolbar px-2 text-toolbar-foreground">
      <Show when={!isOpen("sidebar")}>
        <IconButton
          icon={PanelLeft}
          label="Show sidebar"
          title={withShortcut("Show sidebar", "sidebar.toggle")}
          onClick={() => setOpen("sidebar", true)}
        />
      </Show>
      <div class="@container flex min-w-0 grow basis-24 items-center gap-3 px-2">
        <h1 class="truncate font-medium" classList={{ "text-muted-foreground": !isAddressed() }}>
          {props.title}
        </h1>
        <div class="contents @max-[9rem]:hidden">{props.context}</div>
      </div>
      {props.children}
    </header>
  );
}
