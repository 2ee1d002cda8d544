import ChevronDown from "lucide-solid/icons/chevron-down";
import type { JSX } from "solid-js";
import { IconButton } from "../../ui/button.tsx";
import { Resizer } from "../../ui/resizer.tsx";
import { withShortcut } from "../../workbench/keybindings.ts";
import { changeLayout, layout } from "../../workbench/layout.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { TerminalTabs } from "./terminal-tabs.tsx";

export default function Drawer(): JSX.Element {
  const { terminals } = useThread();
  return (
    <section
      aria-label="Terminal drawer"
      data-t3-region="terminal"
      class="relative flex max-h-[70%] flex-none flex-col border-t bg-(--terminal-background)"
      style={{ height: `${layout.drawerHeight}px` }}
    >
      <TerminalTabs place="drawer">
        <IconButton
          icon={ChevronDown}
          label="Hide terminal"
          title={withShortcut("Hide terminal", "terminal.toggle")}
          size="icon-sm"
          onClick={terminals.hideDrawer}
        />
      </TerminalTabs>
      <Resizer
        label="Terminal height"
        edge="top"
        size={layout.drawerHeight}
        min={120}
        max={Math.round(innerHeight * 0.7)}
        onResize={(drawerHeight) => changeLayout({ drawerHeight })}
      />
    </section>
  );
}
