import type { Thread } from "@trestle/protocol/thread";
import { createEffect, onCleanup } from "solid-js";
import type { Environment } from "../../client/environment.ts";
import { isPageVisible, isWindowFocused } from "../../ui/media.ts";

/** The thread on screen is read, and while the window has the focus nothing is pushed about it. */
export function followGaze({ api, state }: Environment, thread: Thread): void {
  const threadId = thread.id;
  createEffect(() => {
    // If this fails, the connection has dropped, and it runs again on the next.
    if (thread.unread && isPageVisible() && state() === "online")
      api.threads.markRead.mutate({ threadId }).catch(() => {});
  });
  createEffect(() => {
    if (isPageVisible() && isWindowFocused())
      onCleanup(api.push.look.subscribe({ threadId }, { onData: () => {} }).unsubscribe);
  });
}
