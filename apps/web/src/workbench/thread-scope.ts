import { type Accessor, createComputed, createContext, createSignal, useContext } from "solid-js";
import { useRoute } from "../client/route.ts";

/** The id of the thread that this part of the page is about. */
export const ThreadScope = createContext<string>();

const [threadId, setThreadId] = createSignal<string>();

export const threadInAddress: Accessor<string | undefined> = threadId;

export function trackThreadInAddress(): void {
  const match = useRoute("/threads/:id");
  createComputed(() => setThreadId(match()?.params.id));
}

/** Tells whether the calling component may act: one that is about a thread may while the address names that thread. */
export function useIsAddressed(): Accessor<boolean> {
  const own = useContext(ThreadScope);
  return () => own === undefined || own === threadInAddress();
}
