import type { ChangedFile } from "@trestle/protocol/review";
import { createMemo, createSignal, type JSX, Show } from "solid-js";
import { Virtualizer } from "virtua/solid";
import { moveBetweenRows } from "../../ui/arrow-keys.ts";
import { TreeRow, toggled } from "../files/tree-row.tsx";
import { isViewed, StatusMark } from "./file-card.tsx";
import { useReview } from "./review-context.ts";

/** A folder's row ends in a slash. Git sorts by path, so each folder's files are together. */
function rowsOf(files: ChangedFile[], closed: ReadonlySet<string>): string[] {
  const rows = new Set<string>();
  for (const { path } of files) {
    let row = "";
    for (const part of path.split(/(?<=\/)/)) {
      row += part;
      rows.add(row);
      if (closed.has(row)) break;
    }
  }
  return [...rows];
}

export function ChangeTree(props: { files: ChangedFile[]; onChoose(path: string): void }): JSX.Element {
  const review = useReview();
  const [closed, setClosed] = createSignal<ReadonlySet<string>>(new Set());
  const rows = createMemo(() => rowsOf(props.files, closed()));
  return (
    <nav
      aria-label="Changed files"
      onKeyDown={moveBetweenRows}
      class="flex-none overflow-y-auto p-1 @max-2xl:max-h-48 @max-2xl:border-b @2xl:w-56 @2xl:border-r"
    >
      <Virtualizer data={rows()} itemSize={24}>
        {(row) => {
          const parts = row.split("/").filter(Boolean);
          const place = { name: parts.at(-1) ?? "", depth: parts.length - 1 };
          return (
            <Show
              when={props.files.find(({ path }) => path === row)}
              fallback={
                <TreeRow
                  {...place}
                  open={!closed().has(row)}
                  onClick={() => setClosed(toggled(closed(), row))}
                />
              }
            >
              {(file) => (
                <TreeRow {...place} dimmed={isViewed(review, file())} onClick={() => props.onChoose(row)}>
                  <StatusMark status={file().status} />
                </TreeRow>
              )}
            </Show>
          );
        }}
      </Virtualizer>
    </nav>
  );
}
