import { type Accessor, batch, createSignal, type Signal } from "solid-js";
import { browserStore } from "../../client/browser-store.ts";
import type { Environment } from "../../client/environment.ts";
import type { EditorMemory } from "./code-editor.ts";
import { isAtOrBelow, UnsavedEdits } from "./unsaved.ts";

const MOST_TABS = 20;

interface Arrangement {
  paths: string[];
  active?: string;
  /** Where the panel has room for one only, the tree shows in the file's place. */
  showsList?: boolean;
}

/** The files that are open in one thread's Files panel. This browser remembers them. */
export interface FileTabs {
  unsaved: UnsavedEdits;
  memories: Map<string, EditorMemory>;
  /** A file with an unsaved edit always has a tab. */
  paths: Accessor<string[]>;
  active: Accessor<string | undefined>;
  showsList: Accessor<boolean>;
  showList(): void;
  /** It outlasts a tab, so that a link from one document opens the next in the same way. */
  rendersMarkdown: Signal<boolean>;
  openFolders: Signal<ReadonlySet<string>>;
  choose(path: string): void;
  /** Also gives it the keyboard. With a line, it shows as text. */
  open(path: string, line?: number): void;
  /** Gives, once, what `open` asked of this file's view. */
  takeArrival(path: string): { line?: number } | undefined;
  /** Closes a file, or all in a folder. */
  close(top: string): void;
  move(from: string, to: string): void;
}

const opened = new WeakMap<Environment, Map<string, FileTabs>>();

export function fileTabsOf(environment: Environment, threadId: string): FileTabs {
  const byThread = opened.get(environment) ?? new Map<string, FileTabs>();
  const tabs = byThread.get(threadId) ?? createFileTabs(environment, threadId);
  opened.set(environment, byThread.set(threadId, tabs));
  return tabs;
}

function createFileTabs(environment: Environment, threadId: string): FileTabs {
  const key = [environment.id, "file-tabs", threadId];
  const unsaved = new UnsavedEdits(environment.drafts, threadId);
  const memories = new Map<string, EditorMemory>();
  const [state, setState] = createSignal<Arrangement>({ paths: [] });
  const [arrival, setArrival] = createSignal<{ path: string; line?: number }>();
  const rendersMarkdown = createSignal(false);
  const arrange = (change: Partial<Arrangement>): void =>
    browserStore.remember(
      key,
      setState((now) => ({ ...now, ...change })),
    );
  void browserStore.get<Arrangement>(key).then((saved) => {
    if (saved) arrange({ ...saved, ...state(), paths: [...new Set([...saved.paths, ...state().paths])] });
  });

  const paths = (): string[] => [
    ...new Set([...state().paths, ...(environment.isOwner ? unsaved.paths() : [])]),
  ];
  const choose = (path: string): void => {
    const all = [...new Set([...state().paths, path])];
    arrange({ paths: all.slice(-MOST_TABS), active: path, showsList: false });
  };
  return {
    unsaved,
    memories,
    rendersMarkdown,
    openFolders: createSignal<ReadonlySet<string>>(new Set()),
    paths,
    choose,
    active: () => state().active,
    showsList: () => state().showsList === true || state().active === undefined,
    showList: () => arrange({ showsList: true }),
    open: (path, line) =>
      batch(() => {
        if (line) rendersMarkdown[1](false);
        choose(path);
        setArrival({ path, line });
      }),
    takeArrival(path) {
      const found = arrival();
      if (found?.path !== path) return undefined;
      setArrival();
      return found;
    },
    close(top) {
      const [before, { active }] = [paths(), state()];
      const left = before.filter((path) => !isAtOrBelow(path, top) || unsaved.get(path));
      const next = left[Math.min(before.indexOf(active ?? ""), left.length - 1)];
      arrange({ paths: left, active: active && !left.includes(active) ? next : active });
      for (const path of memories.keys()) if (!left.includes(path)) memories.delete(path);
    },
    move(from, to) {
      const moved = (path: string): string => (isAtOrBelow(path, from) ? to + path.slice(from.length) : path);
      const { active } = state();
      batch(() => {
        arrange({ paths: state().paths.map(moved), active: active && moved(active) });
        unsaved.move(from, to);
      });
    },
  };
}
