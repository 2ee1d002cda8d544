import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { UNPACKAGED_NAMES } from "@trestle/protocol/plugin";

const POLL_MS = 300;
const MOST_FILES = 2000;

/** What a path looked like. A folder is its list of names, and what is missing is an empty string. */
type Stamps = Map<string, string>;

const isWatched = (name: string): boolean =>
  !name.startsWith(".") && !name.endsWith("~") && !UNPACKAGED_NAMES.includes(name);

/**
 * Notices edits to a linked plugin. It polls, because editors and bundlers replace files and whole folders,
 * which ends a watch on them, and because Windows drives under WSL send no events.
 */
export class SourceWatcher {
  private baseline: Stamps = new Map();
  private readonly closed = new AbortController();
  private readonly madeAt = Date.now();
  readonly writtenDuringStart = new Set<string>();

  /** `excused` is what was written during the start before this one. */
  constructor(private readonly excused: ReadonlySet<string> = new Set()) {}

  /** Takes these paths as they are now, unless it knows them already. A folder stands for all that it holds. */
  async include(paths: string[]): Promise<void> {
    const unknown = paths.filter((path) => !this.baseline.has(path));
    this.baseline = new Map([...(await stampAll(unknown)), ...this.baseline]);
  }

  /**
   * For paths that are known only after a start, and may have been edited since it read them. A file that is
   * written during two starts in a row is the plugin's own work, and reloading for it would never end.
   */
  async includeAfterStart(paths: Promise<string[]>): Promise<void> {
    const startEnded = Date.now();
    const known = new Set(this.baseline.keys());
    await this.include(await paths);
    for (const path of [...this.baseline.keys()].filter((path) => !known.has(path))) {
      const stats = await stat(path).catch(() => null);
      if (!stats?.isFile() || stats.ctimeMs < this.madeAt) continue;
      if (stats.ctimeMs <= startEnded) this.writtenDuringStart.add(path);
      if (!this.writtenDuringStart.has(path) || !this.excused.has(path)) this.baseline.set(path, "outdated");
    }
  }

  /** Resolves with true once something has changed and then been left alone, or with false once closed. */
  async edited(morePaths: () => Promise<string[]>): Promise<boolean> {
    const { signal } = this.closed;
    let previous = "";
    while (!signal.aborted) {
      await this.include(await morePaths());
      const changed = await Promise.all(
        [...this.baseline].map(async ([path, before]) => {
          const now = (await stamp(path)).text;
          return now === before ? "" : `${path} ${now}`;
        }),
      );
      const changes = changed.join("");
      if (changes !== "" && changes === previous) break;
      previous = changes;
      await delay(POLL_MS);
    }
    return !signal.aborted;
  }

  close(): void {
    this.closed.abort();
  }
}

export async function scriptsIn(folder: string): Promise<string[]> {
  return [...(await stampAll([folder])).keys()].filter((path) => /\.[cm]?js$/.test(path));
}

async function stampAll(paths: string[]): Promise<Stamps> {
  const stamps: Stamps = new Map();
  const queue = [...paths];
  for (const path of queue) {
    if (stamps.size >= MOST_FILES) break;
    const { text, names } = await stamp(path);
    stamps.set(path, text);
    for (const name of names) queue.push(join(path, name));
  }
  return stamps;
}

async function stamp(path: string): Promise<{ text: string; names: string[] }> {
  const stats = await stat(path).catch(() => null);
  if (!stats?.isDirectory())
    return { text: stats ? `${stats.ino} ${stats.mtimeMs} ${stats.size}` : "", names: [] };
  const names = (await readdir(path).catch(() => [])).filter(isWatched).sort();
  return { text: names.join("/"), names };
}
