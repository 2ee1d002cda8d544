import { MONO_FILES, SANS_FILE } from "@trestle/design/font-files.ts";
import type { JsonObject } from "@trestle/protocol/json";
import { type Contribution, DATA_CHANGED } from "@trestle/protocol/planeai";
import type { FontFile, Mounting, SessionContext } from "@trestle/protocol/planeai-frame";
import type { Thread } from "@trestle/protocol/thread";
import { type Accessor, createSignal, onCleanup } from "solid-js";
import type { UiPlugin } from "../ui-plugins.ts";

/** A contribution of a running plugin. The object is the same for as long as that revision runs. */
export interface Offer extends Contribution {
  plugin: UiPlugin;
  /** Counts the times that its plugin's data has changed. */
  dataVersion: Accessor<number>;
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

/** Follows the plugin's data while the calling owner lives. */
export function offersOf(plugin: UiPlugin): Offer[] {
  const { id, environment, ui } = plugin;
  const [dataVersion, setDataVersion] = createSignal(0);
  const onData = (signals: string[]): void =>
    void setDataVersion((count) => count + Math.min(signals.length, 1));
  onCleanup(environment.api.plugins.follow.subscribe({ id, channel: DATA_CHANGED }, { onData }).unsubscribe);

  const describe = shared<JsonObject>(() => environment.api.sidecars.describe.query({ id }));
  return (ui.planeai?.contributions ?? []).map((declared) => {
    const contribution = { ...declared };
    const path = contribution.entrypoint.split("/").map(encodeURIComponent).join("/");
    const load = shared(async () => {
      const [bundle, fonts, description] = await Promise.all([
        environment.fetch(`/api/plugins/${id}/ui/${path}`).then((response) => response.text()),
        loadFonts(),
        describe(),
      ]);
      return { bundle, fonts, context: { plugin: description, contribution } };
    });
    return { ...contribution, plugin, dataVersion, load };
  });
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
