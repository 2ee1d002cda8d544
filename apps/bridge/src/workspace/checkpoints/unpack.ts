import { chmod, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { exactBytesEnvironment } from "../git/exact-bytes.ts";
import { git } from "../git/git.ts";
import { inBatches, onDisk, type RawPath, rawPath } from "../git/raw-paths.ts";
import { type Checkout, LINK_MODE, setEntries } from "../git/trees.ts";
import type { Item } from "./items.ts";

/** Writes files and links below `destination`, at their paths from the worktree's root, and replaces what is there. */
export async function unpack(
  { root, prefix, env }: Pick<Checkout, "root" | "prefix" | "env">,
  items: [RawPath, Item][],
  destination: string,
  scratch: string,
): Promise<void> {
  const temporary = await mkdtemp(join(scratch, "unpack-"));
  try {
    for (const filtered of [undefined, true]) {
      const chosen = items.filter(([, item]) => item.filtered === filtered);
      if (chosen.length === 0) continue;
      const exact = filtered ? {} : await exactBytesEnvironment(root, join(temporary, "git"));
      const repository = {
        root,
        env: { ...exact, ...env, GIT_INDEX_FILE: join(temporary, `index-${filtered}`) },
      };
      await setEntries(
        repository,
        chosen.map(([path, { type, blob = "" }]) => [
          rawPath(prefix) + path,
          { blob, mode: type === "link" ? LINK_MODE : "100644" },
        ]),
      );
      await git(root, ["checkout-index", "--all", "--force", `--prefix=${destination}/`], repository);
    }
    const files = items.filter(([, { type }]) => type === "file");
    await inBatches(files, ([path, { mode }]) => chmod(onDisk(destination, rawPath(prefix) + path), mode));
  } finally {
    await rm(temporary, { recursive: true, force: true });
  }
}
