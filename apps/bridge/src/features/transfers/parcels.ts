import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { LIMITS, MiB } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { Parcel } from "@trestle/protocol/transfers";
import { create, extract } from "tar";
import { z } from "zod";

const MANIFEST = "manifest.json";
const UNCLAIMED_MS = 3_600_000;

/** Archives on their way between environments. Each is fetched or opened once, and none outlives its bridge. */
export class Parcels {
  private readonly ready: Promise<unknown>;

  constructor(private readonly folder: string) {
    this.ready = rm(folder, { recursive: true, force: true }).catch(() => {});
  }

  /** Lends a folder that is removed afterwards. */
  async inScratch<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
    await this.prepare();
    const folder = await mkdtemp(join(this.folder, "scratch-"));
    try {
      return await work(folder);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** `fill` puts files into a folder, and resolves with the manifest. A link counts as the file that it leads to. */
  pack(fill: (contents: string, scratch: string) => Promise<object>): Promise<Parcel> {
    return this.inScratch(async (scratch) => {
      const contents = join(scratch, "contents");
      await mkdir(contents);
      await writeFile(join(contents, MANIFEST), JSON.stringify(await fill(contents, scratch)));
      const whole = join(scratch, "whole");
      await create({ file: whole, cwd: contents, follow: true, portable: true }, ["."]);
      const { size: bytes } = await stat(whole);
      if (bytes > LIMITS.parcelBytes)
        throw new Refusal(
          "PAYLOAD_TOO_LARGE",
          `That is ${Math.round(bytes / MiB)} MiB, and at most ${LIMITS.parcelBytes / MiB} can be sent.`,
        );
      const parcelId = randomUUID();
      await rename(whole, this.expiring(parcelId));
      return { parcelId, bytes };
    });
  }

  async send(id: string, begin: (bytes: number) => Writable): Promise<void> {
    const path = this.require(id);
    const { size } = await stat(path);
    await pipeline(createReadStream(path), begin(size)).finally(() => rm(path, { force: true }));
  }

  async receive(id: string, content: Readable): Promise<void> {
    await this.prepare();
    const path = this.expiring(id);
    await pipeline(content, createWriteStream(path)).catch(async (error: unknown) => {
      await rm(path, { force: true });
      throw error;
    });
  }

  /** Only files and folders are taken out of it. */
  open<Manifest, Result>(
    id: string,
    schema: z.ZodType<Manifest>,
    use: (manifest: Manifest, contents: string, scratch: string) => Promise<Result>,
  ): Promise<Result> {
    const file = this.require(id);
    return this.inScratch(async (scratch) => {
      const cwd = join(scratch, "contents");
      await mkdir(cwd);
      const filter = (_: string, entry: object): boolean =>
        "type" in entry && (entry.type === "File" || entry.type === "Directory");
      await extract({ file, cwd, filter, strict: true, preserveOwner: false }).finally(() => rm(file));
      return use(schema.parse(JSON.parse(await readFile(join(cwd, MANIFEST), "utf8"))), cwd, scratch);
    });
  }

  private async prepare(): Promise<void> {
    await this.ready;
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
  }

  private pathOf(id: string): string {
    return join(this.folder, z.uuid().parse(id));
  }

  private expiring(id: string): string {
    const path = this.pathOf(id);
    setTimeout(() => rm(path, { force: true }).catch(() => {}), UNCLAIMED_MS).unref();
    return path;
  }

  private require(id: string): string {
    if (existsSync(this.pathOf(id))) return this.pathOf(id);
    throw new Refusal("NOT_FOUND", "What was packed for this is gone. Start again.");
  }
}
