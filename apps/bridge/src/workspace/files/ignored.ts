import { GitFailure, gitBytes, gitList, OFFLINE } from "../git/git.ts";
import { joinRaw, type RawPath } from "../git/raw-paths.ts";

/** The files at or below the paths that git tracks or would add. */
export function unignoredFiles(folder: string, ...paths: string[]): Promise<string[]> {
  const flags = ["-z", "--cached", "--others", "--exclude-standard"];
  return gitList(
    folder,
    ["ls-files", ...flags, "--", ...paths.map((path) => `:(literal)${path || "."}`)],
    OFFLINE,
  );
}

/** Tracked files never count as ignored, whatever the rules say. */
export async function ignoredAmong(folder: string, paths: RawPath[]): Promise<Set<RawPath>> {
  // With "./" before it, a name that begins with a colon is not read as a pathspec's magic.
  const input = joinRaw(paths.map((path) => `./${path}`));
  const output = await gitBytes(folder, ["check-ignore", "-z", "--stdin"], { ...OFFLINE, input }).catch(
    (error: unknown) => {
      // It fails in silence when nothing is ignored.
      if (error instanceof GitFailure && error.stderr === "") return Buffer.alloc(0);
      throw error;
    },
  );
  return new Set(
    output
      .toString("latin1")
      .split("\0")
      .map((path) => path.slice(2)),
  );
}
