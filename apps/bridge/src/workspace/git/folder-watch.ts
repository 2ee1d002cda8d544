import { type FSWatcher, watch } from "node:fs";
import { readdir, readFile, stat, statfs } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate as nextRound } from "node:timers/promises";
import { ignoredAmong, listIgnored, ruleFilesOf } from "./ignore-rules.ts";
import { onDisk, type RawPath, statAll } from "./raw-paths.ts";
import type { Checkout } from "./trees.ts";

/** ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS and F2FS. On a network's disk, or Windows', others write unheard. */
const LOCAL_DISKS = [0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010];
/** The kernel drops events once 16,384 wait, and Node does not say so. Far fewer in one round already count as lost. */
const FLOOD = 1000;
const MOST_PATHS = 2000;
const UNUSED_MS = 30 * 60_000;
const RULES = /(^|\/)\.git(ignore|attributes|modules)?$/;

/** Resolves with the paths that have changed since it was last called, or with null if that is not known. */
export type ChangesSince = () => Promise<RawPath[] | null>;

const active = new Set<FolderWatch>();
let eventsThisRound = 0;

function countEvent(): void {
  if (eventsThisRound++ === 0)
    setImmediate(() => {
      eventsThisRound = 0;
    });
  if (eventsThisRound === FLOOD) for (const each of active) each.doubt();
}

const stampOf = async (paths: string[]): Promise<string> =>
  (await Promise.all(paths.map((path) => stat(path).catch(() => null))))
    .map((stats) =>
      stats?.isDirectory() ? [stats.ino, stats.mode] : [stats?.ino, stats?.ctimeMs, stats?.size],
    )
    .join();

/** The user's own programs need watches too. */
const mostWatches = async (): Promise<number> =>
  Math.min(50_000, Number(await readFile("/proc/sys/fs/inotify/max_user_watches", "utf8")) / 4);

/**
 * Hears which files of a worktree change, so that it need not be scanned. It serves only where the kernel tells of a
 * change before the write returns, which is Linux, and gives up at anything but a change to a file.
 */
export class FolderWatch {
  private watchers = new Map<RawPath, FSWatcher>();
  private heard = new Map<RawPath, number>();
  private events = 0;
  /** Goes up whenever something may have been missed. */
  private era = 0;
  private isSound = false;
  private isPossible = process.platform === "linux";
  private rules = { files: [] as string[], stamp: "" };
  private unused: NodeJS.Timeout | undefined;

  constructor(private readonly checkout: Checkout) {}

  /** Call it before a scan. Null if the folder cannot be watched. */
  async mark(): Promise<ChangesSince | null> {
    if (!this.isPossible) return null;
    await this.changedAfter(0);
    if (!this.isSound) await this.start().catch(() => this.giveUp());
    if (!this.isSound) return null;
    const { era } = this;
    let position = this.events;
    const indexFile = [join(this.checkout.gitFolder, "index")];
    const index = await stampOf(indexFile);
    return async () => {
      const { paths, reached } = await this.changedAfter(position);
      position = reached;
      return index === (await stampOf(indexFile)) && era === this.era ? paths : null;
    };
  }

  doubt(): void {
    this.era++;
    this.isSound = false;
    this.heard.clear();
  }

  close(): void {
    this.doubt();
    clearTimeout(this.unused);
    active.delete(this);
    for (const watcher of this.watchers.values()) watcher.close();
    this.watchers = new Map();
  }

  private giveUp(): void {
    this.close();
    this.isPossible = false;
  }

  private async changedAfter(position: number): Promise<{ paths: RawPath[]; reached: number }> {
    clearTimeout(this.unused);
    this.unused = setTimeout(() => this.close(), UNUSED_MS).unref();
    // Between two rounds, Node reads all that the kernel has for it.
    await nextRound();
    await nextRound();
    const reached = this.events;
    const paths = [...this.heard].flatMap(([path, at]) => (at > position ? path : []));
    const [stamp, found] = await Promise.all([
      stampOf(this.rules.files),
      statAll(this.checkout.folder, paths),
    ]);
    if (stamp !== this.rules.stamp || [...found.values()].some((stats) => stats.isDirectory())) this.doubt();
    return { paths, reached };
  }

  private async start(): Promise<void> {
    const { folder, gitFolder, prefix } = this.checkout;
    if (prefix || !LOCAL_DISKS.includes((await statfs(folder)).type)) return this.giveUp();
    const room = [...active].reduce(
      (left, other) => left - (other === this ? 0 : other.watchers.size),
      await mostWatches(),
    );
    this.doubt();
    const { era } = this;
    const files = [folder, ...(await ruleFilesOf(folder, gitFolder))];
    this.rules = { files, stamp: await stampOf(files) };
    const [old, { dev }] = [this.watchers, await stat(folder)];
    this.watchers = new Map();
    active.add(this);
    try {
      const listed = (await listIgnored(folder)).flatMap((path) =>
        path.endsWith("/") ? path.slice(0, -1) : [],
      );
      const skipped = await ignoredAmong(folder, listed);
      const folders = [""];
      for (const path of folders) {
        if (folders.length > room) return this.giveUp();
        const inner = await this.enter(path, dev);
        if (!inner) return this.giveUp();
        for (const each of inner) if (!skipped.has(each)) folders.push(each);
      }
      // The rules may have changed before their folder was watched.
      if ((await ignoredAmong(folder, [...skipped])).size < skipped.size) this.doubt();
    } finally {
      for (const watcher of old.values()) watcher.close();
    }
    this.isSound = era === this.era;
  }

  /** Watches a folder and then lists those in it, so that none slips in between. Null for another repository or disk. */
  private async enter(path: RawPath, device: number): Promise<RawPath[] | null> {
    const place = onDisk(this.checkout.folder, path);
    const lead = path && `${path}/`;
    const stats = await stat(place).catch(() => null);
    // Its parent's watcher has heard of that.
    if (!stats?.isDirectory()) return [];
    const watcher = watch(place, { encoding: "latin1", persistent: false }, (_, name) =>
      this.hear(lead + name),
    );
    this.watchers.set(
      path,
      watcher.on("error", () => this.doubt()),
    );
    const entries = await readdir(place, { encoding: "latin1", withFileTypes: true });
    if (stats.dev !== device || (path && entries.some(({ name }) => name === ".git"))) return null;
    return entries.flatMap((entry) =>
      entry.isDirectory() && entry.name !== ".git" ? lead + entry.name : [],
    );
  }

  private hear(path: RawPath): void {
    countEvent();
    if (path === ".git") return;
    if (RULES.test(path) || this.watchers.has(path) || this.heard.size >= MOST_PATHS) this.doubt();
    else this.heard.set(path, ++this.events);
  }
}
