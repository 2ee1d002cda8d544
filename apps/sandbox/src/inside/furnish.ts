import {
  constants,
  copyFileSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { Furnishing } from "../protocol.ts";

/** Whatever is there already stays, and a program that misses something will say so itself. */
function attempt(step: () => unknown): void {
  try {
    step();
  } catch {}
}

export function furnish({ home, folders, links, grantedLinks, copies }: Furnishing): void {
  const makeFolder = (path: string): void => attempt(() => mkdirSync(path, { recursive: true }));
  attempt(() => linkEach(home, ""));
  for (const { path, target } of grantedLinks) {
    makeFolder(dirname(path));
    attempt(() => realpathSync(path) === path && renameSync(path, `${path}.before-grant`));
    attempt(() => symlinkSync(target, path));
  }
  for (const path of [...folders, ...[...links, ...copies].map((each) => dirname(each.path))])
    makeFolder(path);
  for (const { path, target } of links) attempt(() => symlinkSync(target, path));
  for (const { path, source } of copies) attempt(() => copyFileSync(source, path, constants.COPYFILE_EXCL));
}

function linkEach(home: Furnishing["home"], folder: string): void {
  const names = readdirSync(join(home.from, folder));
  mkdirSync(join(home.to, folder), { recursive: true });
  for (const path of names.map((name) => join(folder, name))) {
    if (home.apart.includes(path)) continue;
    if (home.apart.some((each) => each.startsWith(`${path}/`))) attempt(() => linkEach(home, path));
    else attempt(() => symlinkSync(join(home.from, path), join(home.to, path)));
  }
}
