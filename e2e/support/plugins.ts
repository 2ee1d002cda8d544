import { readdirSync, readFileSync } from "node:fs";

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
    outerPid: (pid) => outerPid(bridge, id, pid),
    save: (patch) => bridge.api.plugins.saveSettings.mutate({ id, patch }),
  };
}

/** A sandbox numbers its own processes. This is the machine's number for a running one of a plugin. */
function outerPid(bridge, id, inner) {
  if (process.platform !== "linux") return inner;
  const isIt = (pid) => {
    try {
      const [, ...numbers] = /^NSpid:\s(.*)/m
        .exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]
        .split("\t");
      const mounts = readFileSync(`/proc/${pid}/mountinfo`, "utf8");
      return numbers.at(-1) === `${inner}` && mounts.includes(`${bridge.home}/plugins/data/${id} `);
    } catch {
      return false;
    }
  };
  const found = readdirSync("/proc").filter((name) => /^\d+$/.test(name) && isIt(name));
  if (found.length !== 1) throw new Error(`${id} has ${found.length} processes with the number ${inner}`);
  return Number(found[0]);
}

/** The rows of all but the plugins that come with Trestle. */
export const addedPlugins = async (bridge) =>
  (await bridge.api.plugins.list.query()).filter(({ bundled }) => !bundled);

/** A plugin's row in Settings → Plugins. */
export const pluginRow = (page, name) =>
  page.getByRole("listitem").filter({ has: page.getByRole("heading", { name, exact: true }) });

const PUPPET = `
  api.rpc.register("inside", async ({ source, input }, call) => {
    const facts = (error) => ({ name: error.name, code: error.code, message: error.message });
    let result;
    try { result = eval(source)(api, input, call); } catch (error) { return { threw: facts(error) }; }
    return Promise.resolve(result).then((value) => ({ value }), (error) => ({ rejected: facts(error) }));
  }, { access: "write" });`;

/**
 * A running plugin that does as it is told. `inside(work, input)` runs `work(api, input, call)` in its worker, so
 * `work` can use `require` and nothing from the test. `outcome` gives `{value}`, `{threw}` or `{rejected}`.
 */
export async function runPuppet(bridge, id = "puppet", parts = {}, how = "install") {
  const plugin = await runPlugin(bridge, id, { ...parts, server: PUPPET + (parts.server ?? "") }, how);
  const outcome = (work, input) => plugin.call("inside", { source: `(${work})`, input });
  const inside = async (work, input) => {
    const { value, threw, rejected } = await outcome(work, input);
    if (threw ?? rejected) throw new Error((threw ?? rejected).message);
    return value;
  };
  const pid = async (work = () => process.pid) => plugin.outerPid(await inside(work));
  return { ...plugin, inside, outcome, pid };
}

/** Resolves, once the bridge is listening, with an array that the channel's values are added to. */
export function followChannel(api, id, channel) {
  return new Promise((resolve, onError) => {
    const values = [];
    const onData = (batch) => {
      values.push(...batch.map((json) => JSON.parse(json)));
      resolve(values);
    };
    api.plugins.follow.subscribe({ id, channel }, { onData, onError });
  });
}

export async function connectAs(bridge, terms) {
  return bridge.connect((await bridge.api.access.createToken.mutate(terms)).token);
}

/** It tells its server half each time that it starts and is asked, so no test needs to reach into a frame. */
export const runProbe = (bridge, id, more = "") =>
  runPlugin(bridge, id, {
    server: `method("note", (text) => api.log.info(text));`,
    web: `export default { activate(api) {
      const note = (text) => api.rpc.invoke("note", text);
      api.threads.addHeaderButton({ id: "ask", label: "Ask ${id}", run: async () => { await note("asked"); ${more} } });
      const attempt = (work) => { try { work(); return "reached"; } catch (error) { return error.name; } };
      return note([location.hostname, origin, attempt(() => parent.document.title), attempt(() => indexedDB.open("trestle"))].join(" "));
    } };`,
  });
