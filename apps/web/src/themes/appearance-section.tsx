import Monitor from "lucide-solid/icons/monitor";
import Moon from "lucide-solid/icons/moon";
import Sun from "lucide-solid/icons/sun";
import { For, type JSX } from "solid-js";
import { Dynamic } from "solid-js/web";
import { SectionLayout } from "../settings/section-layout.tsx";
import type { Icon } from "../ui/button.tsx";
import { APPEARANCES, type Appearance, appearance, setAppearance } from "./appearance.ts";

const LOOKS: Record<Appearance, { label: string; icon: Icon }> = {
  system: { label: "System", icon: Monitor },
  light: { label: "Light", icon: Sun },
  dark: { label: "Dark", icon: Moon },
};

export default function AppearanceSection(): JSX.Element {
  return (
    <SectionLayout title="Appearance" description="How Trestle looks in this browser.">
      <fieldset aria-label="Light or dark" class="flex w-fit gap-0.5 rounded-lg border p-0.5">
        <For each={APPEARANCES}>
          {(choice) => (
            <label
              class="button relative has-checked:bg-accent has-checked:text-accent-foreground has-focus-visible:outline-2 has-focus-visible:outline-ring"
              data-variant="ghost-muted"
            >
              <input
                type="radio"
                name="appearance"
                class="absolute inset-0 opacity-0"
                checked={appearance() === choice}
                onChange={() => setAppearance(choice)}
              />
              <Dynamic component={LOOKS[choice].icon} />
              {LOOKS[choice].label}
            </label>
          )}
        </For>
      </fieldset>
    </SectionLayout>
  );
}
