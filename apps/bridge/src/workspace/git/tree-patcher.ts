import type { Stats } from "node:fs";
import { readFile } from "node:fs/promises";
import { LIMITS } from "@trestle/protocol/limits";
import type { ChangesSince } from "./folder-watch.ts";
import { git, gitLines } from "./git.ts";
import { ignoredAmong } from "./ignore-rules.ts";
import {
  foldersAbove,
  joinRaw,
  listRaw,
  onDisk,
  type RawPath,
  rawPath,
  shownPath,
  statAll,
} from "./raw-paths.ts";
import { isUnchanged, type Scan } from "./scan.ts";
import type { Repository } from "./trees.ts";

/** Past these, a scan is as quick. */
const MOST_FOLDERS = 30;
const MOST_FILES = 500;
const CONVERSIONS = ["filter", "ident", "working-tree-encoding"];

/** By folder and then by name, what `ls-tree` prints before the name. */
type Listings = Map<RawPath, Map<RawPath, string>>;

const parentOf = (path: RawPath): RawPath => path.slice(0, Math.max(0, path.lastIndexOf("/")));
const nameOf = (path: RawPath): RawPath => path.slice(path.lastIndexOf("/") + 1);
const isOrdinaryName = (path: RawPath): boolean => !/[\n\r"]/.test(path) && rawPath(shownPath(path)) === path;

/**
 * Keeps a scan's tree up to date without an index, so that the cost follows what has changed. It takes on only small
 * files that git stores as they are, in folders that stay. For anything else, the folder is scanned again.
 */
export class TreePatcher {
  /** The files that have been written since the scan: those that git ignores, and the others. */
  readonly ignored = new Set<RawPath>();
  readonly written = new Map<RawPath, Stats>();
  private tree: string | null;

  constructor(
    private readonly repository: Repository,
    private readonly form: "exact" | "converted",
    private readonly scan: Scan,
    private readonly changesSince: ChangesSince,
  ) {
    this.tree = scan.tree;
  }

  /** Null from the moment that it cannot tell. */
  async update(): Promise<string | null> {
    this.tree &&= await this.patch(this.tree).catch(() => null);
    return this.tree;
  }

  private async patch(tree: string): Promise<string | null> {
    const { root } = this.repository;
    const heard = await this.changesSince();
    if (!heard || heard.length + this.written.size > MOST_FILES) return null;
    // A program that has written a file may go on through a memory map, which no watcher hears.
    const found = await statAll(root, [...new Set([...heard, ...this.written.keys()])]);
    const rewritten = [...this.written].flatMap(([path, was]) =>
      isUnchanged(was, found.get(path) ?? was) ? [] : path,
    );
    const paths = [...new Set([...heard, ...rewritten])].filter((path) => !this.ignored.has(path));
    if (paths.some((path) => !isOrdinaryName(path) || this.scan.apart.has(path))) return null;

    const listings = await this.list(tree, paths);
    if (!listings) return null;
    const entryOf = (path: RawPath): string | undefined => listings.get(parentOf(path))?.get(nameOf(path));
    const unknown = paths.filter((path) => found.has(path) && !entryOf(path));
    for (const path of await ignoredAmong(root, unknown)) this.ignored.add(path);
    const files = paths.filter((path) => found.has(path) && !this.ignored.has(path));
    const removed = paths.filter((path) => !found.has(path) && entryOf(path));
    const modeOf = (path: RawPath): string => ((found.get(path)?.mode ?? 0) & 0o100 ? "100755" : "100644");
    const isOrdinary = (path: RawPath): boolean =>
      (found.get(path)?.isFile() ?? false) &&
      (found.get(path)?.size ?? 0) <= LIMITS.repositoryFileBytes &&
      (entryOf(path) ?? "100644").startsWith(modeOf(path));
    const changed = [...files, ...removed];
    const foldersStay = (): boolean => changed.every((path) => listings.get(parentOf(path))?.size);
    if (!files.every(isOrdinary) || !foldersStay() || (await this.isConverted(files))) return null;

    const blobs = await this.store(files);
    for (const path of removed) listings.get(parentOf(path))?.delete(nameOf(path));
    for (const [index, path] of files.entries())
      listings.get(parentOf(path))?.set(nameOf(path), `${modeOf(path)} blob ${blobs[index]}`);
    for (const [path, stats] of found) if (files.includes(path)) this.written.set(path, stats);
    return foldersStay() ? this.write(tree, listings, changed) : null;
  }

  /** It also finds out that git has pruned the tree. */
  private async list(tree: string, paths: RawPath[]): Promise<Listings | null> {
    const { root, env } = this.repository;
    const folders = [...new Set(["", ...paths.flatMap(foldersAbove)])];
    if (folders.length > MOST_FOLDERS) return null;
    const listings: Listings = new Map(folders.map((folder) => [folder, new Map()]));
    const wanted = folders.map((folder) => `./${shownPath(folder)}/`);
    for (const record of await listRaw(root, ["ls-tree", "-z", "-t", tree, "--", ...wanted], { env })) {
      const path = record.slice(record.indexOf("\t") + 1);
      listings.get(parentOf(path))?.set(nameOf(path), record.slice(0, record.indexOf("\t")));
    }
    return listings;
  }

  private async isConverted(files: RawPath[]): Promise<boolean> {
    const { root } = this.repository;
    const unasked = files.filter((path) => !this.written.has(path));
    const input = joinRaw(unasked);
    const fields =
      unasked.length > 0
        ? await listRaw(root, ["check-attr", "-z", "--stdin", ...CONVERSIONS], { input })
        : [];
    if (fields.some((value, index) => index % 3 === 2 && value !== "unspecified" && value !== "unset"))
      return true;
    if (this.form === "exact") return false;
    for (const path of files) if ((await readFile(onDisk(root, path))).includes("\r\n")) return true;
    return false;
  }

  private async store(files: RawPath[]): Promise<string[]> {
    const { root, env } = this.repository;
    const input = Buffer.from(files.map((path) => `${path}\n`).join(""), "latin1");
    return files.length > 0
      ? gitLines(root, ["hash-object", "-w", "--no-filters", "--stdin-paths"], { env, input })
      : [];
  }

  private async write(tree: string, listings: Listings, changed: RawPath[]): Promise<string> {
    const { root, env } = this.repository;
    const deepestFirst = [...new Set(changed.flatMap((path) => ["", ...foldersAbove(path)]))].sort(
      (a, b) => b.length - a.length,
    );
    let written = tree;
    for (const folder of deepestFirst) {
      const input = joinRaw([...(listings.get(folder) ?? [])].map(([name, entry]) => `${entry}\t${name}`));
      written = await git(root, ["mktree", "-z"], { env, input });
      if (folder) listings.get(parentOf(folder))?.set(nameOf(folder), `040000 tree ${written}`);
    }
    return written;
  }
}
