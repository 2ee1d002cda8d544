import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./bridge.ts";
import { pluginHandle } from "./plugins.ts";

export const PLATFORM = `${process.platform === "darwin" ? "macos" : process.platform}-${process.arch}`;
export const PROGRAM = "bin/sidecar";

const BODY = readFileSync(join(ROOT, "e2e/fixtures/sidecar/sidecar.cjs"), "utf8");
const PROVIDER = readFileSync(join(ROOT, "e2e/fixtures/sidecar/provider.cjs"), "utf8");

export const api = (version) => `planeai.plugin-host.v${version}`;

/** A valid manifest in PlaneAI's format. A field set to undefined is left out. */
export const sidecarManifest = (id, fields = {}) => ({
  schema: "planeai.plugin.v1",
  id,
  name: id,
  version: "1.0.0",
  host_api_version: api(4),
  source_kind: "local",
  backend_entrypoints: { [PLATFORM]: PROGRAM },
  ...fields,
});

/** The files of a plugin whose sidecar is the scripted one, followed by `script`. Other fields go in the manifest. */
export const sidecarFiles = (id, { script = "", files, ...fields } = {}) => ({
  "planeai-plugin.json": JSON.stringify(sidecarManifest(id, fields)),
  [PROGRAM]: `#!/usr/bin/env node\n${BODY}\n${script}\n`,
  ...files,
});

/** The parts of a plugin with the scripted provider, `<id>:agent`. */
export const withProvider = (script = "", capabilities = [], supports = ["auto_approve", "handoff"]) => ({
  script: `${PROVIDER}\n${script}`,
  capabilities: ["providers", ...capabilities],
  providers: [{ id: "agent", label: "Scripted agent", entrypoint: "ui.js", supports }],
  files: { "ui.js": readFileSync(join(ROOT, "e2e/fixtures/sidecar/ui.js"), "utf8") },
});

export function writeSidecar(bridge, id, parts) {
  const folder = bridge.writeFolder(`plugins/${id}`, sidecarFiles(id, parts));
  chmodSync(join(folder, PROGRAM), 0o755);
  return folder;
}

/** Installs a plugin and tries to turn it on. */
export async function trySidecar(bridge, id, parts) {
  await bridge.api.plugins.install.mutate({ path: writeSidecar(bridge, id, parts) });
  return bridge.api.plugins.enable.mutate({ id });
}

export async function runSidecar(bridge, id, parts) {
  const { state, error } = await trySidecar(bridge, id, parts);
  if (state !== "running") throw new Error(`${id} is ${state}: ${error}`);
  return sidecarHandle(bridge, id);
}

export function sidecarHandle(bridge, id) {
  const handle = pluginHandle(bridge, id);
  return {
    ...handle,
    id,
    pid: async () => handle.outerPid(await handle.call("pid")),
    /** Has the sidecar make a callback. Resolves with its result, or with its error: `{ code, message }`. */
    async host(name, params) {
      const { result, error } = await handle.call("callback", { method: `host.${name}`, params });
      return error ?? result;
    },
    /** The same operation, as the plugin's UI asks for it. */
    ui: (operation, params) => bridge.api.sidecars.perform.mutate({ id, operation, params }),
    /** The params of each such request that the sidecar has had. */
    received: async (method) => (await handle.call("received", { method })).map(({ params }) => params),
  };
}

/** What plugins have to tell the owner. */
export function notices(bridge) {
  return new Promise((resolve, reject) => {
    const onData = (list) => {
      subscription.unsubscribe();
      resolve(list);
    };
    const subscription = bridge.api.sidecars.watchNotices.subscribe(undefined, { onData, onError: reject });
  });
}
