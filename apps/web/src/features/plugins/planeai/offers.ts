import { MONO_FILES, SANS_FILE } from "@trestle/design/font-files.ts";
import type { JsonObject } from "@trestle/protocol/json";
import { type Contribution, DATA_CHANGED, TASKS_CHANGED } from "@trestle/protocol/planeai";
import type { FontFile, Mounting, SessionContext } from "@trestle/protocol/planeai-frame";
import type { Thread } from "@trestle/protocol/thread";
import { type Accessor, createSignal, onCleanup } from "solid-js";
import type { UiPlugin } from "../ui-plugins.ts";

/** A contribution of a running plugin. The object is the same for as long as that revision runs. */
export interface Offer extends Contribution {
  plugin: UiPlugin;
  /** Counts the times that its plugin's data has changed. */
  dataVersion: Accessor<number>;
  /** The same for tasks, if its plugin syncs any. */
  tasksVersion: Accessor<number>;
  /** For the placement `session.main`. */
  provider?: Mounting["context"]["provider"];
  load(): Promise<Pick<Mounting, "bundle" | "fonts" | "context">>;
}

export const [offers, setOffers] = createSignal<Offer[]>([]);

/** Fetches once for all frames. A failure is not kept, so that a retry fetches again. */
function shared<Value>(fetchValue: () => Promise<Value>): () => Promise<Value> {
  let fetching: Promise<Value> | undefined;
  return () =>
    (fetching ??= fetchValue().catch((error: unknown) => {
      fetching = undefined;
      throw error;
    }));
}

const FACES = [
  { family: "IBM Plex Sans", weight: "100 700", url: SANS_FILE },
  { family: "IBM Plex Mono", weight: "400", url: MONO_FILES[400] },
  { family: "IBM Plex Mono", weight: "500", url: MONO_FILES[500] },
];

const loadFonts = shared<FontFile[]>(() =>
  Promise.all(
    FACES.map(async ({ url, ...face }) => ({ ...face, bytes: await (await fetch(url)).arrayBuffer() })),
  ),
);

function countSignals({ id, environment }: UiPlugin, channel: string): Accessor<number> {
  const [count, setCount] = createSignal(0);
  const onData = (signals: string[]): void => void setCount(count() + Math.min(signals.length, 1));
  onCleanup(environment.api.plugins.follow.subscribe({ id, channel }, { onData }).unsubscribe);
  return count;
}

/** Follows the plugin's data while the calling owner lives. */
export function offersOf(plugin: UiPlugin): Offer[] {
  const { id, environment, ui } = plugin;
  const dataVersion = countSignals(plugin, DATA_CHANGED);
  const syncsTasks = environment.plugins.find(id)?.capabilities.includes("tasks.sync");
  const tasksVersion = syncsTasks ? countSignals(plugin, TASKS_CHANGED) : () => 0;

  const describe = shared<JsonObject>(() => environment.api.sidecars.describe.query({ id }));
  const offer = (contribution: Contribution, provider?: Offer["provider"]): Offer => {
    const path = contribution.entrypoint.split("/").map(encodeURIComponent).join("/");
    const load = shared(async () => {
      const [bundle, fonts, description] = await Promise.all([
        environment.fetch(`/api/plugins/${id}/ui/${path}`).then((response) => response.text()),
        loadFonts(),
        describe(),
      ]);
      return { bundle, fonts, context: { plugin: description, contribution, ...(provider && { provider }) } };
    });
    return { ...contribution, plugin, provider, dataVersion, tasksVersion, load };
  };
  // Copies, since a store's proxies cannot be sent to a frame.
  const { contributions = [], providers = [] } = ui.planeai ?? {};
  return [
    ...contributions.map((declared) => offer({ ...declared })),
    ...providers.map(({ supports, entrypoint, ...names }) =>
      offer(
        { ...names, entrypoint, placement: "session.main", order: null, shortcut: null },
        { ...names, supports: [...supports] },
      ),
    ),
  ];
}

export function sessionOf({
  id,
  projectId,
  branch,
  baseBranch,
  status,
  provider,
  taskKey,
}: Thread): SessionContext {
  return { id, projectId, branch: branch ?? "", baseBranch, status, provider, taskKey };
}
