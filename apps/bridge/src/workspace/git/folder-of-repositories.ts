import { existsSync } from "node:fs";
import { readdir, realpath } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import { isInside } from "@trestle/system/files";
import { commonFolder, inspectFolder } from "./repository.ts";

/** The repositories directly inside a folder that is none itself. */
export async function findRepositories(folder: string): Promise<string[]> {
  if (existsSync(join(folder, ".git"))) return [];
  const entries = await readdir(folder, { withFileTypes: true });
  return entries
    .filter(
      (entry) =>
        entry.isDirectory() && !entry.name.startsWith(".") && existsSync(join(folder, entry.name, ".git")),
    )
    .map(({ name }) => name)
    .sort()
    .slice(0, LIMITS.folderEntries);
}

/** Their paths from the folder, in order. Each must be a whole repository with a commit, and apart from the others. */
export async function requireRepositories(folder: string, named: string[]): Promise<string[]> {
  const refuse = (text: string): never => {
    throw new Refusal("BAD_REQUEST", text);
  };
  const byGitFolder = new Map<string, string>();
  for (const name of named) {
    const real = await realpath(resolve(folder, name)).catch(() =>
      refuse(`${folder} has no folder ${name}.`),
    );
    const path = relative(folder, real);
    if (path === "" || !isInside(folder, real)) refuse(`${name} is not a folder within ${folder}.`);
    const found = await inspectFolder(real);
    if (!existsSync(join(real, ".git"))) refuse(`${name} is not the top of a git repository.`);
    if (found.kind !== "repository") refuse(`${name} has no commit yet. Make one first.`);
    const gitFolder = await commonFolder(real);
    const twin = byGitFolder.get(gitFolder) ?? path;
    if (twin !== path) refuse(`${twin} and ${path} are checkouts of one repository. Choose one of them.`);
    byGitFolder.set(gitFolder, path);
  }
  const paths = [...byGitFolder.values()].sort();
  const inner = paths.find((path) => paths.some((other) => path.startsWith(`${other}/`)));
  return inner ? refuse(`${inner} lies inside another of these repositories. Leave it out.`) : paths;
}
