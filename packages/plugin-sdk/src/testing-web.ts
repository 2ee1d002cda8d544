// Import this ahead of a web half, which takes the app's components and atoms as it loads. It needs React.

import type { ComponentType } from "react";
import { kit } from "./kit/kit.ts";
import { Members } from "./kit/members.ts";
import type { PluginRpcMap } from "./shared.ts";
import type {
  Command,
  MentionItem,
  RightPanel,
  Toast,
  WebPluginApi,
  WebPluginDefinition,
  WebPluginParts,
} from "./web.ts";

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
  /** The labels of its buttons in each place, by id. */
  buttons(place: ButtonPlace): Record<string, string>;
  /** Resolves with the text that a composer's button returns. */
  press(
    place: ButtonPlace,
    id: string,
    context: Record<string, string | number | null>,
  ): Promise<string | null>;
  /** By thread. */
  badges(): Record<string, string>;
  mentions(): Required<Pick<MentionItem, "label" | "description" | "insert">>[];
  /** A page or a section by its name, a code block's renderer by its language, or a tool's. */
  component(
    kind: "page" | "section" | "code" | "tool",
    name: string,
  ): ComponentType<Record<string, unknown>> | undefined;
  deactivate(): void;
}

type ButtonPlace = "message" | "header" | "menu" | "composer";

function noServer(): never {
  throw new Error('The test has no server half. Pass one as the option "rpc".');
}

export async function activateWeb<Rpc extends PluginRpcMap>(
  definition: WebPluginDefinition<Rpc>,
  { id = "test", rpc = { invoke: noServer, subscribe: noServer } }: WebOptions<Rpc> = {},
): Promise<TestWeb> {
  const cleanups: (() => void)[] = [];
  const members = new Members((work) => void work());
  const added = members.createApi();
  const web: TestWeb = {
    buttons: (place) =>
      Object.fromEntries(
        members
          .describe()
          .buttons.flatMap((each) =>
            each.place === place ? [[each.id.slice(place.length + 1), each.label]] : [],
          ),
      ),
    press: (place, id, context) => members.press(`${place}:${id}`, context),
    badges: () =>
      Object.fromEntries(members.describe().badges.map(({ threadId, label }) => [threadId, label])),
    mentions: () =>
      members.describe().mentions.map(({ label, description, insert }) => ({ label, description, insert })),
    component: (kind, name) => members.component(`${kind}:${name}`),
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
    ...added,
    version: 2,
    id,
    environmentId: "test",
    rpc,
    rightPanel: { register: (panel) => void web.panels.set(panel.name, panel) },
    settings: { registerPanel: (settingsPanel) => void Object.assign(web, { settingsPanel }) },
    commands: { register: (command) => void web.commands.set(command.id, command) },
    ui: { replace: (part, component) => void Object.assign(web.parts, { [part]: component }) },
    composer: {
      ...added.composer,
      setCollapseOnScroll: (collapseOnScroll) => void Object.assign(web, { collapseOnScroll }),
    },
    assetUrl: async (name) => `assets/${name}`,
    injectStyles: (css) => void web.styles.push(css),
    navigate: (path) => void web.navigations.push(path),
    toast: (toast) => void web.toasts.push(toast),
    onDeactivate: (cleanup) => void cleanups.push(cleanup),
  });
  return web;
}
