import type { TranscriptItem } from "@trestle/protocol/transcript";
import type { TurnSummary } from "@trestle/protocol/turn";
import { PROTOCOL } from "@trestle/protocol/versions";
import { type Accessor, createEffect, createSignal } from "solid-js";
import { browserStore } from "./browser-store.ts";
import type { LiveList } from "./live-list.ts";

const KEPT_THREADS = 20;
const KEPT_ITEMS = 60;
const KEPT_CHARACTERS = 150_000;

export interface RecentPage {
  items: TranscriptItem[];
  turns: TurnSummary[];
  hasOlder: boolean;
}

/** The end of the threads that were open last, to show until the bridge has answered. */
export interface RecentPages {
  /** At once, if this page has had it. */
  find(threadId: string): RecentPage | Promise<RecentPage | undefined>;
  keep(threadId: string, page: RecentPage): void;
  /** Lets go of the page of each thread that leaves the list. */
  follow(threads: Pick<LiveList<unknown>, "fresh" | "find">): void;
}

/** Another protocol's items may have another shape. */
type StoredPage = RecentPage & { protocol: number };

function cutToSize({ items, turns, hasOlder }: RecentPage): RecentPage {
  let room = KEPT_CHARACTERS;
  const last = items.slice(-KEPT_ITEMS);
  const tooMuch = last.findLastIndex(({ body }) => {
    room -= "text" in body ? body.text.length : JSON.stringify(body).length;
    return room < 0;
  });
  const kept = last.slice(tooMuch + 1);
  return { items: kept, turns: turns.slice(-KEPT_ITEMS), hasOlder: hasOlder || kept.length < items.length };
}

function isSame(page: RecentPage, other: RecentPage | undefined): boolean {
  const partsOf = ({ items, turns, hasOlder }: RecentPage): unknown[] => [hasOlder, ...items, ...turns];
  const [ours, theirs] = [partsOf(page), other ? partsOf(other) : []];
  return ours.length === theirs.length && ours.every((part, index) => part === theirs[index]);
}

export function createRecentPages(environmentId: string, isSignedOut: Accessor<boolean>): RecentPages {
  const key = [environmentId, "transcripts"];
  createEffect(() => isSignedOut() && browserStore.erase(key));
  const known = new Map<string, RecentPage>();
  const [ids, setIds] = createSignal<string[]>([]);
  /** The list is read again at each change, since other tabs add to it. */
  const relist = async (change: (listed: string[]) => string[]): Promise<void> => {
    const before = (await browserStore.update<string[]>(key, (listed) => change(listed ?? []))) ?? [];
    const after = setIds(change(before));
    for (const old of before.filter((id) => !after.includes(id))) {
      known.delete(old);
      await browserStore.set([...key, old], undefined);
    }
  };
  const read = async (threadId: string): Promise<RecentPage | undefined> => {
    const stored = await browserStore.get<StoredPage>([...key, threadId]);
    return stored?.protocol === PROTOCOL ? stored : undefined;
  };
  return {
    find: (threadId) => known.get(threadId) ?? read(threadId),
    keep(threadId, whole) {
      if (isSignedOut()) return;
      const page = cutToSize(whole);
      if (!isSame(page, known.get(threadId)))
        browserStore.remember([...key, threadId], { ...page, protocol: PROTOCOL });
      known.set(threadId, page);
      const withIt = (listed: string[]): string[] => [...new Set([threadId, ...listed])];
      relist((listed) => withIt(listed).slice(0, KEPT_THREADS)).catch(console.warn);
    },
    follow(threads) {
      void browserStore.get<string[]>(key).then((listed) => listed && setIds(listed));
      createEffect(() => {
        const gone = threads.fresh() ? ids().filter((id) => !threads.find(id)) : [];
        if (gone.length > 0)
          relist((listed) => listed.filter((id) => !gone.includes(id))).catch(console.warn);
      });
    },
  };
}
