import { existsSync } from "node:fs";
import { cp, lstat, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Refusal } from "@trestle/protocol/refusal";
import { RECIPE_FILE } from "@trestle/protocol/workspace";
import { isInside } from "@trestle/system/files";
import { gitList } from "./git.ts";

const MOST_FILES = 1000;

/** Copies the files that git ignores and a pattern names. It replaces nothing. */
export async function copyIgnored(from: string, to: string, patterns: string[]): Promise<void> {
  if (patterns.length === 0) return;
  const pathspecs = patterns.map((pattern) => `:(glob)${pattern}`);
  const files = await gitList(from, [
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--exclude-standard",
    "--",
    ...pathspecs,
  ]);
  if (files.length > MOST_FILES) {
    throw new Refusal(
      "PAYLOAD_TOO_LARGE",
      `"copy" in ${RECIPE_FILE} names ${files.length} files, and the limit is ${MOST_FILES}. Name fewer, and let the setup command make the rest.`,
    );
  }
  for (const file of files) {
    const target = join(to, file);
    if (await lstat(target).catch(() => null)) continue;
    // The worktree's branch may have a link where the checkout has a folder.
    let parent = dirname(target);
    while (!existsSync(parent)) parent = dirname(parent);
    if (!isInside(to, await realpath(parent)))
      throw new Refusal("FORBIDDEN", `${file} was not copied, because a link leads it out of the worktree.`);
    await cp(join(from, file), target, { recursive: true });
  }
}
