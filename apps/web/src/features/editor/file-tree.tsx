import type { FolderContent, FolderEntry } from "@trestle/protocol/files";
import { createEffect, createMemo, type JSX, Show, type Signal } from "solid-js";
import { Virtualizer } from "virtua/solid";
import { useEnvironment } from "../../client/context.ts";
import { createQuery, Pending } from "../../client/query.tsx";
import { moveBetweenRows } from "../../ui/arrow-keys.ts";
import { count } from "../../ui/format.ts";
import { Menu } from "../../ui/menu.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { showFile } from "../files/open-file.tsx";
import { TreeRow, toggled } from "../files/tree-row.tsx";
import type { FileActions } from "./file-actions.ts";

/** A row with no entry stands for those that its folder has no room for. */
type Row = { depth: number; entry?: FolderEntry; omitted?: number };

/** The folders above `revealed` open. */
export function FileTree(props: {
  revision: string;
  revealed: string | undefined;
  openFolders: Signal<ReadonlySet<string>>;
  actions: FileActions;
}): JSX.Element {
  const { api, isOwner } = useEnvironment();
  const threadId = useThread().thread.id;
  const [open, setOpen] = props.openFolders;
  createEffect(() => {
    const path = props.revealed ?? "";
    const above = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
    if (above.length > 0) setOpen((now) => new Set([...now, ...above]));
  });
  const folders = createQuery(async () => {
    void props.revision;
    const list = async (path: string): Promise<[string, FolderContent]> => [
      path,
      await api.files.list.query({ threadId, path }),
    ];
    // A folder that was open may be gone.
    const [root, below] = await Promise.all([list(""), Promise.allSettled([...open()].map(list))]);
    return new Map([
      root,
      ...below.flatMap((result) => (result.status === "fulfilled" ? [result.value] : [])),
    ]);
  });

  const rows = createMemo(() => {
    const all = new Map<string, Row>();
    const add = (folder: string, depth: number): void => {
      const { entries = [], omitted = 0 } = folders.value()?.get(folder) ?? {};
      for (const entry of entries) {
        const path = folder ? `${folder}/${entry.name}` : entry.name;
        all.set(path, { depth, entry });
        if (open().has(path)) add(path, depth + 1);
      }
      if (omitted > 0) all.set(`${folder}/`, { depth, omitted });
    };
    add("", 0);
    return all;
  });
  const paths = createMemo(() => [...rows().keys()]);

  const row = (path: string): JSX.Element => (
    <Show
      when={rows().get(path)?.entry}
      fallback={
        <p class="px-2 text-warning-foreground text-xs leading-6">
          {count(rows().get(path)?.omitted ?? 0, "more file")} not listed
        </p>
      }
    >
      {(entry) => (
        <div class="group flex items-center">
          <TreeRow
            name={entry().name}
            depth={rows().get(path)?.depth ?? 0}
            dimmed={entry().ignored}
            open={entry().folder ? open().has(path) : undefined}
            onClick={() => (entry().folder ? setOpen(toggled(open(), path)) : showFile(threadId, path))}
          />
          <Show when={isOwner}>
            <Menu
              label={`Actions for ${path}`}
              size="icon-sm"
              class="opacity-0 pointer-coarse:opacity-100 focus-visible:opacity-100 group-hover:opacity-100 aria-expanded:opacity-100"
              actions={props.actions.on(path, entry().folder)}
            />
          </Show>
        </div>
      )}
    </Show>
  );

  return (
    <Show
      when={folders.value()}
      fallback={<Pending what="the files" problem={folders.problem()} onRetry={folders.reload} />}
    >
      <nav aria-label="Files" onKeyDown={moveBetweenRows} class="min-w-0 flex-1 overflow-y-auto p-1">
        <Show
          when={paths().length > 0}
          fallback={<p class="p-2 text-muted-foreground">This folder is empty.</p>}
        >
          <Virtualizer data={paths()} itemSize={24}>
            {row}
          </Virtualizer>
        </Show>
      </nav>
    </Show>
  );
}
