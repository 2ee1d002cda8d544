import { useLocation, useNavigate } from "@solidjs/router";
import { type Component, createEffect, createSignal, onCleanup } from "solid-js";
import { BASE_PATH } from "../client/base-path.ts";

const PAGE_KINDS = ["settings", "usage"] as const;

export interface FramedPage {
  /** The first part of its route. */
  kind: (typeof PAGE_KINDS)[number];
  nav?: Component;
}

let lastPath = "/";

export const returnPath = (): string => lastPath;

const [shownPages, setShownPages] = createSignal<FramedPage[]>([]);

export { setShownPages };

/** The page that a plugin shows in the thread's place, which leaves its list of sections to the sidebar. */
export const shownPage = (): FramedPage | undefined => shownPages().at(-1);

const [backButtons, setBackButtons] = createSignal(0);

/** A plugin has put the sidebar's Back on screen, so the page needs no way out of its own. */
export const hasBackButton = (): boolean => backButtons() > 0;

export function countBackButton(): void {
  setBackButtons((count) => count + 1);
  onCleanup(() => setBackButtons((count) => count - 1));
}

/** Remembers where the user was before a framed page, such as Settings, opened. */
export function trackReturnPath(): void {
  const location = useLocation();
  createEffect(() => {
    const path = location.pathname.slice(BASE_PATH.length) || "/";
    if (![...PAGE_KINDS, "plugins"].some((kind) => path.startsWith(`/${kind}`))) lastPath = path;
  });
}

export function useClosePage(): () => void {
  const navigate = useNavigate();
  return () => navigate(lastPath);
}
