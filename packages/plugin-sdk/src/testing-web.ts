// Import this ahead of a web half, which takes the app's components and atoms as it loads. It needs React.

import type { ComponentType } from "react";
import { kit } from "./kit/kit.ts";
import type { PluginRpcMap } from "./shared.ts";
import type { Command, RightPanel, Toast, WebPluginApi, WebPluginDefinition, WebPluginParts } from "./web.ts";

Reflect.set(globalThis, "__t3PluginHost", kit);

export interface WebOptions<Rpc extends PluginRpcMap> {
  id?: string;
  /** The `rpc` or `guestRpc` of `activateServer`, or a stand-in. */
  rpc?: WebPluginApi<Rpc>["rpc"];
}

/** What a web half has registered and asked for. Render its components with any React testing tool. */
export interface TestWeb {
  panels: Map<string, RightPanel>;
  commands: Map<string, Command>;
  parts: { [Part in keyof WebPluginParts]?: ComponentType<WebPluginParts[Part]> };
  settingsPanel: ComponentType | null;
  collapseOnScroll: boolean;
  styles: string[];
  navigations: string[];
  toasts: Toast[];
  deactivate(): void;
}

function noServer(): never {
  throw new Error('The test has no server half. Pass one as the option "rpc".');
}

export async function activateWeb<Rpc extends PluginRpcMap>(
  definition: WebPluginDefinition<Rpc>,
  { id = "test", rpc = { invoke: noServer, subscribe: noServer } }: WebOptions<Rpc> = {},
): Promise<TestWeb> {
  const cleanups: (() => void)[] = [];
  const web: TestWeb = {
    panels: new Map(),
    commands: new Map(),
    parts: {},
    settingsPanel: null,
    collapseOnScroll: false,
    styles: [],
    navigations: [],
    toasts: [],
    deactivate() {
      for (const cleanup of cleanups.splice(0).reverse()) cleanup();
    },
  };
  await definition.activate({
    version: 2,
    id,
    environmentId: "test",
    rpc,
    rightPanel: { register: (panel) => void web.panels.set(panel.name, panel) },
    settings: { registerPanel: (settingsPanel) => void Object.assign(web, { settingsPanel }) },
    commands: { register: (command) => void web.commands.set(command.id, command) },
    ui: { replace: (part, component) => void Object.assign(web.parts, { [part]: component }) },
    composer: { setCollapseOnScroll: (collapseOnScroll) => void Object.assign(web, { collapseOnScroll }) },
    assetUrl: async (name) => `assets/${name}`,
    injectStyles: (css) => void web.styles.push(css),
    navigate: (path) => void web.navigations.push(path),
    toast: (toast) => void web.toasts.push(toast),
    onDeactivate: (cleanup) => void cleanups.push(cleanup),
  });
  return web;
}
