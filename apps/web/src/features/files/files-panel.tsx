import ArrowLeft from "lucide-solid/icons/arrow-left";
import RefreshCw from "lucide-solid/icons/refresh-cw";
import Search from "lucide-solid/icons/search";
import TextSearchIcon from "lucide-solid/icons/text-search";
import { createMemo, createSignal, type JSX, Show } from "solid-js";
import { IconButton } from "../../ui/button.tsx";
import { isPageVisible } from "../../ui/media.ts";
import { withShortcut } from "../../workbench/keybindings.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { WidenButton } from "../../workbench/widen-button.tsx";
import { FileTree } from "./file-tree.tsx";
import { FileViewer } from "./file-viewer.tsx";
import { openQuickOpen, openTextSearch, searchAsked, setSearchAsked } from "./find-file.ts";
import { type OpenFile, openFile, setOpenFile } from "./open-file.tsx";
import { TextSearch } from "./text-search.tsx";

export default function FilesPanel(): JSX.Element {
  const { thread, transcript } = useThread();
  const [refreshes, setRefreshes] = createSignal(0);
  // Files are read again whenever the agent has done something, or the user may have.
  const revision = createMemo(() =>
    [refreshes(), thread.activity, thread.status, transcript.entries().at(-1)?.id, isPageVisible()].join(),
  );
  const file = (): OpenFile | undefined => (openFile()?.threadId === thread.id ? openFile() : undefined);
  return (
    <div class="@container flex min-h-0 flex-1 flex-col">
      <div class="above-toasts flex flex-none items-center gap-0.5 border-b p-1">
        <Show when={file()}>
          <IconButton
            icon={ArrowLeft}
            label="Back to the files"
            class="@2xl:hidden"
            onClick={() => setOpenFile()}
          />
        </Show>
        <span class="min-w-0 flex-1 truncate px-2 text-left font-mono text-xs" dir="rtl" title={file()?.path}>
          <bdi dir="ltr">{file()?.path}</bdi>
        </span>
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
        <IconButton icon={RefreshCw} label="Refresh" onClick={() => setRefreshes(refreshes() + 1)} />
        <WidenButton />
      </div>
      <div class="flex min-h-0 flex-1">
        <div class={`flex min-w-0 ${file() ? "w-56 flex-none border-r @max-2xl:hidden" : "flex-1"}`}>
          <Show when={searchAsked()} fallback={<FileTree revision={revision()} />}>
            <TextSearch revision={refreshes()} />
          </Show>
        </div>
        <Show when={file()} keyed>
          {(shown) => <FileViewer file={shown} revision={revision()} />}
        </Show>
      </div>
    </div>
  );
}
