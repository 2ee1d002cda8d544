import { randomUUID } from "node:crypto";
import {
  closeSync,
  cpSync,
  existsSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
} from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";

/** Copies of one plugin's settings and secrets. Each is made in one go, so that no save falls between its parts. */
export class Snapshots {
  constructor(
    private readonly folder: string,
    private readonly originals: { settings: string; secrets: string },
  ) {}

  take(): string {
    const id = randomUUID();
    mkdirSync(join(this.folder, id), { recursive: true, mode: 0o700 });
    for (const [name, path] of Object.entries(this.originals)) replace(join(this.folder, id, name), path);
    return id;
  }

  /** After a crash it can be done again. One that was deleted by hand restores nothing, and erases nothing. */
  restore(id: string): void {
    if (!existsSync(join(this.folder, id))) return;
    for (const [name, path] of Object.entries(this.originals)) replace(path, join(this.folder, id, name));
  }

  async keepOnly(ids: (string | null)[]): Promise<void> {
    for (const id of await readdir(this.folder).catch(() => [])) {
      if (!ids.includes(id)) await rm(join(this.folder, id), { recursive: true, force: true });
    }
  }
}

function replace(target: string, source: string): void {
  rmSync(target, { recursive: true, force: true });
  if (!existsSync(source)) return;
  const filter = (path: string): boolean => !lstatSync(path).isSocket() && !lstatSync(path).isFIFO();
  cpSync(source, target, { recursive: true, verbatimSymlinks: true, filter });
  flush(target);
}

/** The record is about to rely on the copy, so it must outlast a power cut. */
function flush(path: string): void {
  const stats = lstatSync(path);
  if (stats.isDirectory()) for (const name of readdirSync(path)) flush(join(path, name));
  if (!stats.isFile()) return;
  const descriptor = openSync(path, "r");
  fsyncSync(descriptor);
  closeSync(descriptor);
}
