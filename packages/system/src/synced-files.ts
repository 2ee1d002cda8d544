import { closeSync, fsyncSync, mkdirSync, openSync, realpathSync } from "node:fs";
import { open, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";

/** A file's name is kept in its folder, so a new or renamed file outlasts a power cut only once that is synced. */
export function syncFolder(folder: string): void {
  const descriptor = openSync(folder, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Syncs a folder and all that it holds, off the event loop. */
export async function syncTree(root: string): Promise<void> {
  for (const entry of ["", ...(await readdir(root, { recursive: true }))]) {
    const file = await open(join(root, entry));
    await file.sync().finally(() => file.close());
  }
}

/** Makes a folder and those above it that are missing, all of which outlast a power cut. */
export function makeSyncedFolder(folder: string, mode?: number): void {
  const topmost = mkdirSync(folder, { recursive: true, mode });
  if (topmost === undefined) return;
  for (let made = folder; made.length >= topmost.length; made = dirname(made)) syncFolder(dirname(made));
}

/** Replaces a small file atomically, and returns once the disk has it. A symlink is followed. */
export function saveFile(path: string, text: string, options: { mode?: number } = {}): void {
  writeFileAtomic.sync(path, text, options);
  syncFolder(dirname(realpathSync(path)));
}
