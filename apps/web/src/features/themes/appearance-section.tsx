import type { Theme } from "@trestle/protocol/plugin";
import Monitor from "lucide-solid/icons/monitor";
import Moon from "lucide-solid/icons/moon";
import Sun from "lucide-solid/icons/sun";
import { For, type JSX, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import type { Icon } from "../../ui/button.tsx";
import { Picker } from "../../ui/picker.tsx";
import {
  APPEARANCES,
  type Appearance,
  activeTheme,
  appearance,
  chooseTheme,
  setAppearance,
  setTextScale,
  textScale,
  themes,
} from "../../workbench/appearance.ts";
import { IS_SAFE_MODE } from "../../workbench/safe-mode.ts";
import { SectionLayout } from "../../workbench/section-layout.tsx";
import { ThemePreview } from "./theme-preview.tsx";

const LOOKS: Record<Appearance, { label: string; icon: Icon }> = {
  system: { label: "System", icon: Monitor },
  light: { label: "Light", icon: Sun },
  dark: { label: "Dark", icon: Moon },
};

const SIZES = [
  { id: "0.92", label: "Small" },
  { id: "1", label: "Default" },
  { id: "1.15", label: "Large" },
  { id: "1.3", label: "Larger" },
];

export default function AppearanceSection(): JSX.Element {
  return (
    <SectionLayout title="Appearance" description="How Trestle looks in this browser.">
      <div class="flex flex-wrap items-center gap-x-4 gap-y-2">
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
        <Show when={activeTheme()?.scheme}>
          {(scheme) => <p class="text-muted-foreground">This theme is always {scheme()}.</p>}
        </Show>
      </div>
      <div class="flex items-center gap-2">
        <span class="font-medium">Text size</span>
        <Picker
          label="Text size"
          options={SIZES}
          value={`${textScale()}`}
          onChange={(scale) => setTextScale(Number(scale))}
        />
      </div>
      <Show when={!IS_SAFE_MODE} fallback={<p class="text-muted-foreground">Themes are off in safe mode.</p>}>
        <fieldset class="mt-2">
          <legend class="font-medium">Theme</legend>
          <p class="text-muted-foreground">Plugins add themes. Turn them on under Plugins.</p>
          <div class="mt-3 grid grid-cols-[repeat(auto-fill,minmax(9.5rem,1fr))] gap-3">
            <ThemeChoice theme={null} />
            <For each={themes()}>{(theme) => <ThemeChoice theme={theme} />}</For>
          </div>
        </fieldset>
      </Show>
    </SectionLayout>
  );
}

function ThemeChoice(props: { theme: Theme | null }): JSX.Element {
  const id = props.theme?.id ?? null;
  return (
    <label class="group relative flex min-w-0 flex-col gap-1.5">
      <input
        type="radio"
        name="theme"
        class="absolute inset-0 size-full opacity-0"
        checked={(activeTheme()?.id ?? null) === id}
        onChange={() => chooseTheme(id)}
      />
      <div class="overflow-hidden rounded-lg border outline-ring outline-offset-2 group-has-checked:outline-2">
        <ThemePreview theme={props.theme} />
      </div>
      <span class="truncate px-0.5 group-has-checked:font-medium group-has-focus-visible:underline">
        {props.theme?.name ?? "Trestle"}
      </span>
    </label>
  );
}
