import type { Thread } from "@trestle/protocol/thread";
import { batch, createSignal } from "solid-js";
import type { Environment } from "../client/environment.ts";
import { matchesMedia } from "../ui/media.ts";
import { setOpen } from "./layout.ts";
import { threadInAddress } from "./thread-scope.ts";

const STORAGE_KEY = "panes";
const ROOM_FOR_PANEL_PX = 1700;

export const isWide = matchesMedia("(width >= 70rem)");

const [pair, storePair] = createSignal(sessionStorage.getItem(STORAGE_KEY)?.split(" ").filter(Boolean) ?? []);

/** The two threads that this tab shows side by side, or none. The one in the address has the focus. */
export { pair };

export function setPair(ids: string[]): void {
  sessionStorage.setItem(STORAGE_KEY, storePair(ids).join(" "));
}

export const mayOpenBeside = ({ threads }: Environment, { id }: Thread): boolean =>
  isWide() &&
  id !== threadInAddress() &&
  !pair().includes(id) &&
  threads.find(threadInAddress() ?? "") !== undefined;

/** The thread that has the focus keeps its side. */
export function openBeside(id: string, navigate: (path: string) => void): void {
  const stays = threadInAddress() ?? "";
  batch(() => {
    if (innerWidth < ROOM_FOR_PANEL_PX) setOpen("panel", false);
    setPair(pair()[1] === stays ? [id, stays] : [stays, id]);
  });
  navigate(`/threads/${id}`);
}
