import { createReadStream, type Dirent } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { posix, relative, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import type { WorkspaceEntry, WorkspaceFile } from "@trestle/protocol/plugin-api/server";
import { locate } from "../common/paths.ts";
import { PluginApiError } from "./api-error.ts";
import { WORKER_LIMITS } from "./limits.ts";

const UNLISTABLE = "WorkspaceEntriesReadDirectoryError";
const UNREADABLE = "PluginApiFailure";

/** A thread's folder, as one caller may see it. */
export interface View {
  root: string;
  /** The files at or below a path that exist for this caller. Without it, all do. */
  only?(path: string): Promise<string[]>;
}

export async function listEntries(view: View, path: string): Promise<{ entries: WorkspaceEntry[] }> {
  const { root } = view;
  const { real, names } = await find(view, path, UNLISTABLE);
  const found = await readdir(real, { withFileTypes: true }).catch(() => {
    throw new PluginApiError(UNLISTABLE, `"${path}" is not a folder that can be listed.`);
  });
  const entries: WorkspaceEntry[] = [];
  for (const entry of found.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const entryPath = posix.join(plainForm(root, path), entry.name);
    const kind =
      entry.name === ".git" || names?.has(entry.name) === false ? null : await kindOf(root, entryPath, entry);
    if (kind) entries.push({ path: entryPath, kind });
  }
  return { entries };
}

export async function readWorkspaceFile(view: View, path: string): Promise<WorkspaceFile> {
  const { root } = view;
  const { real } = await find(view, path, UNREADABLE);
  const stats = await stat(real);
  if (!stats.isFile()) throw new PluginApiError(UNREADABLE, `"${path}" is not a file.`);
  const bytes = await buffer(createReadStream(real, { end: WORKER_LIMITS.fileBytes - 1 }));
  if (bytes.includes(0)) throw new PluginApiError(UNREADABLE, `"${path}" is a binary file, not UTF-8 text.`);
  const truncated = stats.size > bytes.length;
  // As a stream, so that a character that the limit cuts in two is left out.
  const contents = new TextDecoder().decode(bytes, { stream: truncated });
  return { relativePath: plainForm(root, path), contents, byteLength: stats.size, truncated };
}

const plainForm = (root: string, path: string): string => relative(root, resolve(root, path));

/** `names` are the entries in it that the view shows, if it hides any. A hidden path counts as missing. */
async function find(
  { root, only }: View,
  path: string,
  codeIfMissing: string,
): Promise<{ real: string; names?: Set<string | undefined> }> {
  const found = await locate(root, path);
  if ("real" in found) {
    if (!only) return found;
    // By where it really is, so that a symlink does not open a hidden file.
    const place = relative(await realpath(root), found.real);
    const files = await only(place);
    const names = new Set(files.map((file) => posix.relative(place, file).split("/")[0]));
    if (files.length > 0 || place === "") return { real: found.real, names };
  }
  const refusals = {
    outside: ["WorkspacePathOutsideRootError", "is outside the thread's folder. Give a path relative to it"],
    "link-out": ["WorkspaceFilePathEscapeError", "is a symlink that leads out of the thread's folder"],
    missing: [codeIfMissing, "does not exist in the thread's folder"],
  } as const;
  const [code, problem] = refusals["problem" in found ? found.problem : "missing"];
  throw new PluginApiError(code, `"${path}" ${problem}.`);
}

async function kindOf(root: string, path: string, entry: Dirent): Promise<WorkspaceEntry["kind"] | null> {
  const target = entry.isSymbolicLink() ? await locate(root, path) : null;
  if (target && "problem" in target) return null;
  const facts = target ? await stat(target.real) : entry;
  if (facts.isDirectory()) return "directory";
  return facts.isFile() ? "file" : null;
}
