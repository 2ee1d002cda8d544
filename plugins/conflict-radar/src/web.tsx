import { defineWebPlugin } from "@trestle/plugin-sdk/web";
import { RadarPanel } from "./panel.tsx";
import type { RadarRpc } from "./rpc.ts";

export default defineWebPlugin<RadarRpc>({
  activate(api) {
    api.rightPanel.register({
      name: "conflicts",
      title: "Conflicts",
      component: ({ threadId }) => <RadarPanel key={threadId} api={api} threadId={threadId} />,
    });
  },
});
