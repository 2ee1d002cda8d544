import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { installedPath } from "../installation.ts";

/** The folders of the plugins that come with Trestle. One that needs building is in its `dist`. */
export async function bundledPlugins(): Promise<string[]> {
  const folders = (await readdir(installedPath("plugins"), { withFileTypes: true }))
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => installedPath(`plugins/${name}`));
  return folders.map((folder) => (existsSync(join(folder, "dist")) ? join(folder, "dist") : folder));
}
