import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { expandHome } from "@trestle/system/files";
import { GitFailure, gitList } from "./git.ts";
import { joinRaw, listRaw, type RawPath } from "./raw-paths.ts";
import { commonFolder } from "./repository.ts";

/** Ignored files, and in their place a folder that holds nothing else, with a slash at its end. */
export const listIgnored = (folder: string): Promise<RawPath[]> =>
  listRaw(folder, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);

/** A tracked path is never among them. */
export async function ignoredAmong(folder: string, paths: RawPath[]): Promise<Set<RawPath>> {
  if (paths.length === 0) return new Set();
  const input = joinRaw(paths.map((path) => `./${path}`));
  const found = await listRaw(folder, ["check-ignore", "-z", "--stdin"], { input }).catch(
    (error: unknown) => {
      // It fails without a word if there are none.
      if (error instanceof GitFailure && error.stderr === "") return [];
      throw error;
    },
  );
  return new Set(found.map((path) => path.slice("./".length)));
}

/** The files outside a worktree that decide what git ignores in it and how it reads its files, whether they exist or not. */
export async function ruleFilesOf(folder: string, gitFolder: string): Promise<string[]> {
  const common = await commonFolder(folder);
  const own = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git");
  const named = (await gitList(folder, ["config", "--list", "--show-origin", "-z"])).flatMap(
    (field) => /^(?:file:|core\.(?:excludes|attributes)file\n)(.+)/s.exec(field)?.[1] ?? [],
  );
  const paths = [
    ...named.map((path) => resolve(folder, expandHome(path))),
    ...["info/exclude", "info/attributes"].map((name) => join(common, name)),
    ...["config", "ignore", "attributes"].map((name) => join(own, name)),
    join(gitFolder, "config.worktree"),
    join(homedir(), ".gitconfig"),
  ];
  return [...new Set(paths)];
}
