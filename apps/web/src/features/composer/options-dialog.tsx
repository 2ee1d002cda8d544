import type { AgentOffer, AgentOption } from "@trestle/protocol/provider";
import type { Thread, ThreadSettings } from "@trestle/protocol/thread";
import { Index, type JSX, Show } from "solid-js";
import { Dialog } from "../../ui/dialog.tsx";
import { Picker } from "../../ui/picker.tsx";
import { Toggle } from "../../ui/toggle.tsx";

interface Controls {
  offer: AgentOffer | null;
  settings: Pick<Thread, "options">;
  onSettings(change: ThreadSettings): void;
}

/** The settings that are the agent's own, besides its model and effort. */
export default function OptionsDialog({ controls }: { controls: Controls }): JSX.Element {
  const shown = ({ id, current }: AgentOption): string | boolean => controls.settings.options[id] ?? current;
  const set = ({ id }: AgentOption, value: string | boolean): void =>
    controls.onSettings({ options: { [id]: value } });
  return (
    <Dialog title="Agent options">
      <ul class="divide-y overflow-y-auto px-4 pb-2">
        <Index each={controls.offer?.options}>
          {(option) => (
            <li class="flex items-center gap-3 py-2">
              <div class="wrap-anywhere min-w-0 flex-1">
                {option().label}
                <p class="text-muted-foreground text-xs">{option().description}</p>
              </div>
              <Show
                when={typeof option().current === "boolean"}
                fallback={
                  <Picker
                    label={option().label}
                    options={option().choices}
                    value={String(shown(option()))}
                    onChange={(id) => set(option(), id)}
                  />
                }
              >
                <Toggle
                  aria-label={option().label}
                  checked={shown(option()) === true}
                  onChange={(on) => set(option(), on)}
                />
              </Show>
            </li>
          )}
        </Index>
      </ul>
    </Dialog>
  );
}
