import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { Refusal } from "@trestle/protocol/refusal";
import type { Source } from "../description.ts";
import { formatWith } from "../formats.ts";
import { type ListedFile, tally } from "./listing.ts";
import type { PackageStore } from "./store.ts";

const IDLE_MS = 5 * 60_000;

interface Upload extends Source {
  files: ListedFile[];
  received: Set<number>;
  expiry: NodeJS.Timeout;
}

/** Folders on their way from a browser. The list comes first, so a bad one is refused before any byte is sent. */
export class Uploads {
  private readonly open = new Map<string, Upload>();

  constructor(private readonly store: PackageStore) {}

  async begin(shownAs: string, files: ListedFile[]): Promise<string> {
    const paths = new Set(files.map(({ path }) => path));
    const count = tally(shownAs, formatWith((name) => paths.has(name), shownAs).limits);
    for (const file of files) {
      count(file);
      if (file.path.split("/").some((part) => ["", ".", ".."].includes(part) || part.includes("\0"))) {
        throw new Refusal("BAD_REQUEST", `"${file.path}" is not a path inside the plugin's folder.`);
      }
    }
    const id = randomUUID();
    const root = await this.store.scratchFolder();
    const expiry = setTimeout(() => this.cancel(id).catch(() => {}), IDLE_MS).unref();
    this.open.set(id, { root, shownAs, files, received: new Set(), expiry });
    return id;
  }

  /** `size` is how many bytes `content` holds. */
  async receive(id: string, index: number, size: number, content: Readable): Promise<void> {
    const { root, files, received, expiry } = this.require(id);
    const file = files[index];
    if (file?.size !== size) throw new Refusal("BAD_REQUEST", "This is not the file that was announced.");
    const path = join(root, file.path);
    await mkdir(dirname(path), { recursive: true });
    const stillSending = setInterval(() => expiry.refresh(), IDLE_MS / 2);
    await pipeline(content, createWriteStream(path)).finally(() => clearInterval(stillSending));
    received.add(index);
    expiry.refresh();
  }

  async finish<Result>(id: string, use: (source: Source) => Promise<Result>): Promise<Result> {
    const upload = this.require(id);
    try {
      const missing = upload.files.find((_, index) => !upload.received.has(index));
      if (missing) throw new Refusal("BAD_REQUEST", `${missing.path} did not arrive. Add the folder again.`);
      return await use(upload);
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
