import { relative } from "node:path";
import type { PluginHost } from "@trestle/plugin-host/host/host";
import type { HostedPlugin } from "@trestle/plugin-host/host/hosted-plugin";
import type { JsonObject } from "@trestle/protocol/json";
import { DATA_CHANGED } from "@trestle/protocol/planeai";
import { Refusal } from "@trestle/protocol/refusal";
import { z } from "zod";
import type { PluginNotices } from "../../features/plugins/notices.ts";
import { procedure, router } from "../trpc/trpc.ts";

// A sidecar's methods do not say whether they write, so all that its UI does is for owners.
const anyOwner = procedure("owner", "environment");
const owner = anyOwner.input(z.object({ id: z.string().max(100) }));

/** What the app needs for PlaneAI-format plugins, beyond what both formats share. */
export const sidecarsRouter = (pluginNotices: PluginNotices, plugins: PluginHost) =>
  router({
    /** What its frames are given as `context.plugin`. */
    describe: owner.query(({ input }) => describe(plugins.require(input.id))),
    perform: owner
      .input(z.object({ operation: z.string().max(200), params: z.unknown().optional() }))
      .mutation(({ input }) => {
        const plugin = plugins.require(input.id);
        plugin.whileRunning();
        return plugin.perform(input.operation, input.params ?? null, "ui");
      }),
    dataChanged: owner.mutation(({ input }) =>
      plugins.require(input.id).channels.publish(DATA_CHANGED, "null"),
    ),
    watchNotices: anyOwner.subscription(async function* ({ signal }) {
      for await (const _ of pluginNotices.changes.follow(signal)) yield pluginNotices.list();
    }),
    dismissNotice: anyOwner
      .input(z.object({ noticeId: z.string().max(100) }))
      .mutation(({ input }) => pluginNotices.dismiss(input.noticeId)),
  });

function describe(plugin: HostedPlugin): JsonObject {
  const { root, entries, sidecar: manifest } = plugin.whileRunning();
  const { id, name, version, enabled, state, error, linkedPath } = plugin.row;
  if (!manifest) throw new Refusal("NOT_FOUND", `${name} has no sidecar.`);
  const { host_api_version, source_kind, capabilities, ui_contributions, providers, tools } = manifest;
  return {
    ...{ id, name, version, host_api_version, source_kind, capabilities, ui_contributions, providers, tools },
    backend_entrypoint: relative(root, entries[0] ?? root),
    background_service: manifest.background_service,
    installed_hash: linkedPath === null ? plugin.record.location : null,
    installed_path: root,
    original_display_path: linkedPath,
    remote_origin: null,
    enabled,
    state,
    last_error: error,
    log_path: plugin.stderrFile,
  };
}
