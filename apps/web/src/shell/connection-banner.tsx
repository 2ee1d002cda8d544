import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../environments/context.ts";
import { Spinner } from "../ui/states.tsx";

export function ConnectionBanner(): JSX.Element {
  const environment = useEnvironment();
  return (
    <Show when={environment.state() === "offline"}>
      <div
        role="status"
        class="flex flex-none items-center justify-center gap-2 border-b bg-warning-surface px-3 py-1.5 text-warning-foreground"
      >
        <Spinner />
        <p>
          <span class="font-medium">Offline. Reconnecting…</span> If Trestle has stopped, start it again.
        </p>
      </div>
    </Show>
  );
}
