import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
} from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { MiB } from "@trestle/protocol/limits";
import { isInside } from "@trestle/system/files";

// Agents, git and editors keep their hooks, servers and permissions under hidden names, and new ones keep coming.
const HARMLESS = /^\.(\w*ignore|gitkeep|editorconfig|env\.(example|sample|template))$/;
const VISIBLE_SETTINGS = /^(opencode\.jsonc?|crush\.json|mcp\.json|bunfig\.toml)$/;

/** In the project or the user's home, these can name a script of the project's as a hook or a server, which the agent then runs unasked. */
const NAMING_SCRIPTS = [
  ".claude/settings.json",
  ".claude/settings.local.json",
  ".codex/config.toml",
  ".codex/hooks.json",
  ".gemini/settings.json",
  ".mcp.json",
  "opencode.json",
  "opencode.jsonc",
  ".config/opencode/opencode.json",
  ".config/opencode/opencode.jsonc",
];

/** Files that say what a program runs, with the programs that read them. */
const RUNNERS = new Map([
  ["package.json", /\b(npm|pnpm|yarn|bun)\b/],
  ["Makefile", /\bmake\b/],
  ["justfile", /\bjust\b/],
]);

function isSettings(name: string): boolean {
  // Some file systems take either case.
  const lower = name.toLowerCase();
  return lower.startsWith(".") ? !HARMLESS.test(lower) : VISIBLE_SETTINGS.test(lower);
}

/** A file in the folder whose change makes no agent run anything. */
export function isOrdinaryFileIn(cwd: string, path: string): boolean {
  try {
    const [folder, file] = [realPath(cwd), realPath(resolve(cwd, path))];
    if (!isInside(folder, file)) return false;
    const route = relative(folder, file);
    const written = isInside(cwd, resolve(cwd, path)) ? relative(cwd, resolve(cwd, path)) : route;
    if (`${route}/${written}`.split("/").some(isSettings)) return false;
    if (linkedSettings(folder).some((target) => isInside(target, file))) return false;
    const settings = [folder, homedir()]
      .flatMap((root) => NAMING_SCRIPTS.map((name) => textOf(join(root, name))))
      .join("\n");
    // By its name alone, since a hook may change folder first.
    return !settings.includes(basename(file)) && !RUNNERS.get(basename(file))?.test(settings);
  } catch {
    // A write through a dangling symlink could land anywhere.
    return false;
  }
}

/** Where the folder's settings really are, for those that are symlinks or hold some. */
function linkedSettings(folder: string): string[] {
  const entries = (path: string): string[] =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory()
      ? readdirSync(path).map((name) => join(path, name))
      : [];
  return entries(folder)
    .filter((path) => isSettings(basename(path)))
    .flatMap((path) => [path, ...entries(path)])
    .filter((path) => lstatSync(path).isSymbolicLink())
    .map((link) => (existsSync(link) ? realpathSync(link) : resolve(dirname(link), readlinkSync(link))));
}

function textOf(path: string): string {
  const stats = existsSync(path) ? statSync(path) : null;
  return stats?.isFile() && stats.size <= MiB ? readFileSync(path, "utf8") : "";
}

/** Also for a file that does not exist yet. */
function realPath(path: string): string {
  const exists = lstatSync(path, { throwIfNoEntry: false });
  return exists ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}
