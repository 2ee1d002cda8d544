import { createSignal } from "solid-js";
import type { UiPlugin } from "../ui-plugins.ts";

const STORAGE_KEY = "stopped-plugin-ui";

type Stops = Record<string, { revision: string; reason: string } | undefined>;

// Remembered, so that a reload does not walk into the same hang. A new revision gets a new chance.
const read = (): Stops => JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}");
const [stops, setStops] = createSignal(read());

function write(key: string, stop: Stops[string]): void {
  localStorage.setItem(STORAGE_KEY, JSON.stringify(setStops({ ...read(), [key]: stop })));
}

/** Why this browser has turned off a plugin's UI, if it has. */
export function whyStopped(key: string, revision: string | undefined): string | undefined {
  const stop = stops()[key];
  return stop?.revision === revision ? stop?.reason : undefined;
}

export function stopUi({ key, ui }: UiPlugin, reason: string): void {
  write(key, { revision: ui.revision, reason });
}

export function resumeUi(key: string): void {
  write(key, undefined);
}
