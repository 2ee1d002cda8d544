import FileIcon from "lucide-solid/icons/file";
import Search from "lucide-solid/icons/search";
import { createEffect, createSignal, type JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQuery } from "../../client/query.tsx";
import { Modal } from "../../ui/dialog.tsx";
import { createListCursor, OptionList } from "../../ui/option-list.tsx";
import { closeDialog } from "../../workbench/dialog-host.tsx";
import { showFile } from "./open-file.tsx";

export default function QuickOpen(props: { threadId: string }): JSX.Element {
  const { api } = useEnvironment();
  const { threadId } = props;
  const [typed, setTyped] = createSignal("");
  const files = createQuery(() => api.files.search.query({ threadId, query: typed().replace(/:\d*$/, "") }));
  const choose = (path: string): void => {
    closeDialog();
    showFile(threadId, path, Number(/:(\d+)$/.exec(typed())?.[1]) || undefined);
  };
  const cursor = createListCursor(() => files.value() ?? [], typed, choose);
  // Enter, pressed ahead of the answer, means the best match for what was typed and not for a part of it.
  const [entered, setEntered] = createSignal(false);
  createEffect(() => {
    if (!entered() || files.loading()) return;
    const best = files.value()?.[0];
    setEntered(false);
    if (best) choose(best);
  });
  return (
    <Modal label="Open a file" class="max-w-xl">
      <label class="flex h-11 flex-none items-center gap-2.5 border-b px-3.5">
        <Search class="text-muted-foreground" />
        <input
          {...cursor.fieldProps}
          autofocus
          role="combobox"
          aria-expanded={cursor.items().length > 0}
          aria-label="File name"
          placeholder="File name, or name:line"
          maxLength={200}
          class="min-w-0 flex-1 text-base outline-none"
          onKeyDown={(event) =>
            event.key === "Enter" && files.loading() ? setEntered(true) : cursor.onKeyDown(event)
          }
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      </label>
      <OptionList
        cursor={cursor}
        label="Files"
        class="max-h-96"
        whenEmpty={files.problem() ?? (files.loading() ? "Searching…" : "No file matches.")}
      >
        {(path) => (
          <>
            <FileIcon class="text-muted-foreground" />
            <span class="truncate">{path.replace(/.*\//, "")}</span>
            <span class="min-w-0 flex-1 truncate text-muted-foreground text-xs">
              {path.replace(/\/?[^/]*$/, "")}
            </span>
          </>
        )}
      </OptionList>
    </Modal>
  );
}
