import type { FolderListing } from "@trestle/protocol/project";
import { messageOf } from "@trestle/protocol/refusal";
import CornerLeftUp from "lucide-solid/icons/corner-left-up";
import Folder from "lucide-solid/icons/folder";
import FolderGit2 from "lucide-solid/icons/folder-git-2";
import { createEffect, createMemo, createSignal, type JSX, onCleanup, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { useEnvironment } from "../../client/context.ts";
import type { DraftField } from "../../client/drafts.ts";
import { Badge } from "../../ui/badge.tsx";
import { createListCursor, OptionList } from "../../ui/option-list.tsx";

type Entry = FolderListing["folders"][number];

const UP = "..";
/** The field begins as `~/`, and people type or paste a whole path after that. */
const HOME_BEFORE_A_WHOLE_PATH = /^~\/(?=[/~])/;

/** The field holds a path. What is before its last slash is listed, and what follows filters the list. */
export function FolderField(props: { field: DraftField<string> }): JSX.Element {
  const { api } = useEnvironment();
  const { get: path, set: setPath } = props.field;
  const [listing, setListing] = createSignal<FolderListing & { typed: string }>();
  const [problem, setProblem] = createSignal<string>();
  const split = (): number => path().lastIndexOf("/") + 1;

  createEffect(() => {
    const typed = path();
    let current = true;
    onCleanup(() => {
      current = false;
    });
    const show = (found?: FolderListing, error?: unknown): void => {
      if (!current) return;
      setListing(found && { ...found, typed });
      setProblem(found ? undefined : messageOf(error));
    };
    const request = {
      path: typed.slice(0, split()) || typed || "/",
      filter: split() ? typed.slice(split()) : "",
    };
    api.projects.browse.query(request).then(show, (error: unknown) => show(undefined, error));
  });

  const entries = createMemo((): Entry[] => {
    const { folders = [], parent, typed = "" } = listing() ?? {};
    return parent && typed.endsWith("/")
      ? [{ name: UP, path: parent, repository: false }, ...folders]
      : folders;
  });
  const cursor = createListCursor(entries, listing, (entry) => setPath(entry.path.replace(/\/?$/, "/")));

  // Enter takes the folder that the field names, until the user moves into the list or types part of a name.
  const [browsing, setBrowsing] = createSignal(false);
  createEffect(() => {
    const name = path().slice(split());
    setBrowsing(
      name !== "" && listing()?.typed === path() && !entries().some((entry) => entry.name === name),
    );
  });
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key.startsWith("Arrow") && cursor.onKeyDown(event)) setBrowsing(true);
    else if (event.key === "Enter" && browsing()) cursor.onKeyDown(event);
  };

  return (
    <>
      <input
        autofocus
        role="combobox"
        aria-expanded={cursor.items().length > 0}
        aria-label="Folder"
        class="field font-mono"
        spellcheck={false}
        autocapitalize="off"
        value={path()}
        onInput={(event) => setPath(event.currentTarget.value.replace(HOME_BEFORE_A_WHOLE_PATH, ""))}
        onKeyDown={onKeyDown}
        {...cursor.fieldProps}
      />
      <div
        class="flex h-64 flex-none flex-col rounded-md border"
        classList={{ "[&_.option:not(:hover)]:bg-transparent": !browsing() }}
      >
        <OptionList
          cursor={cursor}
          label="Folders"
          whenEmpty={problem() ?? (listing() ? "No folder here matches." : "Loading…")}
        >
          {(entry) => (
            <>
              <Dynamic component={iconFor(entry)} class="text-muted-foreground" />
              <span class="min-w-0 flex-1 truncate">{entry.name === UP ? "Parent folder" : entry.name}</span>
              <Show when={entry.repository}>
                <Badge>git</Badge>
              </Show>
            </>
          )}
        </OptionList>
        <Show when={listing()?.omitted}>
          {(omitted) => (
            <p class="border-t px-3 py-1 text-muted-foreground text-xs">
              {omitted()} more. Type to narrow the list.
            </p>
          )}
        </Show>
      </div>
    </>
  );
}

function iconFor({ name, repository }: Entry): typeof Folder {
  if (name === UP) return CornerLeftUp;
  return repository ? FolderGit2 : Folder;
}
