import PanelRight from "lucide-solid/icons/panel-right";
import X from "lucide-solid/icons/x";
import { createMemo, For, type JSX, onMount } from "solid-js";
import { Dynamic } from "solid-js/web";
import { useEnvironment } from "../../client/context.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { isNarrow, isTouch } from "../../ui/media.ts";
import { Resizer } from "../../ui/resizer.tsx";
import { moveBetweenTabs } from "../../ui/tabs.ts";
import { findCommand, runCommand } from "../../workbench/command-registry.ts";
import { withShortcut } from "../../workbench/keybindings.ts";
import { changeLayout, layout, setOpen } from "../../workbench/layout.ts";
import { focusPanelTab, showPanel } from "../../workbench/panel-registry.ts";
import { panelsFor } from "./panels.ts";

export function RightPanel(): JSX.Element {
  const environment = useEnvironment();
  const panels = createMemo(() => panelsFor(environment.id));
  const active = createMemo(() => panels().find((panel) => panel.id === layout.panelTab) ?? panels()[0]);

  const hide = (): void => {
    setOpen("panel", false);
    // On a phone, focus would open the keyboard.
    if (!isTouch()) runCommand(findCommand("composer.focus"));
  };
  // There it covers the page, which can no longer hold the focus.
  onMount(() => isNarrow() && focusPanelTab());
  return (
    <aside
      aria-label="Right panel"
      data-t3-region="right-panel"
      class="flex flex-none flex-col bg-background max-md:fixed max-md:inset-0 max-md:z-20 md:relative md:max-w-[55%] md:border-l"
      style={{ width: isNarrow() ? undefined : `${layout.panelWidth}px` }}
    >
      <div class="flex min-h-11 flex-none items-start gap-1 border-b px-2 pt-2 pb-1.75 above-toasts">
        {/* The app's own tabs fill a row. On one that scrolled, nothing would show that plugins have added any. */}
        <div
          role="tablist"
          aria-label="Panels"
          class="flex max-h-40 min-w-0 flex-1 flex-wrap gap-0.5 overflow-y-auto"
          onKeyDown={moveBetweenTabs}
        >
          <For each={panels()}>
            {(panel) => (
              <Button
                role="tab"
                variant="ghost-muted"
                class="max-w-full px-2 -outline-offset-2 aria-selected:bg-accent aria-selected:text-accent-foreground"
                aria-selected={panel === active()}
                tabIndex={panel === active() ? 0 : -1}
                onClick={() => showPanel(panel.id)}
              >
                <span class="truncate">{panel.title}</span>
              </Button>
            )}
          </For>
        </div>
        <IconButton
          icon={isNarrow() ? X : PanelRight}
          label="Hide panel"
          title={withShortcut("Hide panel", "panel.toggle")}
          onClick={hide}
        />
      </div>
      <div role="tabpanel" aria-label={active()?.title} class="flex min-h-0 flex-1 flex-col">
        <Dynamic component={active()?.component} />
      </div>
      <Resizer
        label="Panel width"
        edge="left"
        size={layout.panelWidth}
        min={260}
        max={960}
        onResize={(panelWidth) => changeLayout({ panelWidth })}
      />
    </aside>
  );
}
