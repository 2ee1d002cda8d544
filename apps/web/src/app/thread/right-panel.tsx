import PanelRight from "lucide-solid/icons/panel-right";
import X from "lucide-solid/icons/x";
import { createEffect, createMemo, For, type JSX, on, onMount, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { useEnvironment } from "../../client/context.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { isNarrow, isTouch } from "../../ui/media.ts";
import { Menu } from "../../ui/menu.tsx";
import { Resizer } from "../../ui/resizer.tsx";
import { moveBetweenTabs } from "../../ui/tabs.ts";
import { textScale } from "../../workbench/appearance.ts";
import { findCommand, runCommand } from "../../workbench/command-registry.ts";
import { withShortcut } from "../../workbench/keybindings.ts";
import { changeLayout, layout, setOpen, USUAL_PANEL_WIDTH } from "../../workbench/layout.ts";
import {
  focusPanelTab,
  isPanelChosen,
  type Panel,
  pluginOfPanel,
  showPanel,
} from "../../workbench/panel-registry.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { panelsFor } from "./panels.ts";

const ROOM_FOR_TABS = 344;
const CODE_SHARE = 0.36;
const MOST_CODE_WIDTH = 720;

export function RightPanel(): JSX.Element {
  const environment = useEnvironment();
  const panels = createMemo(() => panelsFor(environment.id));
  const { thread } = useThread();
  // Once there were changes it stays, or landing them would take the panel away in the middle of that.
  const hadChanges = createMemo((had) => had || thread.changedFiles > 0, false);
  const wanted = (): string =>
    layout.panelTab === "details" && hadChanges() && !isPanelChosen() ? "changes" : layout.panelTab;
  const active = createMemo(() => panels().find((panel) => panel.id === wanted()) ?? panels()[0]);
  const mounted = createMemo<Panel[]>(
    (before) => panels().filter((panel) => panel === active() || (panel.lasting && before.includes(panel))),
    [],
  );
  const width = (): number => {
    if (layout.panelWidth !== USUAL_PANEL_WIDTH) return layout.panelWidth;
    const forCode = active()?.leading ? Math.min(innerWidth * CODE_SHARE, MOST_CODE_WIDTH) : 0;
    return Math.round(Math.max(forCode, ROOM_FOR_TABS * textScale()));
  };
  let tabs!: HTMLDivElement;
  createEffect(
    on([active, panels], () =>
      tabs.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" }),
    ),
  );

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
      class="order-last flex flex-none flex-col bg-background max-md:fixed max-md:inset-0 max-md:z-20 md:relative md:max-w-[55%] md:border-l"
      style={{ width: isNarrow() ? undefined : `${width()}px` }}
    >
      <div class="flex min-h-11 flex-none items-start gap-1 border-b px-2 pt-2 pb-1.75 above-toasts">
        <div
          ref={tabs}
          role="tablist"
          aria-label="Panels"
          class="flex min-w-0 flex-1 gap-0.5 overflow-x-auto [scrollbar-width:none]"
          onKeyDown={moveBetweenTabs}
        >
          <For each={panels()}>
            {(panel) => (
              <Button
                role="tab"
                variant="ghost-muted"
                class="max-w-full px-1.5 -outline-offset-2 aria-selected:bg-accent aria-selected:text-accent-foreground"
                aria-selected={panel === active()}
                tabIndex={panel === active() ? 0 : -1}
                onClick={() => showPanel(panel.id)}
              >
                <span class="truncate">{panel.title}</span>
              </Button>
            )}
          </For>
        </div>
        {/* The app's own tabs fill the row, so nothing else would show that plugins have added any. */}
        <Show when={panels().some(({ id }) => pluginOfPanel(id, environment.id))}>
          <Menu
            label="All panels"
            actions={panels().map(({ id, title }) => ({
              label: title,
              icon: PanelRight,
              run: () => showPanel(id),
            }))}
          />
        </Show>
        <IconButton
          icon={isNarrow() ? X : PanelRight}
          label="Hide panel"
          title={withShortcut("Hide panel", "panel.toggle")}
          onClick={hide}
        />
      </div>
      <div role="tabpanel" aria-label={active()?.title} class="flex min-h-0 flex-1 flex-col">
        <For each={mounted()}>
          {(panel) => (
            <div class={panel === active() ? "contents" : "hidden"}>
              <Dynamic component={panel.component} />
            </div>
          )}
        </For>
      </div>
      <Resizer
        label="Panel width"
        edge="left"
        size={width()}
        min={260}
        max={960}
        onResize={(panelWidth) => changeLayout({ panelWidth })}
      />
    </aside>
  );
}
