import { mkdir, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, extname } from "node:path";
import type { Grants } from "@trestle/protocol/sandbox";
import type { FileRules } from "@trestle/sandbox/protocol";
import { expandHome, isInside, resolveLinks } from "@trestle/system/files";
import type { HomePaths } from "@trestle/system/home";
import { socketPath } from "@trestle/system/sockets";

/** The library follows no link to a place that it is to grant. */
export function joinRules(...all: Partial<FileRules>[]): FileRules {
  const joined = (kind: keyof FileRules): string[] => [
    ...new Set(all.flatMap((rules) => rules[kind] ?? []).map(resolveLinks)),
  ];
  return {
    hidden: joined("hidden"),
    readable: joined("readable"),
    writable: joined("writable"),
    frozen: joined("frozen"),
  };
}

/** Trestle's home, and its sockets, which may lie elsewhere. */
export const trestlesOwn = (paths: HomePaths): string[] => [paths.root, dirname(socketPath(paths, ""))];

/** It holds the owner's token, so no grant reaches into it. */
export const isTrestlesOwn = (paths: HomePaths, path: string): boolean =>
  trestlesOwn(paths).some((folder) => isInside(resolveLinks(folder), resolveLinks(expandHome(path))));

/** A place to write has to be there before the sandbox starts. A name with an extension is taken for a file's. */
async function makePlace(grant: string): Promise<void> {
  const path = expandHome(grant);
  const isFile = !grant.endsWith("/") && extname(path) !== "";
  await mkdir(isFile ? dirname(path) : path, { recursive: true });
  if (isFile) await writeFile(path, "", { flag: "wx" });
}

/** The grant that allows a refused write. The home folder as a whole, or one above it, would be too much. */
export function grantToWrite(path: string): string {
  return isInside(dirname(path), resolveLinks(homedir()))
    ? path
    : dirname(path) + (extname(dirname(path)) ? "/" : "");
}

export async function rulesFor(
  paths: HomePaths,
  grants: Pick<Grants, "read" | "write">,
): Promise<Partial<FileRules>> {
  const usable = (listed: string[]): string[] =>
    listed.filter((path) => !isTrestlesOwn(paths, path)).map(expandHome);
  for (const path of grants.write.filter((each) => usable([each]).length > 0))
    await makePlace(path).catch(() => {});
  return { readable: usable(grants.read), writable: usable(grants.write) };
}

export function isHidden({ hidden, readable, writable }: FileRules, path: string): boolean {
  const closest = (folders: string[]): number =>
    Math.max(-1, ...folders.filter((folder) => isInside(folder, path)).map(({ length }) => length));
  return closest(hidden) > closest([...readable, ...writable]);
}
