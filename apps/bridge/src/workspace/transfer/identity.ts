import { gitLines, gitOrNull } from "../git/git.ts";
import { inspectFolder } from "../git/repository.ts";

const RECENT_COMMITS = 2000;

/** Finding them walks the whole history, so each folder's are kept. */
const firstCommits = new Map<string, string[]>();

async function rootsOf(folder: string): Promise<string[]> {
  const isShallow = (await gitOrNull(folder, ["rev-parse", "--is-shallow-repository"])) === "true";
  const roots = isShallow
    ? []
    : (firstCommits.get(folder) ??
      (await gitLines(folder, ["rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"])));
  if (!isShallow) firstCommits.set(folder, roots);
  return roots;
}

/** Null for one that is a folder on this machine. A password or token in it is left out. */
export async function sharedOrigin(folder: string): Promise<string | null> {
  const url = await gitOrNull(folder, ["config", "remote.origin.url"]);
  if (!url || !/^(?!file:)([a-z+]+:\/\/|[\w.@-]+:(?!:))/i.test(url)) return null;
  return url.replace(/^(https?:\/\/)[^/]*@/i, "$1").replace(/^([a-z+]+:\/\/[^/:@]*):[^/]*@/i, "$1@");
}

/** What a project has in common with its clones: its first commit, and where it came from. */
export async function marksOf(folder: string): Promise<string[]> {
  const found = await inspectFolder(folder);
  if (found.kind !== "repository") return [];
  const origin = (await sharedOrigin(folder))
    ?.replace(/^[a-z+]+:\/\/|[^/@]*@|(\.git)?\/*$/gi, "")
    .replace(/:(\d+\/)?/, "/");
  return [...(await rootsOf(folder)), origin?.toLowerCase() ?? []]
    .flat()
    .map((mark) => `${mark} ${found.prefix}`);
}

/** Commits by which another clone can tell what it need not send. */
export async function knownCommits(folder: string): Promise<string[]> {
  const recent = ["rev-list", `--max-count=${RECENT_COMMITS}`, "HEAD", "--branches", "--remotes", "--"];
  const history = ["rev-list", `--max-count=${RECENT_COMMITS}`, "--first-parent", "HEAD", "--"];
  const lists = await Promise.all([gitLines(folder, recent), gitLines(folder, history), rootsOf(folder)]);
  return [...new Set(lists.flat())];
}
