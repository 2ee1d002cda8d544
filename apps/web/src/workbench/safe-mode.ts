import { onCleanup } from "solid-js";

const STORAGE_KEY = "plugin-ui-loading";
const BEAT_MS = 1000;
const FROZEN_AFTER_MS = 5000;
const LOADING_BEATS = 10;

/** A tab that is loading right now keeps the time fresh, and one that closes removes it. A frozen one does neither. */
export const LAST_LOAD_FROZE =
  Date.now() - Number(localStorage.getItem(STORAGE_KEY) ?? Date.now()) > FROZEN_AFTER_MS;
if (LAST_LOAD_FROZE) localStorage.removeItem(STORAGE_KEY);

/** No plugin's UI, styles or theme loads. It lasts until the page is loaded again without `?safe`. */
export const IS_SAFE_MODE = LAST_LOAD_FROZE || new URLSearchParams(location.search).has("safe");

/** Call it as plugin UI starts to load. Outside Chromium, a frame that spins can freeze the whole page. */
export function markLoading(): void {
  let beats = 0;
  const beat = (): void => {
    if (++beats > LOADING_BEATS) finish();
    else localStorage.setItem(STORAGE_KEY, String(Date.now()));
  };
  const timer = setInterval(beat, BEAT_MS);
  const finish = (): void => {
    clearInterval(timer);
    removeEventListener("pagehide", finish);
    localStorage.removeItem(STORAGE_KEY);
  };
  beat();
  addEventListener("pagehide", finish);
  onCleanup(finish);
}
