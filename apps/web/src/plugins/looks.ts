import type { PluginLook } from "@trestle/protocol/plugin";
import { type Accessor, createEffect, createMemo, createSignal, mapArray, onCleanup } from "solid-js";
import type { Environment } from "../environments/environment.ts";
import { publishThemes } from "../themes/appearance.ts";
import { addStyles } from "../themes/look.ts";
import { areStillStarting, type UiPlugin } from "./ui-plugins.ts";

/** Applies plugins' `styles/` and offers their themes. Returns a plugin's sheets, for its frame. */
export function applyLooks(
  plugins: Accessor<UiPlugin[]>,
  isLeading: (plugin: UiPlugin) => boolean,
  environments: Accessor<Environment[]>,
): (plugin: UiPlugin) => string[] {
  const looks = createMemo(
    mapArray(plugins, (plugin) => {
      const look = fetchLook(plugin);
      const leading = createMemo(() => isLeading(plugin));
      createEffect(() => {
        if (!leading()) return;
        for (const { css } of look()?.styles ?? [])
          onCleanup(addStyles(plugin.id, css, `folder ${plugin.id}`));
      });
      return { plugin, look };
    }),
  );

  createEffect(() => {
    const all = looks().flatMap(({ look }) => look()?.themes ?? []);
    const themes = all.filter((theme) => theme === all.find(({ id }) => id === theme.id));
    publishThemes(themes, !areStillStarting(environments()) && looks().every(({ look }) => look()));
  });

  return (plugin) => {
    const look = looks()
      .find((entry) => entry.plugin === plugin)
      ?.look();
    return look?.styles.map(({ css }) => css) ?? [];
  };
}

function fetchLook({ environment, id }: UiPlugin): Accessor<PluginLook | undefined> {
  const [look, setLook] = createSignal<PluginLook>();
  createEffect(() => {
    const isReachable = environment.state() === "online" && environment.plugins.find(id)?.state === "running";
    // If this fails, one of those has changed, and it runs again when that changes back.
    if (isReachable && !look()) environment.api.plugins.look.query({ id }).then(setLook, () => {});
  });
  return look;
}
