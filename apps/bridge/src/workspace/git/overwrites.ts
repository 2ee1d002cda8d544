import { Refusal } from "@trestle/protocol/refusal";
import { foldersAbove, listRaw, named, type RawPath, shownPath, statAll } from "./raw-paths.ts";

const PATHS_AT_ONCE = 200;

/** A merge or a rebase replaces ignored files in silence. This looks at what each of the commits has beyond `from`. */
export async function refuseReplacingIgnored(root: string, from: string, commits: string[]): Promise<void> {
  const input = commits.map((commit) => `${commit} ${from}\n`).join("");
  const compare = [
    "diff-tree",
    "--stdin",
    "-r",
    "-z",
    "--no-commit-id",
    "--name-only",
    "--no-renames",
    "--diff-filter=d",
  ];
  const coming = new Set(await listRaw(root, compare, { input }));
  const tracked = new Set(await listRaw(root, ["ls-files", "-z"]));
  const places = new Set(
    [...coming].flatMap((path) => [...foldersAbove(path), path]).filter((path) => !tracked.has(path)),
  );
  const occupied = [...(await statAll(root, [...places]))].flatMap(([path, stats]) =>
    coming.has(path) || !stats.isDirectory() ? `:(literal)${shownPath(path)}` : [],
  );
  const ignored: RawPath[] = [];
  while (occupied.length > 0) {
    const list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"];
    ignored.push(...(await listRaw(root, [...list, ...occupied.splice(0, PATHS_AT_ONCE)])));
  }
  if (ignored.length > 0)
    throw new Refusal(
      "CONFLICT",
      `Git would replace these ignored files with tracked ones: ${named(ignored)}. Move them away first.`,
    );
}
