import { createSignal } from "solid-js";
import { MAIN_URL } from "./base-path.ts";
import { browserStore } from "./browser-store.ts";
import type { Credential } from "./pairing.ts";

export interface Preferences {
  /** What the user calls it. */
  label?: string;
  /** What it last called itself, for while it is away. */
  ownName?: string;
  pluginUi?: boolean;
}

/** What this browser knows of its environments. No bridge is told about another. */
export interface Roster {
  added: Credential[];
  /** By id, the main one included. */
  preferences: Record<string, Preferences | undefined>;
}

const KEY = ["roster", MAIN_URL];
const EMPTY: Roster = { added: [], preferences: {} };

const [roster, setRoster] = createSignal(EMPTY);
const otherTabs = new BroadcastChannel("roster");
otherTabs.onmessage = loadRoster;

export { roster };

export async function loadRoster(): Promise<void> {
  setRoster((await browserStore.get<Roster>(KEY)) ?? EMPTY);
}

export async function changeRoster(change: (current: Roster) => Roster): Promise<void> {
  await browserStore.update<Roster>(KEY, (current = EMPTY) => change(current));
  otherTabs.postMessage(null);
  await loadRoster();
}

export function changePreferences(id: string, change: Preferences): Promise<void> {
  return changeRoster(({ added, preferences }) => ({
    added,
    preferences: { ...preferences, [id]: { ...preferences[id], ...change } },
  }));
}
