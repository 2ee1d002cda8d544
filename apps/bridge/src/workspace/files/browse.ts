import { createReadStream, existsSync } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, relative, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { FileContent, FolderContent } from "@trestle/protocol/review";
import type { TextMatches, TextSearch } from "@trestle/protocol/text-search";
import { isInside } from "@trestle/system/files";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../checkouts.ts";
import { grep } from "./grep.ts";
import { unignoredFiles } from "./ignored.ts";
import { imageType, imageUrl } from "./images.ts";
import { searchFiles } from "./search.ts";

interface Place {
  folder: string;
  /** From the folder, with every symlink resolved. */
  path: string;
  /** What git lists at or below it, which is everything but ignored files. Null outside a repository. */
  listed: string[] | null;
}

// As git does, to tell text from anything else.
const SNIFFED_BYTES = 8000;
const byName = new Intl.Collator("en", { numeric: true }).compare;

// A guest gets this for an ignored file too, and so cannot learn which ones exist.
const notFound = (path: string): Refusal =>
  new Refusal("NOT_FOUND", `${path} is not among the files of this thread that you can open.`);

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
    return { kind: "text", bytes, text: new TextDecoder().decode(content), cut: bytes > limit };
  }

  async find(threadId: string, query: string): Promise<string[]> {
    await this.isRepository(threadId);
    return searchFiles(this.checkouts.folderOf(threadId), query);
  }

  async *grep(threadId: string, search: TextSearch, signal?: AbortSignal): AsyncGenerator<TextMatches> {
    yield* grep(this.checkouts.folderOf(threadId), await this.isRepository(threadId), search, signal);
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
    const listed = await unignoredFiles(folder, "").catch(() => []);
    const [shortest] = listed
      .filter((each) => each.endsWith(`/${written}`))
      .sort((a, b) => a.length - b.length);
    return shortest ?? relative(folder, path);
  }

  private async isRepository(threadId: string): Promise<boolean> {
    const { checkouts } = this;
    const found = (await checkouts.find(threadId)) !== null;
    if (found || this.seesIgnored) return found;
    throw new Refusal(
      "PRECONDITION_FAILED",
      "Outside a git repository nothing marks a file as private, so guests see none.",
    );
  }

  private async enter(threadId: string, requested: string): Promise<Place> {
    if (isAbsolute(requested) || requested.split("/").includes(".."))
      throw new Refusal("BAD_REQUEST", `${requested} is not a path within the thread's folder.`);
    const folder = await realpath(this.checkouts.folderOf(threadId));
    const repository = await this.isRepository(threadId);
    const real = await realpath(join(folder, requested)).catch(() => null);
    if (!real || !isInside(folder, real)) throw notFound(requested);
    const path = relative(folder, real);
    if (path.toLowerCase().split("/").includes(".git")) throw notFound(requested);
    return { folder, path, listed: repository ? await unignoredFiles(folder, path) : null };
  }
}
