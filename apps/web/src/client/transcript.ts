import { LIMITS } from "@trestle/protocol/limits";
import { messageOf } from "@trestle/protocol/refusal";
import { applyEvent, type TranscriptEvent, type TranscriptItem } from "@trestle/protocol/transcript";
import type { TurnSummary } from "@trestle/protocol/turn";
import {
  type Accessor,
  batch,
  createEffect,
  createMemo,
  createSignal,
  on,
  onCleanup,
  untrack,
} from "solid-js";
import type { Environment } from "./environment.ts";
import type { RecentPage } from "./recent-pages.ts";
import { URGENT } from "./urgent-link.ts";

const FRAME_MS = 16;
const KEEP_AFTER_MS = 500;
const KEPT_WHILE_FOLLOWING = 2 * LIMITS.transcriptPageItems;

const MOST_FOLDED = 2000;

export interface Entry {
  id: number;
  item: Accessor<TranscriptItem>;
}

interface WritableEntry extends Entry {
  setItem(item: TranscriptItem): void;
}

/** A window on the end of a thread's transcript. It grows backwards on request, and follows live. */
export interface Transcript {
  entries: Accessor<Entry[]>;
  /** Until then, the entries are those that this browser last saw. */
  loaded: Accessor<boolean>;
  problem: Accessor<string | undefined>;
  hasOlder: Accessor<boolean>;
  /** After a jump into the middle, the window does not reach the end. */
  hasNewer: Accessor<boolean>;
  /** The item that was jumped to. */
  sought: Accessor<number | undefined>;
  /** The id of the oldest request that waits for approval. */
  pendingApproval: Accessor<string | undefined>;
  /** The work of each subagent whose call is in the window, by that call's id. */
  nested: Accessor<Map<number, Entry[]>>;
  /** The turns that the window's items belong to, oldest first. */
  turns: Accessor<TurnSummary[]>;
  /** Asks about them again, as when one has ended or been undone. */
  reloadTurns(): Promise<void>;
  /** Items that are folded away cost the page nothing, so that many more are kept. */
  setFoldedCount(count: number): void;
  /** While the reader is at the end, old items are let go, so the page stays small however long a thread runs. */
  following: Accessor<boolean>;
  setFollowing(following: boolean): void;
  /** The reader has scrolled well up, and has not been back to the end since. */
  farFromEnd: Accessor<boolean>;
  setFarFromEnd(far: boolean): void;
  /** Loads the latest page first, and an older one with each later call. */
  load(): Promise<void>;
  loadNewer(): Promise<void>;
  /** Moves the window to an item, or with none lets go of that. The first page must have loaded. */
  seek(item: number | undefined): Promise<void>;
}

function createEntry(first: TranscriptItem): WritableEntry {
  const [item, setItem] = createSignal(first);
  return { id: first.id, item, setItem };
}

function approvalIn({ item }: Entry): string | undefined {
  const { body } = item();
  return body.type === "tool" && body.approval?.state === "pending" ? body.approval.requestId : undefined;
}

export function isAsking(entry: Entry): boolean {
  const { body } = entry.item();
  return body.type === "question" ? body.state === "pending" : approvalIn(entry) !== undefined;
}

function nest(entries: Entry[]): Map<number, Entry[]> {
  const nested = new Map<number, Entry[]>();
  for (const entry of entries) {
    const { body } = untrack(entry.item);
    if (body.type === "tool" && body.call.kind === "subagent") nested.set(entry.id, []);
    nested.get(body.parent ?? 0)?.push(entry);
  }
  return nested;
}

export function createTranscript({ api, recentPages, state }: Environment, threadId: string): Transcript {
  const [entries, setEntries] = createSignal<WritableEntry[]>([]);
  const [loaded, setLoaded] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  const [hasOlder, setHasOlder] = createSignal(false);
  const [hasNewer, setHasNewer] = createSignal(false);
  const [sought, setSought] = createSignal<number>();
  const [following, setFollowing] = createSignal(true);
  const [farFromEnd, setFarFromEnd] = createSignal(false);
  createEffect(() => following() && setFarFromEnd(false));
  const [turns, setTurns] = createSignal<TurnSummary[]>([]);
  let foldedCount = 0;
  const addTurns = (more: TurnSummary[]): void => {
    const known = new Map([...turns(), ...more].map((turn) => [turn.number, turn]));
    setTurns([...known.values()].sort((a, b) => a.firstItem - b.firstItem || a.number - b.number));
  };
  const closed = new AbortController();
  let waiting: TranscriptEvent[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  let loading = false;

  let keepTimer: ReturnType<typeof setTimeout> | undefined;
  const keep = (): void => {
    clearTimeout(keepTimer);
    keepTimer = undefined;
    if (loaded() && !hasNewer())
      recentPages?.keep(threadId, {
        items: entries().map(({ item }) => item()),
        turns: turns(),
        hasOlder: hasOlder(),
      });
  };
  const keepAtRest = (): void => {
    clearTimeout(keepTimer);
    keepTimer = setTimeout(keep, KEEP_AFTER_MS);
  };

  /** What is on the page already stays there. */
  const showLatest = (page: RecentPage): void => {
    const known = new Map(entries().map((entry) => [entry.id, entry]));
    const entryFor = (item: TranscriptItem): WritableEntry => {
      const entry = known.get(item.id);
      return entry?.item().seq === item.seq ? entry : createEntry(item);
    };
    const latest = page.items.map(entryFor);
    if (latest.length !== known.size || latest.some((entry) => known.get(entry.id) !== entry))
      setEntries(latest);
    if (JSON.stringify(page.turns) !== JSON.stringify(turns())) setTurns(page.turns);
    setHasOlder(page.hasOlder);
  };

  const applyWaiting = (): void => {
    timer = undefined;
    if (!closed.signal.aborted) keepAtRest();
    // Events wait for a page on its way, since they may change items in it.
    if (loading || waiting.length === 0) return;
    const byId = new Map(entries().map((entry) => [entry.id, entry]));
    batch(() => {
      for (const event of waiting) {
        const entry = byId.get(event.item);
        const item = applyEvent(entry?.item(), event);
        if (item && entry) entry.setItem(item);
        else if (item && !hasNewer() && (!hasOlder() || item.id > (entries()[0]?.id ?? 0)))
          byId.set(item.id, createEntry(item));
      }
      waiting = [];
      const shown = [...byId.values()].filter(({ item }) => item().body.type !== "withdrawn");
      // One that changed while this page was behind comes after those that followed it.
      if (byId.size > entries().length || shown.length < byId.size) show(shown.sort((a, b) => a.id - b.id));
    });
  };

  const show = (all: WritableEntry[]): void => {
    const firstAsking = all.findIndex(isAsking);
    const surplus = Math.min(
      all.length - KEPT_WHILE_FOLLOWING - Math.min(foldedCount, MOST_FOLDED),
      firstAsking === -1 ? all.length : firstAsking,
    );
    const trim = following() && surplus > 0;
    if (trim) setHasOlder(true);
    setEntries(trim ? all.slice(surplus) : all);
  };

  const follow = (after: number): void => {
    api.transcript.follow.subscribe(
      { threadId, after },
      {
        signal: closed.signal,
        onData: ({ data: events }) => {
          waiting.push(...events);
          timer ??= setTimeout(applyWaiting, FRAME_MS);
        },
        onError: (error) => setProblem(error.message),
      },
    );
  };

  const fetchPages = async (fetch: () => Promise<void>): Promise<void> => {
    if (loading) return;
    loading = true;
    setProblem();
    try {
      await fetch();
    } catch (error) {
      setProblem(messageOf(error));
    } finally {
      loading = false;
      applyWaiting();
    }
  };

  const load = (): Promise<void> =>
    fetchPages(async () => {
      if (loaded() && !hasOlder()) return;
      const page = await api.transcript.page.query(
        { threadId, before: loaded() ? entries()[0]?.id : undefined },
        URGENT,
      );
      if (!loaded() && !closed.signal.aborted) follow(page.seq);
      batch(() => {
        if (!loaded()) {
          showLatest(page);
          setLoaded(true);
          return;
        }
        setEntries([...page.items.map(createEntry), ...entries()]);
        addTurns(page.turns);
        setHasOlder(page.hasOlder);
      });
    });

  const loadNewer = (): Promise<void> =>
    fetchPages(async () => {
      const page = await api.transcript.pageFrom.query({ threadId, from: (entries().at(-1)?.id ?? 0) + 1 });
      addTurns(page.turns);
      setEntries([...entries(), ...page.items.map(createEntry)]);
      setHasNewer(page.hasNewer);
    });

  /** With no item, to the end. */
  const moveTo = (item?: number): Promise<void> =>
    fetchPages(async () => {
      const older = await api.transcript.page.query({ threadId, before: item });
      const newer = item ? await api.transcript.pageFrom.query({ threadId, from: item }) : undefined;
      batch(() => {
        setEntries([...older.items, ...(newer?.items ?? [])].map(createEntry));
        addTurns([...older.turns, ...(newer?.turns ?? [])]);
        setHasOlder(older.hasOlder);
        setHasNewer(newer?.hasNewer ?? false);
      });
    });

  const reloadTurns = async (): Promise<void> => {
    const from = entries()[0]?.id ?? 0;
    // Without them, the turns are merely not folded.
    const latest = await api.transcript.turns.query({ threadId, from }).catch(() => null);
    if (latest)
      setTurns([
        ...turns().filter(({ firstItem }) => firstItem < Math.min(from, latest[0]?.firstItem ?? from)),
        ...latest,
      ]);
  };

  const seek = async (item: number | undefined): Promise<void> => {
    if (item === undefined) return void setSought();
    // The page that has just been shown may still count as loading.
    await new Promise((resolve) => setTimeout(resolve));
    if (!entries().some(({ id }) => id === item)) await moveTo(item);
    setFollowing(false);
    setSought(item);
  };

  const recent = recentPages?.find(threadId);
  const showRecent = (page: RecentPage | undefined): void => {
    if (page && !loaded()) batch(() => showLatest(page));
  };
  if (recent instanceof Promise) void recent.then(showRecent);
  else showRecent(recent);

  createEffect(on(following, (atEnd) => atEnd && hasNewer() && moveTo()));
  createEffect(on(state, (current) => current !== "offline" && !loaded() && load()));
  onCleanup(() => {
    if (keepTimer) keep();
    closed.abort();
    clearTimeout(timer);
  });

  const pendingApproval = createMemo(() => entries().map(approvalIn).find(Boolean));
  return {
    entries,
    loaded,
    problem,
    hasOlder,
    hasNewer,
    sought,
    pendingApproval,
    nested: createMemo(() => nest(entries())),
    turns,
    reloadTurns,
    setFoldedCount: (count) => {
      foldedCount = count;
    },
    following,
    setFollowing,
    farFromEnd,
    setFarFromEnd,
    load,
    loadNewer,
    seek,
  };
}
