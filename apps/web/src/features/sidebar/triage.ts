import type { Thread } from "@trestle/protocol/thread";
import { createSignal } from "solid-js";
import { type Environment, providerLabel } from "../../client/environment.ts";
import { needsYou, stateOf } from "../../workbench/thread-state.tsx";

// What the user is doing with the sidebar's list right now. None of it outlasts the page.

export const FILTERS = {
  All: () => true,
  "Needs you": needsYou,
  Working: ({ activity }) => activity === "busy",
  "Has changes": (thread) => stateOf(thread) === "Has changes",
  "In review": (thread) => stateOf(thread) === "In review",
  Landed: ({ landed }) => landed,
  Unread: ({ unread }) => unread,
} satisfies Record<string, (thread: Thread) => boolean>;

interface Filter {
  text: string;
  state: keyof typeof FILTERS;
}

/** Null while the filter is put away. */
export const [filter, setFilter] = createSignal<Filter | null>(null);
export const [showsSnoozed, setShowsSnoozed] = createSignal(false);
export const [selected, setSelected] = createSignal<string[]>([]);

export const toggleFilter = (): unknown => setFilter(filter() ? null : { text: "", state: "All" });

export const isFiltering = (): boolean =>
  Boolean(filter()?.text.trim()) || (filter()?.state ?? "All") !== "All";

export function passesFilter(environment: Environment, thread: Thread): boolean {
  const { text = "", state = "All" } = filter() ?? {};
  if (!FILTERS[state](thread)) return false;
  if (text === "") return true;
  const { title, branch, provider, taskKey } = thread;
  const known = [title, branch, taskKey, providerLabel(environment, provider)].join(" ").toLowerCase();
  return text
    .toLowerCase()
    .split(/\s+/)
    .every((word) => known.includes(word));
}

/** With `order`, the threads as they are listed, it selects all from the last one selected to this. */
export function toggleSelected(id: string, order?: string[]): void {
  const [from, to] = [selected().at(-1) ?? id, id]
    .map((each) => order?.indexOf(each) ?? -1)
    .sort((a, b) => a - b);
  if (order && from !== undefined && from >= 0 && from !== to)
    setSelected([...new Set([...selected(), ...order.slice(from, (to ?? from) + 1)])]);
  else
    setSelected(selected().includes(id) ? selected().filter((other) => other !== id) : [...selected(), id]);
}
