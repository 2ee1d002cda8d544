import { DropdownMenu } from "@kobalte/core/dropdown-menu";
import Ellipsis from "lucide-solid/icons/ellipsis";
import { type Component, createEffect, createSignal, For, type JSX, onCleanup } from "solid-js";
import { Dynamic } from "solid-js/web";
import { type Icon, IconButton } from "./button.tsx";
import { BuiltOnFirstUse } from "./first-use.tsx";
import { ReleaseAnchor } from "./release-anchor.ts";

export interface MenuAction {
  label: string;
  icon: Icon;
  destructive?: boolean;
  run(): void;
}

/** A "more" button with its menu. */
export function Menu(props: {
  label: string;
  actions: MenuAction[];
  size?: "icon-sm";
  class?: string;
}): JSX.Element {
  return (
    <BuiltOnFirstUse
      button={
        <IconButton
          icon={Ellipsis}
          label={props.label}
          size={props.size ?? "icon"}
          class={props.class}
          aria-haspopup="true"
          aria-expanded={false}
        />
      }
    >
      {(asButton) => <Dropdown asButton={asButton} actions={props.actions} />}
    </BuiltOnFirstUse>
  );
}

function Dropdown(props: { asButton: Component; actions: MenuAction[] }): JSX.Element {
  let chosen: MenuAction | undefined;
  // Only once the menu has given focus back, or it would take it from a dialog that the action opens.
  const runChosen = (): void => {
    const action = chosen;
    chosen = undefined;
    if (action) setTimeout(action.run);
  };
  const [open, setOpen] = createSignal(false);
  // A click in a plugin's frame shows only as the window losing the focus.
  createEffect(() => {
    if (!open()) return;
    const close = (): boolean => setOpen(false);
    window.addEventListener("blur", close);
    onCleanup(() => window.removeEventListener("blur", close));
  });
  return (
    // A modal menu has focus guards among its items, which screen readers would count.
    <DropdownMenu open={open()} onOpenChange={setOpen} modal={false} placement="bottom-end" gutter={4}>
      <DropdownMenu.Trigger as={props.asButton} />
      <DropdownMenu.Portal>
        <DropdownMenu.Content class="popover z-70 min-w-44 p-1" onCloseAutoFocus={runChosen}>
          <ReleaseAnchor />
          <For each={props.actions}>
            {(action) => (
              <DropdownMenu.Item
                data-consequential
                class={action.destructive ? "option text-destructive-foreground" : "option"}
                onSelect={() => {
                  chosen = action;
                }}
              >
                <Dynamic component={action.icon} class="opacity-70" />
                {action.label}
              </DropdownMenu.Item>
            )}
          </For>
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu>
  );
}
