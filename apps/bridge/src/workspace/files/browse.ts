import { createReadStream, existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { isAbsolute, join, relative, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import type { FileContent, FolderContent } from "@trestle/protocol/files";
import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { TextMatches, TextSearch } from "@trestle/protocol/text-search";
import { errorCode, isInside } from "@trestle/system/files";
import type { Threads } from "../../records/threads/threads.ts";
import { type Checkouts, holderOf, leadOf, type ThreadCheckout } from "../checkouts.ts";
import { grep } from "./grep.ts";
import { unignoredFiles } from "./ignored.ts";
import { imageType, imageUrl } from "./images.ts";
import { follow, notFound, type Place } from "./places.ts";
import { searchFiles } from "./search.ts";
import { toTextFile } from "./text-form.ts";

interface ListedPlace extends Place {
  /** What git lists at or below it, which is everything but ignored files. Null outside a repository. */
  listed: string[] | null;
}

const WATCH_PAUSE_MS = 700;
// As git does, to tell text from anything else.
const SNIFFED_BYTES = 8000;
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** What git lists at or below a path from the thread's folder. What lies between its repositories counts as ignored. */
async function listedAt(all: ThreadCheckout[], path: string): Promise<string[]> {
  const holder = holderOf(all, path);
  const below = all.filter(({ repository }) => path === "" || repository.startsWith(`${path}/`));
  const lists = (holder ? [holder] : below.map((checkout) => ({ checkout, path: "" }))).map(
    async ({ checkout, path }) =>
      (await unignoredFiles(checkout.folder, path)).map((file) => leadOf(checkout) + file),
  );
  return (await Promise.all(lists)).flat();
}

/** A thread's files, as an owner or a guest may see them. */
export class ThreadFiles {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly threads: Threads,
    private readonly seesIgnored: boolean,
  ) {}

  async list(threadId: string, requested: string): Promise<FolderContent> {
    const { folder, path, listed } = await this.enter(threadId, requested);
    const found = await readdir(join(folder, path), { withFileTypes: true }).catch(() => null);
    if (!found || (!this.seesIgnored && path && listed?.length === 0)) throw notFound(requested);
    const known =
      listed && new Set(listed.map((file) => file.slice(path ? path.length + 1 : 0).split("/")[0]));
    const entries = found
      .map((entry) => ({
        name: entry.name,
        folder: entry.isDirectory(),
        ignored: known?.has(entry.name) === false,
      }))
      .filter(({ name, ignored }) => name !== ".git" && (this.seesIgnored || !ignored))
      .sort((a, b) => Number(b.folder) - Number(a.folder) || byName(a.name, b.name));
    return {
      entries: entries.slice(0, LIMITS.reviewFiles),
      omitted: Math.max(0, entries.length - LIMITS.reviewFiles),
    };
  }

  async read(threadId: string, requested: string): Promise<FileContent> {
    const { folder, path, listed } = await this.enter(threadId, requested);
    if (!this.seesIgnored && !listed?.includes(path)) throw notFound(requested);
    const stats = await stat(join(folder, path));
    // Reading a named pipe would never end.
    if (!stats.isFile()) throw new Refusal("BAD_REQUEST", `${requested} is not a plain file.`);
    const bytes = stats.size;
    const type = bytes <= LIMITS.imageBytes ? imageType(path) : null;
    const limit = type ? LIMITS.imageBytes : LIMITS.viewedFileBytes;
    const content = await buffer(createReadStream(join(folder, path), { end: limit - 1 }));
    if (type) return { kind: "image", bytes, url: imageUrl(type, content) };
    if (content.subarray(0, SNIFFED_BYTES).includes(0)) return { kind: "binary", bytes };
    return { ...toTextFile(content, bytes), bytes };
  }

  /** Null where there is no such file. */
  readIfThere(threadId: string, requested: string): Promise<FileContent | null> {
    return this.read(threadId, requested).catch((error: unknown) => {
      if (error instanceof Refusal ? error.code === "NOT_FOUND" : errorCode(error) === "ENOENT") return null;
      throw error;
    });
  }

  /** Yields a file now, and again whenever anyone has changed it. */
  async *watch(
    threadId: string,
    requested: string,
    signal?: AbortSignal,
  ): AsyncGenerator<FileContent | null> {
    let seen: string | undefined;
    let sent: FileContent | null | undefined;
    while (!signal?.aborted) {
      const stats = await stat(join(this.checkouts.folderOf(threadId), requested)).catch(() => null);
      const stamp = [stats?.ino, stats?.size, stats?.ctimeMs].join();
      const file = stamp === seen ? undefined : await this.readIfThere(threadId, requested);
      seen = stamp;
      // A second null would tell a guest that an ignored file has changed.
      if (file !== undefined && file !== sent) yield file;
      if (file !== undefined) sent = file;
      await delay(WATCH_PAUSE_MS, undefined, { ref: false });
    }
  }

  async find(threadId: string, query: string): Promise<string[]> {
    const all = await this.tracked(threadId);
    return searchFiles(
      this.checkouts.folderOf(threadId),
      all.flatMap(({ repository }) => repository || []),
      query,
    );
  }

  async *grep(threadId: string, search: TextSearch, signal?: AbortSignal): AsyncGenerator<TextMatches> {
    yield* grep(this.checkouts.folderOf(threadId), await this.tracked(threadId), search, signal);
  }

  /** Turns a path as an agent wrote it into one from the thread's folder. It reads no file. */
  async locate(threadId: string, written: string): Promise<string> {
    const { checkouts, threads } = this;
    const folder = checkouts.folderOf(threadId);
    const path = resolve(threads.require(threadId).cwd, written);
    if (!isInside(folder, path))
      throw new Refusal("NOT_FOUND", `${written} is outside this thread's folder.`);
    if (isAbsolute(written) || existsSync(path)) return relative(folder, path);
    // Agents often name a file without its folders.
    const listed = await checkouts
      .all(threadId)
      .then((all) => listedAt(all, ""))
      .catch(() => []);
    const [shortest] = listed
      .filter((each) => each.endsWith(`/${written}`))
      .sort((a, b) => a.length - b.length);
    return shortest ?? relative(folder, path);
  }

  private async tracked(threadId: string): Promise<ThreadCheckout[]> {
    const found = await this.checkouts.all(threadId);
    if (found.length > 0 || this.seesIgnored) return found;
    throw new Refusal(
      "PRECONDITION_FAILED",
      "Outside a git repository nothing marks a file as private, so guests see none.",
    );
  }

  private async enter(threadId: string, requested: string): Promise<ListedPlace> {
    const all = await this.tracked(threadId);
    const { folder, path } = await follow(this.checkouts.folderOf(threadId), requested);
    return { folder, path, listed: all.length > 0 ? await listedAt(all, path) : null };
  }
}
