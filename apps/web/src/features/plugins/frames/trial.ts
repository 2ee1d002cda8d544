import { toast } from "../../../ui/toasts.tsx";
import type { UiPlugin } from "../ui-plugins.ts";

/** Tells the bridge how the first start of an updated UI went. A failure brings the previous version back. */
export function reportStart({ environment, id, ui }: UiPlugin, failure: string | null): void {
  // What fails while the bridge is away may be no fault of the plugin's.
  if (!ui.onTrial || !environment.isOwner || environment.state() !== "online") return;
  environment.api.plugins.reportUiStart.mutate({ id, revision: ui.revision, failure }).then(
    (outcome) =>
      outcome && toast({ tone: "warning", title: "An update was rolled back", description: outcome }),
    () => {},
  );
}
