import type { Interaction, InteractionToast } from "@trestle/plugin-sdk/sidecar-ui";
import type { PlaneaiFrameCalls } from "@trestle/protocol/planeai-frame";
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
      // By itself, so that what it throws reaches the plugin's log and not the app.
      if (typeof run === "function") queueMicrotask(run);
    },
  };
}
