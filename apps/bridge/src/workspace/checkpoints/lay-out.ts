import { chmod, mkdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { inBatches, onDisk } from "../git/raw-paths.ts";
import { type Checkout, listIndex, SUBMODULE_MODE } from "../git/trees.ts";
import { type Item, listItems, type Snapshot } from "./items.ts";
import { unpack } from "./unpack.ts";

/** Gives a new worktree the files of a snapshot that was taken in another. Nothing may be at work in it yet. */
export async function layOut(source: Checkout, snapshot: Snapshot, root: string): Promise<void> {
  const { prefix, env } = source;
  const folder = `${root}/${prefix}`;
  const items = await listItems(source, snapshot);
  const tracked = new Map((await listIndex(folder)).map((entry) => [entry.path, entry]));
  const isFile = (item: Item | undefined): boolean => item !== undefined && item.type !== "folder";
  const gone = [...tracked.values()].filter(
    ({ path, mode }) => mode !== SUBMODULE_MODE && !isFile(items.get(path)),
  );
  await inBatches(gone, ({ path }) => rm(onDisk(folder, path), { force: true }));
  const differing = [...items].filter(([path, { type, blob, mode }]) => {
    const own = tracked.get(path);
    const isSame = own?.blob === blob && type === "file" && mode === (own?.mode === "100755" ? 0o755 : 0o644);
    return (type === "file" || type === "link") && !isSame;
  });
  await unpack({ root, prefix, env }, differing, root, tmpdir());
  for (const [path, { type, mode }] of snapshot.extras?.items ?? []) {
    if (type !== "folder") continue;
    await mkdir(onDisk(folder, path), { recursive: true });
    if (mode) await chmod(onDisk(folder, path), mode);
  }
}
