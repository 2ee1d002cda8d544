import type { Stats } from "node:fs";
import { access, constants, readdir } from "node:fs/promises";
import { LIMITS } from "@trestle/protocol/limits";
import { runProgram } from "../../platform/run-program.ts";
import { listIgnored } from "../git/ignore-rules.ts";
import { foldersAbove, onDisk, type RawPath, splitRaw, statAll } from "../git/raw-paths.ts";
import { executable } from "./items.ts";

// What git does not list of a folder: ignored files, permissions and empty folders.

const BUILD_FOLDERS = new Set([
  ...["node_modules", "dist", "build", "target", "coverage", "Pods", "DerivedData", "_build", "obj", "venv"],
  ...[".venv", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox", ".gradle", ".dart_tool"],
  ...[".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".angular", ".zig-cache"],
]);

const MOST_IN_FOLDER = 200;
// Each is one more test that `find` makes of every folder.
const MOST_PRUNED = 500;

/** Only of a folder that git ignores does its name say that a build makes it. */
export const isBuildFolder = (path: RawPath): boolean =>
  BUILD_FOLDERS.has(path.slice(path.lastIndexOf("/") + 1));

export interface IgnoredPaths {
  /** Files and links that are small and few enough to save, and the folders among them. */
  followed: Map<RawPath, Stats>;
  /** The other files, and the folders that were not looked into. */
  unkept: Map<RawPath, Stats>;
}

export async function findIgnored(folder: string, known?: RawPath[]): Promise<IgnoredPaths> {
  const listed = known ?? (await listIgnored(folder));
  const all = new Set(listed.map((path) => path.replace(/\/$/, "")));
  const tops = await statAll(
    folder,
    [...all].filter((path) => path !== "." && !foldersAbove(path).some((above) => all.has(above))),
  );
  const ignored: IgnoredPaths = { followed: new Map(), unkept: new Map() };
  let room: number = LIMITS.checkpointIgnoredBytes;
  // When there is no room for all, a .env at the top matters more than an object file deep down.
  const depthOf = (path: RawPath): number => foldersAbove(path).length;
  for (const top of [...tops].sort(([a], [b]) => depthOf(a) - depthOf(b) || (a < b ? -1 : 1))) {
    const hasRoom = ignored.followed.size < LIMITS.checkpointIgnoredFiles;
    const inside = hasRoom ? await walk(folder, top) : null;
    if (!inside) ignored.unkept.set(...top);
    for (const [path, stats] of inside ?? []) {
      const isSmall = stats.size <= Math.min(room, LIMITS.repositoryFileBytes);
      const isKept = stats.isFile()
        ? isSmall && (await isReadable(folder, path))
        : stats.isSymbolicLink() || (stats.isDirectory() && !isOpaque(path));
      if (isKept && stats.isFile()) room -= stats.size;
      ignored[isKept ? "followed" : "unkept"].set(path, stats);
    }
  }
  return ignored;
}

const isOpaque = (path: RawPath): boolean => isBuildFolder(path) || /(^|\/)\.git$/i.test(path);

export const isReadable = (folder: string, path: RawPath): Promise<boolean> =>
  access(onDisk(folder, path), constants.R_OK).then(
    () => true,
    () => false,
  );

/** A path and all that lies below it. Null if that is too much, or cannot be read. */
async function walk(folder: string, top: [RawPath, Stats]): Promise<Map<RawPath, Stats> | null> {
  const found = new Map([top]);
  for (const [path, stats] of found) {
    if (!stats.isDirectory() || isOpaque(path)) continue;
    const names = await readdir(onDisk(folder, path), "latin1").catch(() => null);
    if (!names || names.includes(".git") || found.size + names.length > MOST_IN_FOLDER) return null;
    const inner = await statAll(
      folder,
      names.sort().map((name) => `${path}/${name}`),
    );
    for (const entry of inner) found.set(...entry);
  }
  return found;
}

/** The empty folders, and the files and folders whose permissions are not the usual ones. */
export async function listUnusual(folder: string, usualMode: number, skipped: Stats[]): Promise<RawPath[]> {
  const [plain = "", runnable = ""] = [usualMode, executable(usualMode)].map((mode) => mode.toString(8));
  const pruned = skipped.filter((stats) => stats.isDirectory()).slice(0, MOST_PRUNED);
  const { stdout } = await runProgram(
    "find",
    [
      ...[
        ".",
        "-type",
        "d",
        "(",
        "-name",
        ".git",
        ...pruned.flatMap(({ ino }) => ["-o", "-inum", `${ino}`]),
        ")",
        "-prune",
      ],
      ...["-o", "-type", "d", "(", "-empty", "-o", "!", "-perm", runnable, ")", "-print0"],
      ...["-o", "-type", "f", "!", "-perm", plain, "!", "-perm", runnable, "-print0"],
    ],
    { cwd: folder, deadlineMs: 60_000 },
  );
  return splitRaw(stdout)
    .map((path) => path.slice("./".length))
    .filter(Boolean);
}
