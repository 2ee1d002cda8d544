import type { ComponentType, ReactElement, ReactNode } from "react";
import type {
  Awaitable,
  ChannelName,
  ChannelValue,
  MethodInput,
  MethodName,
  MethodOutput,
  PluginRpcMap,
  UntypedRpc,
} from "./shared.ts";
import type { WebMembers } from "./web-members.ts";

export type { JsonObject, JsonValue } from "./shared.ts";
export type * from "./web-members.ts";

/** The CSS variables that every theme defines, in every release. */
// biome-ignore format: a colour and its foreground to a line
export const THEME_TOKENS = [
  "--background", "--foreground",
  "--card", "--card-foreground",
  "--popover", "--popover-foreground",
  "--primary", "--primary-foreground",
  "--secondary", "--secondary-foreground",
  "--muted", "--muted-foreground",
  "--accent", "--accent-foreground",
  "--destructive", "--destructive-foreground",
  "--warning", "--warning-foreground",
  "--success", "--success-foreground",
  "--info", "--info-foreground",
  "--border", "--input", "--ring", "--radius", "--terminal-background",
] as const;

export type ThemeToken = (typeof THEME_TOKENS)[number];

/** The values of `data-t3-region`. */
export type Region =
  | "sidebar"
  | "main"
  | "timeline"
  | "composer"
  | "thread-details"
  | "right-panel"
  | "terminal"
  | "home"
  | "pull-requests"
  | "settings"
  | "settings-nav"
  | "command-palette";

export type PageKind = "settings" | "usage";

/** What the component of each part receives. The elements are the app's own live controls. */
export interface WebPluginParts {
  "composer.controls": {
    original: ReactElement;
    /** Always there in Trestle. It can be null in T3 Code. */
    attach: ReactElement | null;
    /** `model`, `effort` and `access` together. */
    controls: ReactElement;
    model: ReactElement;
    effort: ReactElement;
    /** The access mode and the plan switch. */
    access: ReactElement;
    /** Send and stop. */
    actions: ReactElement;
  };
  "app.pageFrame": {
    original: ReactElement;
    /** The page with its list of sections, and no title bar. */
    content: ReactElement;
    /** The page under its title bar, with no list of sections. The sidebar learns of it while it shows. */
    page: ReactElement;
    /** Null for a page that has no sections. */
    nav: ReactElement | null;
    kind: PageKind;
    label: string;
    close(): void;
  };
  "app.sidebar": {
    original: ReactElement;
    header: ReactElement;
    threads: ReactElement;
    footer: ReactElement;
    /** Leaves the page that `page` names. */
    back: ReactElement;
    /** Trestle has no updater, so this draws nothing. */
    update: ReactElement;
    /** Null unless `page` is Settings. */
    nav: ReactElement | null;
    /** Null unless the page frame's `page` piece is showing. */
    page: PageKind | null;
  };
}

export interface RightPanel {
  /** Letters, digits, `_` and `-`. The app remembers an open panel by it. */
  name: string;
  title: string;
  component: ComponentType<{ threadId: string }>;
}

export interface Command {
  /** Keybindings know it as `plugin.<plugin id>.<id>`. */
  id: string;
  title: string;
  keywords?: readonly string[];
  /** A failure is shown as a toast. */
  run(): unknown;
}

// T3 Code's names for the same types.
export type WebPluginNode = ReactNode;
export type WebPluginComponent<Props = object> = ComponentType<Props>;
export type WebPluginRightPanel = RightPanel;
export type WebPluginCommand = Command;

export interface Toast {
  title: string;
  description?: string;
  type?: "info" | "success" | "warning" | "error";
}

type InputOf<Rpc extends PluginRpcMap, Name extends MethodName<Rpc>> =
  undefined extends MethodInput<Rpc, Name>
    ? [input?: MethodInput<Rpc, Name>]
    : [input: MethodInput<Rpc, Name>];

export interface WebPluginApi<Rpc extends PluginRpcMap = UntypedRpc> extends WebMembers {
  readonly version: number;
  readonly id: string;
  /** The environment whose server half this one talks to, and in whose threads its panels show. */
  readonly environmentId: string;
  readonly rpc: {
    invoke<Name extends MethodName<Rpc>>(
      method: Name,
      ...input: InputOf<Rpc, Name>
    ): Promise<MethodOutput<Rpc, Name>>;
    /** Hears what is published from now on, also after a reconnect. Returns the way to stop. */
    subscribe<Name extends ChannelName<Rpc>>(
      channel: Name,
      listener: (value: ChannelValue<Rpc, Name>) => void,
    ): () => void;
  };
  readonly rightPanel: { register(panel: RightPanel): void };
  /** The component takes the place of the form that is drawn from `settingsSchema`. */
  readonly settings: { registerPanel(component: ComponentType): void };
  readonly commands: { register(command: Command): void };
  /** Since version 2. */
  readonly ui: {
    replace<Part extends keyof WebPluginParts>(
      part: Part,
      component: ComponentType<WebPluginParts[Part]>,
    ): void;
  };
  /** Since version 2. */
  readonly composer: WebMembers["composer"] & { setCollapseOnScroll(collapse: boolean): void };
  /** A URL for a file in `assets/`. It works in panels, parts and injected styles. */
  assetUrl(name: string): Promise<string>;
  /** `region` is Trestle's own. T3 Code ignores it, and applies the sheet everywhere. */
  injectStyles(css: string, options?: { region?: Region }): void;
  /** Goes to a path in the app, such as `/settings/plugins`. */
  navigate(path: string): void;
  toast(toast: Toast): void;
  /** Cleanups run newest first, and are not awaited. */
  onDeactivate(cleanup: () => void): void;
}

export interface WebPluginDefinition<Rpc extends PluginRpcMap = UntypedRpc> {
  activate(api: WebPluginApi<Rpc>): Awaitable<void>;
}

export function defineWebPlugin<Rpc extends PluginRpcMap = UntypedRpc>(
  definition: WebPluginDefinition<Rpc>,
): WebPluginDefinition<Rpc> {
  return definition;
}
