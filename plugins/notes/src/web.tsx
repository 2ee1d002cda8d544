import { defineWebPlugin } from "@trestle/plugin-sdk/web";
import { NotesPanel } from "./panel.tsx";
import type { NotesRpc } from "./rpc.ts";
import { createStore } from "./store.ts";

export default defineWebPlugin<NotesRpc>({
  activate(api) {
    const store = createStore(api);
    api.rightPanel.register({
      name: "notes",
      title: "Notes",
      component: ({ threadId }) => <NotesPanel api={api} store={store} threadId={threadId} />,
    });
  },
});
