import { copyFile, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { errorCode } from "@trestle/system/files";
import { version as SDK_VERSION } from "../../../../packages/plugin-sdk/package.json";
import { TEMPLATES, type TemplateName } from "./templates.ts";

/** The narrower of the two formats' rules. */
const ID = /^[a-z][a-z0-9-]{0,31}$/;
const SDK_ARCHIVE = `trestle-plugin-sdk-${SDK_VERSION}.tgz`;

/** Every chunk of the CLI is built into `apps/cli/dist`. */
const installed = (path: string): string => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

export const SDK_GUIDE = installed("docs/plugin-sdk.md");

export interface NewPlugin {
  id: string;
  name: string;
  template: TemplateName;
  path: string;
}

/** Writes a template into a new or empty folder, with a copy of this Trestle's SDK for `npm install` to take. */
export async function scaffold(
  folder: string,
  template: TemplateName,
  wantedId?: string,
): Promise<NewPlugin> {
  const path = resolve(folder);
  const id = wantedId ?? idFrom(basename(path));
  if (!ID.test(id)) {
    throw new Error(
      `"${id || basename(path)}" cannot be a plugin's id. Pass --id with up to 32 lowercase letters, digits and hyphens, starting with a letter.`,
    );
  }
  await requireEmpty(path);
  const name = id
    .replace(/-+/g, " ")
    .trim()
    .replace(/^./, (first) => first.toUpperCase());
  const plugin = { id, name, template, path };
  const layers = ["all", ...(TEMPLATES[template].build ? ["typescript"] : []), template];
  const files = [
    ...(await Promise.all(layers.map((layer) => readLayer(layer, plugin)))).flat(),
    { file: "package.json", text: packageJson(plugin) },
  ];
  for (const { file, text } of files) {
    await mkdir(dirname(join(path, file)), { recursive: true });
    await writeFile(join(path, file), text);
  }
  await mkdir(join(path, "vendor"));
  await copyFile(installed(`packages/plugin-sdk/dist/${SDK_ARCHIVE}`), join(path, "vendor", SDK_ARCHIVE));
  return plugin;
}

function idFrom(folderName: string): string {
  const unaccented = folderName.normalize("NFKD").replace(/\p{M}/gu, "");
  return (unaccented.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");
}

async function requireEmpty(path: string): Promise<void> {
  const names = await readdir(path).catch((error: unknown) => {
    if (errorCode(error) === "ENOENT") return [];
    throw errorCode(error) === "ENOTDIR" ? new Error(`${path} is not a folder. Choose another name.`) : error;
  });
  if (names.some((name) => name !== ".git")) throw new Error(`${path} is not empty. Choose a new folder.`);
}

/** In a template, the plugin is "my-plugin" or "My plugin". A leading `_` is a dot, since npm packs no `.gitignore`. */
async function readLayer(layer: string, { id, name }: NewPlugin): Promise<{ file: string; text: string }[]> {
  const root = installed(`apps/cli/templates/${layer}`);
  const fill = (text: string): string =>
    text.replace(/my-plugin|My plugin/g, (word) => (word === "my-plugin" ? id : name));
  const entries = await readdir(root, { recursive: true, withFileTypes: true });
  const paths = entries.flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []));
  return Promise.all(
    paths.map(async (path) => ({
      file: fill(relative(root, path)).replace(/^_/, "."),
      text: fill(await readFile(path, "utf8")),
    })),
  );
}

function packageJson({ id, template }: NewPlugin): string {
  const { build, files } = TEMPLATES[template];
  const noCode = "echo This plugin has no code, and runs as it is.";
  const scripts = build
    ? { build: "vite build", dev: "vite build --watch", typecheck: "tsc", test: "vitest run" }
    : { build: noCode, typecheck: noCode };
  const packages = Object.entries({ "@trestle/plugin-sdk": `file:vendor/${SDK_ARCHIVE}`, ...build });
  const devDependencies = Object.fromEntries(packages.sort(([a], [b]) => a.localeCompare(b)));
  const manifest = {
    name: id,
    version: "0.1.0",
    private: true,
    type: "module",
    files,
    scripts,
    devDependencies,
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}
