import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { KiB, MiB } from "@trestle/protocol/limits";
import type { PluginLook } from "@trestle/protocol/plugin";
import { messageOf } from "@trestle/protocol/refusal";
import { readTextFile } from "@trestle/system/files";

interface FolderRules {
  name: string;
  extension: string;
  files: number;
  fileBytes: number;
  totalBytes: number;
}

const STYLES: FolderRules = {
  name: "styles",
  extension: ".css",
  files: 100,
  fileBytes: 2 * MiB,
  totalBytes: 2 * MiB,
};
const THEMES: FolderRules = {
  name: "themes",
  extension: ".json",
  files: 32,
  fileBytes: 32 * KiB,
  totalBytes: 192 * KiB,
};

const MOST_NOTES = 8;

/** A plugin's styles and themes. A file or a colour that cannot be used is left out, with a note that says why. */
export async function readLook(root: string): Promise<{ look: PluginLook; skipped: string[] }> {
  const skipped: string[] = [];

  async function readAll<Entry>(
    rules: FolderRules,
    parse: (name: string, text: string) => Entry | Promise<Entry>,
  ): Promise<Entry[]> {
    const names = await readdir(join(root, rules.name)).catch(() => []);
    const entries: Entry[] = [];
    let total = 0;
    for (const name of names
      .filter((name) => name.endsWith(rules.extension) && !name.startsWith("."))
      .sort()) {
      try {
        const path = join(root, rules.name, name);
        const stats = await lstat(path);
        if (!stats.isFile()) throw new Error("It is a symlink or a folder.");
        if (stats.size > rules.fileBytes) throw new Error(`It is over ${rules.fileBytes / KiB} KiB.`);
        if (entries.length === rules.files || total + stats.size > rules.totalBytes)
          throw new Error(`The folder is limited to ${rules.files} files and ${rules.totalBytes / KiB} KiB.`);
        entries.push(await parse(name, readTextFile(path, "It") ?? ""));
        total += stats.size;
      } catch (error) {
        skipped.push(`${rules.name}/${name} is skipped. ${messageOf(error)}`);
      }
    }
    return entries;
  }

  const styles = await readAll(STYLES, (name, css) => ({ name, css }));
  const themes = await readAll(THEMES, async (name, text) => {
    const { parseTheme } = await import("./theme.ts");
    const { theme, dropped } = parseTheme(name.slice(0, -THEMES.extension.length), text);
    if (dropped.length > 0) skipped.push(`${THEMES.name}/${name}: ${dropped.slice(0, MOST_NOTES).join(" ")}`);
    return theme;
  });
  return { look: { styles, themes }, skipped: skipped.slice(0, MOST_NOTES) };
}
