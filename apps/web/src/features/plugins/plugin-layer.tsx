import type { Plugin } from "@trestle/protocol/plugin";
import { createEffect, createMemo, type JSX, on, Show } from "solid-js";
import type { Environment } from "../../client/environment.ts";
import { lazyPart } from "../../ui/lazy-part.tsx";
import { markLoading } from "../../workbench/safe-mode.ts";
import { applyLooks } from "./looks.ts";
import { createUiPlugins, leads, type UiPlugin } from "./ui-plugins.ts";

const PlaneaiLayer = lazyPart(() => import("./planeai/planeai-layer.tsx"));
const WebHalves = lazyPart(() => import("./web-halves/web-halves.tsx"));

/** Such a plugin may have left the owner a notice, even if it is off now. Ours are in every home, so they must be on. */
const usesHostOperations = ({ format, capabilities, bundled, enabled, state }: Plugin): boolean =>
  (format === "planeai" || capabilities.length > 0) && (enabled || !bundled) && state !== "waiting";

/** Brings running plugins into the page. The main environment comes first. Nothing loads until a plugin needs it. */
export function PluginLayer(props: { environments: Environment[] }): JSX.Element {
  const allowed = createMemo(() => props.environments.filter(({ loadsPluginUi }) => loadsPluginUi()));
  const plugins = createUiPlugins(allowed);
  const isLeading = (plugin: UiPlugin): boolean => leads(plugin, plugins());
  const webHalves = createMemo(() => plugins().filter(({ format, ui }) => format === "t3" && ui.web));
  const withSidecars = createMemo(() =>
    props.environments.filter(({ isOwner, plugins }) => isOwner && plugins.rows().some(usesHostOperations)),
  );
  const sidecars = createMemo(() =>
    plugins().filter(({ ui, environment }) => ui.planeai && environment.isOwner),
  );
  const sheetsOf = applyLooks(() => plugins().filter(({ ui }) => ui.look), isLeading, allowed);

  const count = createMemo(() => plugins().length);
  createEffect(on(count, (some) => some > 0 && markLoading()));

  return (
    <>
      <Show when={webHalves().length > 0}>
        <WebHalves plugins={webHalves()} isLeading={isLeading} sheetsOf={sheetsOf} />
      </Show>
      <Show when={withSidecars().length > 0}>
        <PlaneaiLayer environments={withSidecars()} plugins={sidecars()} isLeading={isLeading} />
      </Show>
    </>
  );
}
