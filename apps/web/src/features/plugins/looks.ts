import type { PluginLook, Theme } from "@trestle/protocol/plugin";
import { type Accessor, createEffect, createMemo, createSignal, mapArray, onCleanup } from "solid-js";
import type { Environment } from "../../client/environment.ts";
import { publishThemes } from "../../workbench/appearance.ts";
import { addStyles } from "../../workbench/look.ts";
import { areStillStarting, type UiPlugin } from "./ui-plugins.ts";

interface ThemeClaim {
  plugin: UiPlugin;
  theme: Theme;
}

const [claims, setClaims] = createSignal<ThemeClaim[]>([]);

const firstClaim = (all: ThemeClaim[], id: string): ThemeClaim | undefined =>
  all.find(({ theme }) => theme.id === id);

/** Why some of a plugin's themes are not offered. Its own copy in another environment is no rival. */
export function themeNotes(key: string): string[] {
  return claims().flatMap(({ plugin, theme }) => {
    const holder = firstClaim(claims(), theme.id)?.plugin ?? plugin;
    return plugin.key === key && holder.id !== plugin.id
      ? [`themes/${theme.id}.json is skipped. ${holder.name} has a theme with that id.`]
      : [];
  });
}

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
    const all = looks().flatMap(
      ({ plugin, look }) => look()?.themes.map((theme) => ({ plugin, theme })) ?? [],
    );
    const themes = all.filter((claim) => claim === firstClaim(all, claim.theme.id)).map(({ theme }) => theme);
    setClaims(all);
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
