import type { Plugin, PluginFormat, PluginUi } from "@trestle/protocol/plugin";
import { type Accessor, createMemo } from "solid-js";
import type { Environment } from "../../client/environment.ts";

/** One revision of a running plugin's UI. The object is the same for as long as that revision runs. */
export interface UiPlugin {
  /** Tells apart one plugin's copies in several environments. */
  key: string;
  environment: Environment;
  id: string;
  name: string;
  format: PluginFormat;
  ui: PluginUi;
}

export const pluginKey = (environmentId: string, pluginId: string): string => `${environmentId}/${pluginId}`;

/** The plugins whose UI should be on this page, by id and then in the order of their environments. */
export function createUiPlugins(environments: Accessor<Environment[]>): Accessor<UiPlugin[]> {
  return createMemo<UiPlugin[]>((previous) => {
    const current = (environment: Environment, { id, name, format, state, ui }: Plugin): UiPlugin[] => {
      const known = previous.find((plugin) => plugin.environment === environment && plugin.id === id);
      // A backend or a bridge that restarts costs the UI none of its state.
      if (known && (state === "starting" || known.ui.revision === ui?.revision)) return [known];
      return ui ? [{ key: pluginKey(environment.id, id), environment, id, name, format, ui: { ...ui } }] : [];
    };
    return environments()
      .filter(({ plugins }) => plugins.fresh())
      .flatMap((environment) => environment.plugins.rows().flatMap((row) => current(environment, row)))
      .sort((one, other) => Number(one.id > other.id) - Number(one.id < other.id));
  }, []);
}

/** Whether a plugin that is not among them yet may still turn up. */
export function areStillStarting(environments: Environment[]): boolean {
  return environments.some(
    ({ plugins }) => !plugins.fresh() || plugins.rows().some(({ state }) => state === "starting"),
  );
}

/** A plugin that runs in several environments changes the whole window only from the first that is reachable. */
export function leads(plugin: UiPlugin, all: UiPlugin[]): boolean {
  const copies = all.filter(({ id }) => id === plugin.id);
  return plugin === (copies.find(({ environment }) => environment.state() === "online") ?? copies[0]);
}

export function addToLog(
  { environment, id }: UiPlugin,
  level: "info" | "warn" | "error",
  text: string,
): void {
  // The log is the owner's, and is not worth an error when the bridge is away.
  if (environment.isOwner) environment.api.plugins.addToLog.mutate({ id, level, text }).catch(() => {});
}
