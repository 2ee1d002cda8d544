// JavaScript, because Node loads it for a Vite config with no compiler in between.
import { createRequire } from "node:module";
import { join } from "node:path";

/** Imports that a bundle takes from `globalThis.__t3PluginHost`, and their names there. */
const HOST_MODULES = new Map([
  ["react", "react"],
  ["react-dom", "reactDom"],
  ["react/jsx-runtime", "jsxRuntime"],
]);
const VIRTUAL = "\0t3-plugin-host:";
const T3_SDK = /^@t3tools\/plugin-sdk(?=\/)/;
const STYLESHEET = /\.(css|less|sass|scss|styl)$/;

/**
 * @typedef {object} T3PluginWebOptions
 * @property {string} entry The web half's source. It is built to `web.js`.
 * @property {string} [outDir] `dist` by default.
 * @property {string} [server] The server half's source, if it needs building too. It is built to `server.cjs`.
 */

/**
 * Builds a web half into one file that uses the app's React, atoms and components.
 * @param {T3PluginWebOptions} options
 * @returns {import("vite").Plugin}
 */
export function t3PluginWeb(options) {
  let root = process.cwd();
  return {
    name: "t3-plugin-web",
    enforce: "pre",
    config: () => configure(options),
    configResolved(config) {
      root = config.root;
    },
    resolveId(source, importer) {
      if (T3_SDK.test(source)) return this.resolve(source.replace(T3_SDK, "@trestle/plugin-sdk"), importer);
      if (this.environment.name === "client" && HOST_MODULES.has(source)) return VIRTUAL + source;
      return null;
    },
    load(id) {
      if (id.startsWith(VIRTUAL)) return hostModule(id.slice(VIRTUAL.length), root);
      if (!STYLESHEET.test(id)) return null;
      return this.error(
        `A web half is one JavaScript file, so it cannot import ${id}. Move the file to styles/, or import it with "?inline" and pass it to api.injectStyles.`,
      );
    },
  };
}

/**
 * @param {T3PluginWebOptions} options
 * @returns {import("vite").UserConfig}
 */
function configure({ entry, outDir = "dist", server }) {
  const client = {
    define: { "process.env.NODE_ENV": '"production"' },
    build: {
      lib: { entry, formats: /** @type {["es"]} */ (["es"]), fileName: () => "web.js" },
      rolldownOptions: { output: { codeSplitting: false } },
    },
  };
  const ssr = {
    resolve: { noExternal: /** @type {const} */ (true) },
    build: {
      rolldownOptions: {
        input: server,
        output: { format: /** @type {const} */ ("cjs"), entryFileNames: "server.cjs", codeSplitting: false },
      },
      copyPublicDir: false,
    },
  };
  return {
    // The app has no development runtime for JSX.
    oxc: { jsx: { runtime: "automatic", development: false } },
    // Readable, so that a stack in the plugin's log means something. The folder may hold the plugin's other files.
    build: { outDir, emptyOutDir: false, minify: false, target: "es2022" },
    builder: {},
    environments: server ? { client, ssr } : { client },
  };
}

/**
 * A module with the exports of the React that the plugin has installed, and the values of the app's.
 * @param {string} name
 * @param {string} root
 * @returns {string}
 */
function hostModule(name, root) {
  const names = Object.keys(createRequire(join(root, "package.json"))(name));
  return [
    `const shared = globalThis.__t3PluginHost.${HOST_MODULES.get(name)};`,
    "export default shared;",
    ...names.map((key) => `export const ${key} = /* @__PURE__ */ (() => shared.${key})();`),
  ].join("\n");
}
