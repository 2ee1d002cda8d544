import type { Thread } from "@trestle/protocol/thread";
import { createSignal } from "solid-js";
import { browserStore } from "../../client/browser-store.ts";
import { toast } from "../../ui/toasts.tsx";

const KEY = ["notifications"];

const [notifying, setSignal] = createSignal(false);
void browserStore.get<boolean>(KEY).then((saved) => setSignal(saved ?? false));

export { notifying };

export function setNotifying(on: boolean): void {
  browserStore.remember(KEY, setSignal(on));
}

/** The system's own notification where the browser allows one, and otherwise a toast. */
export function notify({ id, title }: Thread, state: string, open: () => void): void {
  if (!notifying()) return;
  try {
    if (Notification.permission === "granted") {
      // With one tag for each thread, several tabs show one notification between them.
      const notification = new Notification(title, { body: state, tag: id });
      notification.onclick = () => {
        window.focus();
        notification.close();
        open();
      };
      return;
    }
  } catch {
    // Phones have no Notification, or one that pages may not construct.
  }
  toast({ title, description: state, action: { label: "Open", run: open } });
}
