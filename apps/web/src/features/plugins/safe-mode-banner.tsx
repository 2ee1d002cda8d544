import { A } from "@solidjs/router";
import ShieldCheck from "lucide-solid/icons/shield-check";
import type { JSX } from "solid-js";
import { Button } from "../../ui/button.tsx";
import { LAST_LOAD_FROZE } from "../../workbench/safe-mode.ts";

export default function SafeModeBanner(): JSX.Element {
  return (
    <div
      role="status"
      class="flex flex-none flex-wrap items-center gap-2 border-b bg-warning-surface px-3 py-1.5"
    >
      <p class="flex min-w-56 flex-1 gap-2 text-warning-foreground">
        <ShieldCheck class="mt-0.75" />
        <span>
          <span class="font-medium">Safe mode.</span> {LAST_LOAD_FROZE && "The last load never finished. "}
          Plugins' UI, styles and themes are off in this tab.
        </span>
      </p>
      <A href="/settings/plugins" class="button" data-variant="outline" data-size="sm">
        Manage plugins
      </A>
      <Button size="sm" onClick={() => location.assign(location.pathname)}>
        Leave safe mode
      </Button>
    </div>
  );
}
