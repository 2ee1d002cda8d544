import * as Atom from "@trestle/plugin-sdk/atom";
import type { WebPluginApi } from "@trestle/plugin-sdk/web";
import type { Note, NotesRpc } from "./rpc.ts";

export type Listing =
  | { state: "loading" }
  | { state: "failed"; reason: string }
  | { state: "loaded"; notes: Note[]; canWrite: boolean };

export interface Store {
  listingOf(threadId: string): Atom.Atom<Listing>;
  /** What the user has typed and not added yet. It is kept in the browser, and every tab shares it. */
  draftOf(threadId: string): Atom.Writable<string>;
}

export function createStore({ rpc }: WebPluginApi<NotesRpc>): Store {
  const listingOf = Atom.family((threadId: string) =>
    Atom.make((get): Listing => {
      const load = (): void =>
        void rpc.invoke("list", { threadId }).then(
          (listing) => get.setSelf({ state: "loaded", ...listing }),
          (error: Error) => get.setSelf({ state: "failed", reason: error.message }),
        );
      get.addFinalizer(rpc.subscribe("changed", (change) => change.threadId === threadId && load()));
      load();
      return { state: "loading" };
    }),
  );
  return { listingOf, draftOf: Atom.family((threadId: string) => storedText(`draft:${threadId}`)) };
}

function storedText(key: string): Atom.Writable<string> {
  const read = (): string => localStorage.getItem(key) ?? "";
  return Atom.writable(
    (get) => {
      const follow = (): void => get.setSelf(read());
      addEventListener("storage", follow);
      get.addFinalizer(() => removeEventListener("storage", follow));
      return read();
    },
    (context, text: string) => {
      if (text === "") localStorage.removeItem(key);
      else localStorage.setItem(key, text);
      context.setSelf(text);
    },
  );
}
