import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { installedPath } from "../installation.ts";

/** The folders of the plugins that come with Trestle. The manifest is in a plugin's own folder, or is built into `dist`. */
export async function bundledPlugins(): Promise<string[]> {
  const entries = await readdir(installedPath("plugins"), { withFileTypes: true });
  const folders = entries.flatMap((entry) =>
    entry.isDirectory() ? installedPath(`plugins/${entry.name}`) : [],
  );
  return Promise.all(
    folders.map(async (folder) =>
      (await readdir(folder)).some((name) => name.endsWith("-plugin.json")) ? folder : join(folder, "dist"),
    ),
  );
}
