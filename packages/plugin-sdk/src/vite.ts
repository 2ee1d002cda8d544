import { chmod } from "node:fs/promises";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import type { EnvironmentOptions, Plugin } from "vite";

/** Imports that a bundle takes from `globalThis.__t3PluginHost`, and their names there. */
const HOST_MODULES = new Map([
  ["react", "react"],
  ["react-dom", "reactDom"],
  ["react/jsx-runtime", "jsxRuntime"],
]);
const VIRTUAL = "\0t3-plugin-host:";
const T3_SDK = /^@t3tools\/plugin-sdk\/([\w-]+)$/;
const STYLESHEET = /\.(css|less|sass|scss|styl)(\?url)?$/;
const SIDECAR = "sidecar.cjs";

interface Options {
  entry: string;
  /** `dist` by default. */
  outDir?: string;
}

export interface T3PluginWebOptions extends Partial<Options> {
  /** The server half's source, if it needs building too. It is built to `server.cjs`. */
  server?: string;
}

export interface SidecarPluginOptions extends Options {
  /** Each UI module's name and source. `{ ui: "src/ui.ts" }` is built to `ui.js`. */
  ui?: Record<string, string>;
}

/** Builds a web half into `web.js`, one file that uses the app's React, atoms and components. */
export function t3PluginWeb({ entry = "web.tsx", outDir, server }: T3PluginWebOptions = {}): Plugin[] {
  const files = {
    client: forBrowser(entry, "web.js"),
    ...(server && { ssr: forNode(server, "server.cjs") }),
  };
  const advice = 'Move the file to styles/, or import it with "?inline" and pass it to api.injectStyles.';
  return [singleFiles(files, outDir), hostModules(), noOtherFiles("A web half", advice)];
}

/** For a plugin with no web half. Builds its server half, with what that imports, into `server.cjs`. */
export function t3PluginServer({ entry, outDir }: Options): Plugin[] {
  return [singleFiles({ ssr: forNode(entry, "server.cjs") }, outDir)];
}

/** Builds a sidecar into the executable `sidecar.cjs`, and each UI module into one file. */
export function sidecarPlugin({ entry, outDir = "dist", ui = {} }: SidecarPluginOptions): Plugin[] {
  const modules = Object.entries(ui).map(([name, source], index) => [
    `ui${index}`,
    forBrowser(source, `${name}.js`),
  ]);
  const files = { ssr: forNode(entry, SIDECAR, "#!/usr/bin/env node"), ...Object.fromEntries(modules) };
  const executable: Plugin = {
    name: "trestle-executable",
    async writeBundle({ dir = outDir }, bundle) {
      if (SIDECAR in bundle) await chmod(join(dir, SIDECAR), 0o755);
    },
  };
  const advice = 'Import it with "?inline", and put the text in a <style> element.';
  return [singleFiles(files, outDir), executable, noOtherFiles("A UI module", advice)];
}

function forBrowser(entry: string, fileName: string): EnvironmentOptions {
  return {
    consumer: "client",
    define: { "process.env.NODE_ENV": '"production"' },
    build: {
      lib: { entry, formats: ["es"], fileName: () => fileName },
      // React libraries begin with "use client", which means nothing here.
      rolldownOptions: { checks: { moduleLevelDirective: false }, output: { codeSplitting: false } },
    },
  };
}

function forNode(input: string, entryFileNames: string, banner?: string): EnvironmentOptions {
  return {
    resolve: { noExternal: true },
    build: {
      rolldownOptions: { input, output: { format: "cjs", entryFileNames, codeSplitting: false, banner } },
    },
  };
}

/** An installed plugin has no `node_modules`, and a frame loads nothing but its one module. */
function singleFiles(environments: Record<string, EnvironmentOptions>, outDir = "dist"): Plugin {
  return {
    name: "trestle-single-files",
    enforce: "pre",
    // Vitest reads the same config, and needs none of the rest.
    config: (_, { command }) =>
      command === "build"
        ? {
            // The app has no development runtime for JSX.
            oxc: { jsx: { runtime: "automatic", development: false } },
            // Readable, so that a stack in the log means something. The folder may hold the plugin's other files.
            build: { outDir, emptyOutDir: false, minify: false, target: "es2022" },
            environments,
            builder: {
              async buildApp(builder) {
                for (const [name, environment] of Object.entries(builder.environments))
                  if (name in environments) await builder.build(environment);
              },
            },
          }
        : null,
    // Beside this file, so that it works under whichever name the SDK was installed.
    resolveId(source) {
      const name = T3_SDK.exec(source)?.[1];
      return name ? resolve(import.meta.dirname, `${name}.js`) : null;
    },
  };
}

/** Modules with the exports of the React that the plugin has installed, and the values of the app's. */
function hostModules(): Plugin {
  return {
    name: "trestle-host-modules",
    enforce: "pre",
    apply: "build",
    applyToEnvironment: ({ name }) => name === "client",
    resolveId: (source) => (HOST_MODULES.has(source) ? VIRTUAL + source : null),
    load(id) {
      if (!id.startsWith(VIRTUAL)) return null;
      const name = id.slice(VIRTUAL.length);
      const installed = requireFrom(this.environment.config.root, name);
      return [
        `const shared = globalThis.__t3PluginHost.${HOST_MODULES.get(name)};`,
        "export default shared;",
        ...Object.keys(installed).map(
          (key) => `export const ${key} = /* @__PURE__ */ (() => shared.${key})();`,
        ),
      ].join("\n");
    },
  };
}

function requireFrom(root: string, name: string): object {
  try {
    return createRequire(join(root, "package.json"))(name);
  } catch (cause) {
    const fix = `npm install --save-dev ${name.split("/")[0]}`;
    throw new Error(`The build reads the exports of ${name}, and could not load it. Run "${fix}".`, {
      cause,
    });
  }
}

/** `advice` is for a stylesheet. */
function noOtherFiles(subject: string, advice: string): Plugin {
  return {
    name: "trestle-no-other-files",
    enforce: "pre",
    apply: "build",
    load(id) {
      const refusal = `${subject} is one JavaScript file, so it cannot import ${id}.`;
      if (STYLESHEET.test(id)) this.error(`${refusal} ${advice}`);
      if (/\?(shared)?worker(&url)?$/.test(id)) this.error(`${refusal} Import it with "?worker&inline".`);
    },
  };
}
