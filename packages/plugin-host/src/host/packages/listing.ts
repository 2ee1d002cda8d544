import { readdir, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { MiB } from "@trestle/protocol/limits";
import { UNPACKAGED_NAMES } from "@trestle/protocol/plugin";
import { Refusal } from "@trestle/protocol/refusal";
import { locate } from "../../formats/common/paths.ts";
import type { PackageLimits } from "../../formats/formats.ts";
import type { Source } from "../../model/description.ts";

const LONGEST_PATH = 1024;

export interface ListedFile {
  /** Relative, with `/`. */
  path: string;
  size: number;
}

export interface PackageFile extends ListedFile {
  real: string;
  executable: boolean;
}

/** Counts a package's files as they are found, and refuses at the first one that is too many. */
export function tally(shownAs: string, limits: PackageLimits): (file: ListedFile) => void {
  const refuse = (problem: string): never => {
    throw new Refusal(
      "PAYLOAD_TOO_LARGE",
      `${shownAs} ${problem}, which is the limit for a plugin. Leave out what it does not need to run, or link the folder instead.`,
    );
  };
  let files = 0;
  let bytes = 0;
  return ({ path, size }) => {
    files++;
    bytes += size;
    if (files > limits.files) refuse(`has more than ${limits.files.toLocaleString("en")} files`);
    if (bytes > limits.bytes) refuse(`holds more than ${limits.bytes / MiB} MiB`);
    if (path.length > LONGEST_PATH) refuse("has a path of more than 1,024 characters");
  };
}

/** The files that installing copies, in a fixed order. A link counts as what it points to. */
export async function listPackage({ root, shownAs }: Source, limits: PackageLimits): Promise<PackageFile[]> {
  const count = tally(shownAs, limits);
  const files: PackageFile[] = [];
  const refuse = (path: string, problem: string): never => {
    throw new Refusal(
      "BAD_REQUEST",
      `${join(shownAs, path)} ${problem}. Replace it with a file, or remove it.`,
    );
  };

  const visit = async (path: string, ancestors: string[]): Promise<void> => {
    const found = await locate(root, path);
    if ("problem" in found) {
      const target = found.problem === "missing" ? "points to nothing" : "leads out of the plugin's folder";
      return refuse(path, `is a symlink that ${target}`);
    }
    const { real } = found;
    const stats = await stat(real);
    if (stats.isFile()) {
      const file = { path, real, size: stats.size, executable: (stats.mode & 0o111) !== 0 };
      count(file);
      return void files.push(file);
    }
    if (!stats.isDirectory()) refuse(path, "is neither a file nor a folder");
    if (ancestors.includes(real)) refuse(path, "is a symlink to a folder that holds it");
    for (const name of (await readdir(real)).sort()) {
      if (!UNPACKAGED_NAMES.includes(name)) await visit(posix.join(path, name), [...ancestors, real]);
    }
  };

  await visit(".", []);
  return files;
}
