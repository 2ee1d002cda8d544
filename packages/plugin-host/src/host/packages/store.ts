import { createHash, randomUUID } from "node:crypto";
import { constants, createReadStream, existsSync } from "node:fs";
import { chmod, copyFile, mkdir, readdir, realpath, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { makeSyncedFolder, syncFolder, syncTree } from "@trestle/system/synced-files";
import { type DescribedFolder, describeFolder, formatOf } from "../../formats/formats.ts";
import type { Source } from "../../model/description.ts";
import { listPackage, type PackageFile } from "./listing.ts";

export interface StagedPackage {
  hash: string;
  description: DescribedFolder;
}

/** Keeps this run's work apart from what earlier ones left. */
const THIS_RUN = randomUUID();

const removeFolder = (folder: string): Promise<void> =>
  rm(folder, { recursive: true, force: true, maxRetries: 3 });

/** Copies of plugins, each under the hash of its content. A copy appears and goes whole, by a rename. */
export class PackageStore {
  private readonly packages: string;
  private readonly staging: string;

  constructor(folder: string) {
    this.packages = join(folder, "packages");
    this.staging = join(folder, "staging");
  }

  pathOf(hash: string): string {
    return join(this.packages, hash);
  }

  /** A new empty folder, which the next start clears away if nobody else has. */
  async scratchFolder(): Promise<string> {
    const folder = join(this.staging, THIS_RUN, randomUUID());
    await mkdir(folder, { recursive: true });
    return realpath(folder);
  }

  /** Lends an empty folder for as long as `work` takes. */
  async inScratch<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
    const folder = await this.scratchFolder();
    return work(folder).finally(() => removeFolder(folder));
  }

  /** Copies and checks a folder. `work` calls `commit` to keep the copy, and otherwise nothing of it is left. */
  async stage<Result>(
    source: Source,
    work: (staged: StagedPackage, commit: () => Promise<void>) => Promise<Result>,
  ): Promise<Result> {
    const format = formatOf(source);
    const files = await listPackage(source, format.limits);
    return this.inScratch(async (root) => {
      const hash = await copyAndHash(files, root);
      const description = await describeFolder({ ...source, root }, format);
      return work({ hash, description }, async () => {
        await syncTree(root);
        makeSyncedFolder(this.packages);
        if (!existsSync(this.pathOf(hash))) await rename(root, this.pathOf(hash));
        syncFolder(this.packages);
      });
    });
  }

  async remove(hash: string): Promise<void> {
    if (!existsSync(this.pathOf(hash))) return;
    const grave = await this.scratchFolder();
    await rename(this.pathOf(hash), grave);
    await removeFolder(grave);
  }

  /** Clears what a bridge left when it died during an install, an update or a removal. */
  async sweep(inUse: string[]): Promise<void> {
    for (const hash of await readdir(this.packages).catch(() => [])) {
      if (!inUse.includes(hash)) await this.remove(hash);
    }
    for (const run of await readdir(this.staging).catch(() => [])) {
      if (run !== THIS_RUN) await removeFolder(join(this.staging, run));
    }
  }
}

async function copyAndHash(files: PackageFile[], root: string): Promise<string> {
  const whole = createHash("sha256");
  for (const { path, real, executable } of files) {
    const copy = join(root, path);
    await mkdir(dirname(copy), { recursive: true });
    await copyFile(real, copy, constants.COPYFILE_FICLONE);
    await chmod(copy, executable ? 0o755 : 0o644);
    const content = createHash("sha256");
    await pipeline(createReadStream(copy), content);
    whole.update(JSON.stringify([path, executable, content.digest("hex")]));
  }
  return whole.digest("hex");
}
