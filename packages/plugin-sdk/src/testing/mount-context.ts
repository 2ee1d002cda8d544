import type {
  Context,
  Host,
  InteractionToast,
  SelectedSession,
  Settings,
  SharedOperations,
  SidebarRow,
} from "../sidecar-ui.ts";
import { type Answers, answer, overTheWire } from "./operations.ts";

export interface MountOptions {
  /** Stand-ins for the sidecar's methods. */
  methods?: Record<string, (params: never) => unknown>;
  operations?: Answers<SharedOperations>;
  settings?: Settings;
  plugin?: Partial<Context["plugin"]>;
  contribution?: Partial<Context["contribution"]>;
  /** The selected thread. Without this there is none. */
  session?: Partial<SelectedSession>;
}

export interface TestMount {
  /** The second argument for `mount`. */
  context: Context;
  settings: Settings;
  notices: { message: string; kind: string }[];
  /** Those of `host.interaction` that are showing, by id. Its project form is always cancelled. */
  toasts: Map<string, InteractionToast>;
  /** Each call to `host.navigation`, as its name and then its arguments. */
  navigations: string[][];
  sidebar: { rows: Set<SidebarRow>; selected: string | null; keys: string[] };
  /** Those of `data.onChanged` and of `data.onTaskDataChanged`. A disposer should leave none. */
  changeListeners: Set<() => void>;
  taskListeners: Set<() => void>;
}

export const SESSION: SelectedSession = {
  id: "00000000-0000-4000-8000-000000000001",
  projectId: "test",
  branch: "test",
  baseBranch: "main",
  status: "active",
  provider: "test",
  taskKey: null,
};

/** A context for the UI of a plugin in PlaneAI's format, with a host in memory that records what it is asked. */
export function createMountContext(options: MountOptions = {}): TestMount {
  const { methods = {}, operations = {} } = options;
  const session = options.session && { ...SESSION, ...options.session };
  const navigate =
    (name: string) =>
    (...target: string[]): void =>
      void mount.navigations.push([name, ...target]);
  const listenIn =
    (listeners: "changeListeners" | "taskListeners") =>
    (listener: () => void): (() => void) => {
      mount[listeners].add(listener);
      return () => void mount[listeners].delete(listener);
    };
  const data = {
    async changed(): Promise<void> {
      for (const listener of mount.changeListeners) listener();
    },
    onChanged: listenIn("changeListeners"),
    onTaskDataChanged: listenIn("taskListeners"),
    notify: (message: string, kind = "error"): void => void mount.notices.push({ message, kind }),
  };
  const host: Host = {
    call: ((method, params = null) => answer(methods, "methods", method, params)) as Host["call"],
    rpc: {
      call: ((name: string, params: unknown) =>
        answer(operations, "operations", name, params)) as Host["rpc"]["call"],
    },
    settings: {
      get: async <Value>() => overTheWire(mount.settings) as Value,
      async replace(settings) {
        mount.settings = overTheWire(settings);
        return overTheWire(settings);
      },
    },
    recipient: { getFocusedAgentSession: async () => session ?? null },
    navigation: {
      open: navigate("open"),
      close: navigate("close"),
      openPreferences: navigate("openPreferences"),
      openExternal: navigate("openExternal"),
    },
    data,
    interaction: {
      async showToast(toast) {
        mount.toasts.set(toast.id, toast);
        return toast.id;
      },
      dismissToast: async (id) => void mount.toasts.delete(id),
      openProjectForm: async () => null,
    },
    sidebar: {
      register(rows) {
        for (const row of rows) mount.sidebar.rows.add(row);
        return () => {
          for (const row of rows) mount.sidebar.rows.delete(row);
        };
      },
      select(rowId) {
        mount.sidebar.selected = rowId;
      },
      handleKeydown: ({ key }) => void mount.sidebar.keys.push(key),
    },
  };
  const place = { placement: "main-pane", entrypoint: "ui.js", order: null, shortcut: null };
  const mount: TestMount = {
    context: {
      plugin: { id: "test", name: "Test", version: "0.0.0", ...options.plugin },
      contribution: { id: "test", label: "Test", ...place, ...options.contribution },
      session,
      host,
    },
    settings: options.settings ?? {},
    notices: [],
    toasts: new Map(),
    navigations: [],
    sidebar: { rows: new Set(), selected: null, keys: [] },
    changeListeners: new Set(),
    taskListeners: new Set(),
  };
  return mount;
}
