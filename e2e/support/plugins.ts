/** A valid manifest in T3 Code's format. A field set to undefined is left out. */
export const manifest = (id, fields = {}) => ({
  id,
  name: id,
  version: "1.0.0",
  engines: { t3: ">=0.1.6" },
  ...fields,
});

/**
 * The files of a plugin in T3 Code's format. `server` is the body of an async `activate(api)`, in which
 * `method(name, handler)` registers a read method. `web` is a whole module. The other fields go in the manifest.
 */
export function pluginFiles(id, { server, web, files, ...fields } = {}) {
  const halves = { server: server && "./server.cjs", web: web && "./web.js" };
  const method = `const method = (name, handler) => api.rpc.register(name, handler, { access: "read" });`;
  return {
    "t3-plugin.json": JSON.stringify(manifest(id, { ...halves, ...fields })),
    ...(server && { "server.cjs": `exports.activate = async (api) => {\n${method}\n${server}\n};\n` }),
    ...(web && { "web.js": web }),
    ...files,
  };
}

/** Writes a plugin's folder, or writes over it, and returns its path. */
export const writePlugin = (bridge, id, parts) => bridge.writeFolder(`plugins/${id}`, pluginFiles(id, parts));

/** Writes a plugin, adds it with `install` or `link` and turns it on. Throws if it does not start. */
export async function runPlugin(bridge, id, parts, how = "install") {
  const folder = writePlugin(bridge, id, parts);
  await bridge.api.plugins[how].mutate({ path: folder });
  const { state, error } = await bridge.api.plugins.enable.mutate({ id });
  if (state !== "running") throw new Error(`${id} is ${state}: ${error}`);
  return { id, folder, ...pluginHandle(bridge, id) };
}

export function pluginHandle(bridge, id) {
  return {
    call: (method, input) => bridge.api.plugins.invoke.mutate({ id, method, input }),
    row: async () => (await bridge.api.plugins.list.query()).find((plugin) => plugin.id === id),
    log: async () => (await bridge.api.plugins.log.query({ id })).map(({ text }) => text).join("\n"),
    save: (patch) => bridge.api.plugins.saveSettings.mutate({ id, patch }),
  };
}

/** A plugin's row in Settings → Plugins. */
export const pluginRow = (page, name) =>
  page.getByRole("listitem").filter({ has: page.getByRole("heading", { name, exact: true }) });

/** Drops a real file or folder on the page, as a file manager would. */
export async function dropOnPage(page, path) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, x: 700, y: 400, data });
  await session.detach();
}
