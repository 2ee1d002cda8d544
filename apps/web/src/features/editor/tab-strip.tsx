import X from "lucide-solid/icons/x";
import { createEffect, For, type JSX, Show } from "solid-js";
import { Button, IconButton } from "../../ui/button.tsx";
import { moveBetweenTabs } from "../../ui/tabs.ts";
import type { FileTabs } from "./file-tabs.ts";

const nameOf = (path: string): string => path.replace(/.*\//, "");

export function TabStrip(props: { tabs: FileTabs; onClose(path: string): void }): JSX.Element {
  const { tabs } = props;
  // Files of one name are told apart by their folders.
  const labelOf = (path: string): string =>
    tabs.paths().some((other) => other !== path && nameOf(other) === nameOf(path))
      ? path.split("/").slice(-2).join("/")
      : nameOf(path);
  const tab = (path: string): JSX.Element => {
    const isActive = (): boolean => tabs.active() === path;
    let element!: HTMLDivElement;
    createEffect(() => isActive() && element.scrollIntoView({ block: "nearest", inline: "nearest" }));
    return (
      <div
        ref={element}
        class="group flex flex-none items-center rounded-md"
        classList={{ "bg-accent": isActive() }}
      >
        <Button
          role="tab"
          size="sm"
          variant="ghost-muted"
          class="pr-0.5 -outline-offset-2 aria-selected:text-accent-foreground"
          title={path}
          aria-selected={isActive()}
          aria-keyshortcuts="Delete"
          tabIndex={isActive() ? 0 : -1}
          // A click from the keyboard has no count, and leaves the focus among the tabs.
          onClick={({ detail }) => (detail > 0 ? tabs.open(path) : tabs.choose(path))}
          onAuxClick={({ button }) => button === 1 && props.onClose(path)}
          onKeyDown={({ key }) => key === "Delete" && props.onClose(path)}
        >
          <span class="max-w-40 truncate">{labelOf(path)}</span>
          <Show when={tabs.unsaved.get(path)}>
            <span role="img" aria-label="unsaved" class="size-1.5 rounded-full bg-primary" />
          </Show>
        </Button>
        {/* A tab list may hold only tabs. Keys and screen readers close one with Delete. */}
        <IconButton
          icon={X}
          label={`Close ${path}`}
          aria-hidden="true"
          tabIndex={-1}
          size="icon-sm"
          class={`*:size-3 ${isActive() ? "" : "invisible group-hover:visible"}`}
          onClick={() => props.onClose(path)}
        />
      </div>
    );
  };
  return (
    <Show when={tabs.paths().length > 0} fallback={<span class="flex-1" />}>
      <div
        role="tablist"
        aria-label="Open files"
        class="flex min-w-0 flex-1 gap-0.5 overflow-x-auto [scrollbar-width:none]"
        onKeyDown={moveBetweenTabs}
      >
        <For each={tabs.paths()}>{tab}</For>
      </div>
    </Show>
  );
}
