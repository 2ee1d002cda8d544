import type { Host, Settings } from "@trestle/plugin-sdk/sidecar-ui";
import type { PlaneaiAppCalls } from "@trestle/protocol/planeai-frame";
import type { Remote } from "comlink";
import type { Listeners } from "./listeners.ts";

export type App = Remote<PlaneaiAppCalls>;

/** As text, so that a framework's proxies cross too. */
const asJson = (params: unknown): string => JSON.stringify(params) ?? "null";

/** What every frame has of `context.host`. */
export function createHost(
  app: App,
  sidebar: Host["sidebar"],
  changes: Record<"data" | "tasks", Listeners>,
): Host {
  const perform = async (operation: string, params?: unknown): Promise<unknown> =>
    app.perform(operation, asJson(params));
  const settingsFrom = async <Value extends Settings>(operation: string, params?: unknown): Promise<Value> =>
    ((await perform(operation, params)) as { settings: Value }).settings;
  return {
    call: async <Result>(method: string, params?: unknown) =>
      (await app.call(method, asJson(params))) as Result,
    rpc: { call: perform as Host["rpc"]["call"] },
    settings: {
      get: () => settingsFrom("settings.get"),
      replace: (settings) => settingsFrom("settings.replace", { settings }),
    },
    recipient: { getFocusedAgentSession: () => app.focusedSession() },
    navigation: {
      open: (pluginId, contributionId) => void app.open(pluginId, contributionId),
      close: () => void app.close(),
      openPreferences: () => void app.openPreferences(),
      openExternal: (url) => void app.openExternal(String(url)),
    },
    data: {
      changed: () => app.dataChanged(),
      onChanged: changes.data.add,
      onTaskDataChanged: changes.tasks.add,
      notify: (message, kind = "error") => void app.notify(String(message).slice(0, 1000), kind),
    },
    sidebar,
  };
}
