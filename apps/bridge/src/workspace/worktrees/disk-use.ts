import { join } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import { runProgram } from "../../platform/run-program.ts";
import { isBuildFolder } from "../checkpoints/unlisted.ts";
import { gitList } from "../git/git.ts";

/** In bytes, together. Null if they are gone, or take too long to measure. */
export async function sizeOf(...folders: string[]): Promise<number | null> {
  const { stdout } = await runProgram("du", ["-skc", ...folders], {
    deadlineMs: 60_000,
    env: { LC_ALL: "C" },
  });
  const total = /\n(\d+)\ttotal\n$/.exec(stdout.toString())?.[1];
  return total === undefined ? null : Number(total) * 1024;
}

/** The ignored folders that a build makes anew, and that are too large to save. Each ends in a slash. */
export async function largeBuildFolders(root: string): Promise<string[]> {
  const ignored = await gitList(root, [
    "status",
    "--porcelain=v1",
    "-z",
    "--untracked-files=normal",
    "--ignored=matching",
    "--ignore-submodules=dirty",
  ]);
  const large: string[] = [];
  for (const path of ignored.flatMap((entry) => /^!! (.*\/)$/s.exec(entry)?.[1] ?? [])) {
    const size = isBuildFolder(path.slice(0, -1)) && (await sizeOf(join(root, path)));
    if (size && size > LIMITS.savedBuildFolderBytes) large.push(path);
  }
  return large;
}
