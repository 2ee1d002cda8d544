import { A } from "@solidjs/router";
import ArrowLeft from "lucide-solid/icons/arrow-left";
import PanelLeft from "lucide-solid/icons/panel-left";
import Search from "lucide-solid/icons/search";
import Settings from "lucide-solid/icons/settings";
import SquarePen from "lucide-solid/icons/square-pen";
import { type JSX, onMount, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { environments, hasSeveral } from "../../client/environments.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button, IconButton } from "../../ui/button.tsx";
import logo from "../../ui/icon.svg";
import { isNarrow } from "../../ui/media.ts";
import { Resizer } from "../../ui/resizer.tsx";
import { activeTheme } from "../../workbench/appearance.ts";
import { findCommand, runCommand } from "../../workbench/command-registry.ts";
import { ConnectionMark } from "../../workbench/connection-mark.tsx";
import { countBackButton, shownPage, useClosePage } from "../../workbench/framed-pages.ts";
import { shortcutFor, withShortcut } from "../../workbench/keybindings.ts";
import { changeLayout, closeSheet, layout, setOpen } from "../../workbench/layout.ts";
import { Additions, Part } from "../../workbench/parts.tsx";
import { followArrowKeys } from "../../workbench/sidebar-steps.ts";
import { openPalette } from "../palette/open-palette.ts";
import { PluginSlot } from "../plugins/planeai/slot.tsx";
import { PageLinks } from "./page-links.tsx";
import { SidebarThreads } from "./sidebar-threads.tsx";

const PIECES = {
  original: () => [<SidebarHeader />, <SidebarThreads />, <SidebarFooter />],
  header: SidebarHeader,
  threads: SidebarThreads,
  footer: SidebarFooter,
  back: BackButton,
  // Trestle has no updater, but plugins expect an element.
  update: () => null,
};

export function Sidebar(): JSX.Element {
  let sidebar: HTMLElement | undefined;
  onMount(() => isNarrow() && sidebar?.focus());
  return (
    <>
      <button
        type="button"
        aria-label="Close sidebar"
        tabIndex={-1}
        class="fixed inset-0 z-30 bg-scrim md:hidden"
        onClick={closeSheet}
      />
      <nav
        ref={sidebar}
        tabIndex={-1}
        aria-label="Sidebar"
        data-t3-region="sidebar"
        class="flex flex-none flex-col border-sidebar-border border-r bg-sidebar text-sidebar-foreground outline-none max-md:fixed max-md:inset-y-0 max-md:z-40 md:relative"
        style={{ width: isNarrow() ? "min(20rem, 85vw)" : `${layout.sidebarWidth}px` }}
        onKeyDown={(event) => (event.key === "Escape" ? closeSheet() : followArrowKeys(event))}
      >
        <Part
          name="app.sidebar"
          pieces={{ ...PIECES, nav: shownPage()?.nav ?? null }}
          data={{ page: shownPage()?.kind ?? null }}
        />
        <Resizer
          label="Sidebar width"
          edge="right"
          size={layout.sidebarWidth}
          min={200}
          max={440}
          onResize={(sidebarWidth) => changeLayout({ sidebarWidth })}
        />
      </nav>
    </>
  );
}

function SidebarHeader(): JSX.Element {
  const environment = useEnvironment();
  return (
    <div class="flex-none px-2" classList={{ "sidebar-artwork": activeTheme()?.sidebarArtwork }}>
      <div class="flex h-11 items-center gap-0.5">
        <A href="/" class="flex h-7 items-center gap-2 rounded-md px-1.5 font-semibold" onClick={closeSheet}>
          <img src={logo} alt="" class="size-4.5" />
          Trestle
        </A>
        <Show when={environment.status()?.demo}>
          <Badge variant="info">Demo</Badge>
        </Show>
        <span class="flex-1" />
        <Show when={environment.isOwner} fallback={<Badge>Read-only</Badge>}>
          <IconButton
            icon={SquarePen}
            label="New thread"
            title={withShortcut("New thread", "thread.new")}
            onClick={() => runCommand(findCommand("thread.new"))}
          />
        </Show>
        <IconButton
          icon={PanelLeft}
          label="Hide sidebar"
          title={withShortcut("Hide sidebar", "sidebar.toggle")}
          onClick={() => setOpen("sidebar", false)}
        />
      </div>
      <button
        type="button"
        class="flex h-7 pointer-coarse:h-9 w-full items-center gap-2 rounded-md border border-sidebar-border bg-sidebar-control px-2 text-sidebar-muted hover:bg-sidebar-hover"
        onClick={openPalette}
      >
        <Search />
        Search
        <kbd class="ml-auto pointer-coarse:hidden font-sans text-xs">{shortcutFor("palette.open")}</kbd>
      </button>
      <PageLinks />
      <Additions place="pages" />
      <PluginSlot placement="sidebar.header" />
      <PluginSlot placement="sidebar.navigation" />
    </div>
  );
}

function BackButton(): JSX.Element {
  const close = useClosePage();
  countBackButton();
  return (
    <Show when={shownPage()}>
      <div class="flex h-11 flex-none items-center px-2">
        <Button variant="ghost-muted" class="flex-1 justify-start px-2 text-sidebar-muted" onClick={close}>
          <ArrowLeft />
          Back
        </Button>
      </div>
    </Show>
  );
}

function SidebarFooter(): JSX.Element {
  return (
    <>
      <div class="flex-none px-2">
        <Additions place="sections" />
        <PluginSlot placement="sidebar.section" />
        <PluginSlot placement="sidebar.footer" />
      </div>
      <div class="flex h-11 flex-none items-center justify-between gap-2 px-2">
        <A href="/settings" class="button px-2 text-sidebar-muted" data-variant="ghost-muted">
          <Settings />
          Settings
        </A>
        <Connections />
      </div>
    </>
  );
}

function Connections(): JSX.Element {
  const main = useEnvironment();
  const online = (): number => environments().filter(({ state }) => state() === "online").length;
  const alone = (
    <span class="px-2 text-sidebar-muted" title={main.name()}>
      <ConnectionMark state={main.state()} />
    </span>
  );
  return (
    <Show when={hasSeveral()} fallback={alone}>
      <A href="/settings/environments" class="button px-2 text-sidebar-muted" data-variant="ghost-muted">
        <ConnectionMark
          state={online() === environments().length ? "online" : "offline"}
          label={`${online()} of ${environments().length} connected`}
        />
      </A>
    </Show>
  );
}
