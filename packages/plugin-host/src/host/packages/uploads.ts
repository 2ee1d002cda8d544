import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { isArchiveName } from "@trestle/protocol/plugin";
import { Refusal } from "@trestle/protocol/refusal";
import { formatOf, formatWith, LARGEST_PACKAGE } from "../../formats/formats.ts";
import type { Source } from "../../model/description.ts";
import { type ListedFile, tally } from "./listing.ts";
import type { PackageStore } from "./store.ts";

const IDLE_MS = 5 * 60_000;

interface Upload extends Source {
  files: ListedFile[];
  /** How many bytes of each file have been let in. */
  received: Map<number, number>;
  expiry: NodeJS.Timeout;
}

/** The upload's one file, if that is a `.tgz`. */
const archiveIn = (files: ListedFile[]): ListedFile | undefined =>
  files.length === 1 ? files.find(({ path }) => isArchiveName(path)) : undefined;

/** Plugins on their way from a browser. The list comes first, so a bad one is refused before any byte is sent. */
export class Uploads {
  private readonly open = new Map<string, Upload>();

  constructor(private readonly store: PackageStore) {}

  async begin(shownAs: string, files: ListedFile[]): Promise<string> {
    const paths = new Set(files.map(({ path }) => path));
    const limits = archiveIn(files) ? LARGEST_PACKAGE : formatWith((name) => paths.has(name), shownAs).limits;
    const count = tally(shownAs, limits);
    for (const file of files) {
      count(file);
      if (file.path.split("/").some((part) => ["", ".", ".."].includes(part) || part.includes("\0"))) {
        throw new Refusal("BAD_REQUEST", `"${file.path}" is not a path inside the plugin's folder.`);
      }
    }
    const id = randomUUID();
    const root = await this.store.scratchFolder();
    const expiry = setTimeout(() => this.cancel(id).catch(() => {}), IDLE_MS).unref();
    this.open.set(id, { root, shownAs, files, received: new Map(), expiry });
    return id;
  }

  /** Adds the next piece of a file, which may be all of it. `size` is how many bytes `content` holds. */
  async receive(id: string, index: number, size: number, content: Readable): Promise<void> {
    const { root, files, received, expiry } = this.require(id);
    const file = files[index];
    const total = (received.get(index) ?? 0) + size;
    if (!file || Number.isNaN(total) || total > file.size)
      throw new Refusal("BAD_REQUEST", "This is not the file that was announced.");
    received.set(index, total);
    const path = join(root, file.path);
    await mkdir(dirname(path), { recursive: true });
    const stillSending = setInterval(() => expiry.refresh(), IDLE_MS / 2);
    const copy = createWriteStream(path, { flags: "a" });
    await pipeline(content, copy).finally(() => clearInterval(stillSending));
    expiry.refresh();
  }

  async finish<Result>(id: string, work: (source: Source) => Promise<Result>): Promise<Result> {
    const upload = this.require(id);
    try {
      for (const { path, size } of upload.files) {
        const arrived = await stat(join(upload.root, path)).catch(() => null);
        if (arrived?.size !== size)
          throw new Refusal("BAD_REQUEST", `${path} did not arrive whole. Add the folder again.`);
      }
      const archive = archiveIn(upload.files);
      if (archive) {
        const { unpackArchive } = await import("./archive.ts");
        const file = join(upload.root, archive.path);
        return await this.store.inScratch((folder) => unpackArchive(file, folder, upload.shownAs).then(work));
      }
      const format = formatOf(upload);
      await format.restoreModes?.(upload, format.manifest);
      return await work(upload);
    } finally {
      await this.cancel(id);
    }
  }

  async cancel(id: string): Promise<void> {
    const upload = this.open.get(id);
    if (!upload) return;
    this.open.delete(id);
    clearTimeout(upload.expiry);
    await rm(upload.root, { recursive: true, force: true, maxRetries: 3 });
  }

  private require(id: string): Upload {
    const upload = this.open.get(id);
    if (!upload) throw new Refusal("NOT_FOUND", "This upload has expired. Add the folder again.");
    return upload;
  }
}
