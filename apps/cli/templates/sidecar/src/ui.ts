import type { Entrypoint } from "@trestle/plugin-sdk/sidecar-ui";
import type { Survey } from "./sidecar.ts";

export default {
  mount(root, { host, session }) {
    const status = document.createElement("p");
    status.style.cssText = "margin: 0; padding: var(--planeai-space-4)";
    status.textContent = "Looking…";
    root.append(status);

    host.call<Survey>("survey", { sessionId: session?.id }).then(
      ({ branch, entries }) => {
        status.textContent = `Files and folders at the top of ${branch || "this thread"}: ${entries}`;
      },
      (error: Error) => {
        status.textContent = error.message;
      },
    );
    return () => root.replaceChildren();
  },
} satisfies Entrypoint;
