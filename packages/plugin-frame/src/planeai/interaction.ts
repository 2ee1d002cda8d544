import type { Interaction, InteractionToast } from "@trestle/plugin-sdk/sidecar-ui";
import type { PlaneaiFrameCalls } from "@trestle/protocol/planeai-frame";
import { messageOf } from "@trestle/protocol/refusal";
import type { App } from "./host.ts";

/** `context.host.interaction`. A toast's callbacks stay here, and the app says which one to run. */
export function createInteraction(app: App): Pick<PlaneaiFrameCalls, "toastEnded"> & { api: Interaction } {
  const shown = new Map<string, InteractionToast>();
  return {
    api: {
      async showToast(toast) {
        const { id, kind = "info", message, detail, actions = [], dismiss } = toast;
        const choices = actions.map(({ key, label }) => ({ key, label }));
        await app.showToast({ id, kind, message, detail, choices, dismissible: dismiss !== "disabled" });
        shown.set(id, toast);
        return id;
      },
      async dismissToast(id) {
        await app.dismissToast(id);
        shown.delete(id);
      },
      openProjectForm: () => app.openProjectForm(),
    },
    toastEnded(id, choice) {
      const { actions, dismiss } = shown.get(id) ?? {};
      shown.delete(id);
      const run = choice === null ? dismiss : actions?.[choice]?.run;
      if (typeof run !== "function") return;
      // By itself, since the app does not wait for it.
      Promise.resolve()
        .then(run)
        .catch((error: unknown) => {
          console.error(error);
          return app.notify(messageOf(error).slice(0, 1000), "error");
        });
    },
  };
}
