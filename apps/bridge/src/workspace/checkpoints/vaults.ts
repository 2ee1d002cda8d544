import { createHash } from "node:crypto";
import { existsSync, type Stats } from "node:fs";
import { cp, readFile, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import { syncFolder } from "@trestle/system/synced-files";
import writeFileAtomic from "write-file-atomic";
import { exactBytesEnvironment } from "../git/exact-bytes.ts";
import type { Certainty, FileIndex } from "../git/file-index.ts";
import { git, gitBytes } from "../git/git.ts";
import { joinRaw, type RawPath } from "../git/raw-paths.ts";
import { type Checkout, listIndex, type Repository } from "../git/trees.ts";
import { type Extras, type Item, identityOf, permissionsOf, type Snapshot } from "./items.ts";
import { readSurroundings } from "./surroundings.ts";
import { isReadable } from "./unlisted.ts";

export type FullSnapshot = Snapshot & { extras: Extras };

/**
 * Each thread has a vault in the home folder: a git folder for the part of its snapshots that must stay out of the
 * user's repository, where it would weigh or a push could carry it.
 */
export class Vaults {
  constructor(private readonly folder: string) {}

  async capture(
    threadId: string,
    checkout: Checkout,
    exact: FileIndex,
    certainty?: Certainty,
  ): Promise<FullSnapshot> {
    const { folder } = checkout;
    const reading = await exact.read(certainty);
    const { tree, apart, usualMode } = reading;
    const { followed, unkept, unusual, state } = await readSurroundings(checkout, reading);
    const items = new Map<RawPath, Partial<Item>>();
    for (const [path, stats] of unusual)
      items.set(path, { mode: permissionsOf(stats), ...(stats.isDirectory() && { type: "folder" }) });

    const saved: RawPath[] = [];
    for (const [path, stats] of unkept)
      items.set(path, { type: "unkept", ignored: true, identity: identityOf(stats) });
    for (const [path, stats] of followed) {
      items.set(path, { ...describe(stats), ignored: true });
      if (!stats.isDirectory()) saved.push(path);
    }
    for (const [path, { stats, entry, checkedOut }] of apart) {
      const item = { ...describe(stats), identity: identityOf(stats), bytes: stats.size };
      const isSaved =
        !checkedOut && stats.size <= LIMITS.checkpointFileBytes && (await isReadable(folder, path));
      if (isSaved) saved.push(path);
      if (checkedOut) items.set(path, { ...item, blob: entry.blob, filtered: true });
      else items.set(path, isSaved ? item : { ...item, type: "unkept" });
    }
    const blobs = await this.save(threadId, folder, saved);
    for (const path of saved) {
      const blob = blobs.get(path);
      items.set(path, { ...items.get(path), ...(blob ? { blob } : { type: "unkept" }) });
    }
    return {
      tree,
      extras: { usualMode, git: state, items: [...items].sort(([a], [b]) => (a < b ? -1 : 1)) },
    };
  }

  /** Resolves with the name under which `load` finds them. */
  async store(threadId: string, extras: Extras): Promise<string> {
    const text = JSON.stringify(extras);
    const name = `${createHash("sha256").update(text).digest("hex")}.json`;
    const path = join(this.pathOf(threadId), name);
    if (existsSync(path)) return name;
    await writeFileAtomic(path, text, { mode: 0o600 });
    syncFolder(this.pathOf(threadId));
    return name;
  }

  async load(threadId: string, tree: string, name: string | null): Promise<Snapshot> {
    const text = name && (await readFile(join(this.pathOf(threadId), name), "utf8"));
    return { tree, extras: text ? (JSON.parse(text) as Extras) : null };
  }

  /** Where git writes objects that are to last as long as the thread's checkpoints. Every `Checkout` of it reads them. */
  repositoryOf(threadId: string, { root, env }: Checkout): Repository {
    return { root, env: { ...env, GIT_OBJECT_DIRECTORY: join(this.pathOf(threadId), "objects") } };
  }

  /** Copies in what only the scratch folder has of a tree, which would be gone at the next start. */
  async keepTree(threadId: string, { root, env }: Checkout, tree: string): Promise<void> {
    const pack = await gitBytes(root, ["pack-objects", "--quiet", "--revs", "--local", "--stdout"], {
      env,
      input: `${tree}\n`,
    });
    const vault = { GIT_OBJECT_DIRECTORY: join(this.pathOf(threadId), "objects") };
    await git(root, ["unpack-objects", "-q"], { env: vault, input: pack });
  }

  /** Makes a vault, for a thread that works in `folder`, with the files that another has saved. */
  async copyObjects(from: string, to: string, folder: string): Promise<void> {
    await exactBytesEnvironment(folder, this.pathOf(to));
    const objects = join(this.pathOf(from), "objects");
    // Git's temporary files come and go while the other thread works.
    const filter = (path: string): boolean => !basename(path).startsWith("tmp_");
    if (existsSync(objects))
      await cp(objects, join(this.pathOf(to), "objects"), { recursive: true, force: false, filter });
  }

  remove(threadId: string): Promise<void> {
    return rm(this.pathOf(threadId), { recursive: true, force: true });
  }

  private pathOf(threadId: string): string {
    return join(this.folder, threadId);
  }

  /** The vault's index spares reading a file again that has not changed. */
  private async save(threadId: string, folder: string, paths: RawPath[]): Promise<Map<RawPath, string>> {
    if (paths.length === 0) return new Map();
    const vault = this.pathOf(threadId);
    if (!existsSync(join(vault, "info", "attributes"))) await exactBytesEnvironment(folder, vault);
    // Nothing else writes here, so a lock is one that a crash has left.
    await rm(join(vault, "index.lock"), { force: true });
    const env = { GIT_DIR: vault, GIT_WORK_TREE: folder };
    const flags = ["--add", "--remove", "--replace", "-z", "--stdin"];
    await git(folder, ["update-index", ...flags], {
      env,
      input: joinRaw(paths),
      config: ["core.compression=1"],
    });
    return new Map((await listIndex(folder, env)).map(({ path, blob }) => [path, blob]));
  }
}

function describe(stats: Stats): Item {
  if (stats.isSymbolicLink()) return { type: "link", mode: 0 };
  return { type: stats.isDirectory() ? "folder" : "file", mode: permissionsOf(stats) };
}
