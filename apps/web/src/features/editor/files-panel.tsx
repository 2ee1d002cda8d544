import ArrowLeft from "lucide-solid/icons/arrow-left";
import RefreshCw from "lucide-solid/icons/refresh-cw";
import Search from "lucide-solid/icons/search";
import TextSearchIcon from "lucide-solid/icons/text-search";
import { createEffect, createMemo, createSignal, type JSX, Show, untrack } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { IconButton } from "../../ui/button.tsx";
import { isPageVisible } from "../../ui/media.ts";
import { Menu } from "../../ui/menu.tsx";
import { withShortcut } from "../../workbench/keybindings.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { WidenButton } from "../../workbench/widen-button.tsx";
import { openQuickOpen, openTextSearch, searchAsked, setSearchAsked } from "../files/find-file.ts";
import { askedFile, setAskedFile } from "../files/open-file.tsx";
import { createFileActions } from "./file-actions.ts";
import { fileTabsOf } from "./file-tabs.ts";
import { FileTree } from "./file-tree.tsx";
import { FileViewer } from "./file-viewer.tsx";
import { TabStrip } from "./tab-strip.tsx";
import { TextSearch } from "./text-search.tsx";

let searchShownAt = 0;

export default function FilesPanel(): JSX.Element {
  const { thread, transcript } = useThread();
  const tabs = fileTabsOf(useEnvironment(), thread.id);
  const [refreshes, setRefreshes] = createSignal(0);
  const [revealed, setRevealed] = createSignal<string>();
  createEffect(() => setRevealed(tabs.active()));
  const refresh = (): void => void setRefreshes(refreshes() + 1);
  const actions = createFileActions(tabs, (path) => [setRevealed(path), refresh()]);
  // Folders are read again whenever the agent has done something, or the user may have.
  const revision = createMemo(() =>
    [refreshes(), thread.activity, thread.status, transcript.entries().at(-1)?.id, isPageVisible()].join(),
  );
  createEffect(() => {
    const asked = askedFile();
    if (asked?.threadId !== thread.id) return;
    untrack(() => [tabs.open(asked.path, asked.line), setAskedFile()]);
  });
  createEffect(() => {
    // In a narrow panel, an open file would hide the search.
    if (searchAsked() > searchShownAt) untrack(tabs.showList);
    searchShownAt = searchAsked();
  });

  return (
    <div class="@container flex min-h-0 flex-1 flex-col">
      <div class="above-toasts flex flex-none items-center gap-0.5 border-b p-1">
        <Show when={!tabs.showsList()}>
          <IconButton
            icon={ArrowLeft}
            label="Back to the files"
            class="@2xl:hidden"
            onClick={tabs.showList}
          />
        </Show>
        <TabStrip tabs={tabs} onClose={actions.closeTab} />
        <IconButton
          icon={Search}
          label="Open a file"
          title={withShortcut("Open a file", "files.find")}
          onClick={() => openQuickOpen(thread.id)}
        />
        <IconButton
          icon={TextSearchIcon}
          label="Search in files"
          title={withShortcut("Search in files", "files.search")}
          class="aria-pressed:bg-accent"
          aria-pressed={searchAsked() > 0}
          onClick={() => (searchAsked() ? setSearchAsked(0) : openTextSearch())}
        />
        <Menu
          label="Folder actions"
          actions={[...actions.within(""), { label: "Refresh", icon: RefreshCw, run: refresh }]}
        />
        <WidenButton />
      </div>
      <div class="flex min-h-0 flex-1">
        <div
          class="flex min-w-0 flex-1"
          classList={{
            "@2xl:w-56 @2xl:flex-none @2xl:border-r": !!tabs.active(),
            "@max-2xl:hidden": !tabs.showsList(),
          }}
        >
          <Show
            when={searchAsked()}
            fallback={
              <FileTree
                revision={revision()}
                revealed={revealed()}
                openFolders={tabs.openFolders}
                actions={actions}
              />
            }
          >
            <TextSearch revision={refreshes()} />
          </Show>
        </div>
        <Show when={tabs.active()} keyed>
          {(path) => (
            <div class="flex min-w-0 flex-1" classList={{ "@max-2xl:hidden": tabs.showsList() }}>
              <FileViewer path={path} tabs={tabs} actions={actions} />
            </div>
          )}
        </Show>
      </div>
    </div>
  );
}
