import { existsSync, realpathSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isInside } from "@trestle/system/files";
import { create } from "tar";
import { glob } from "tinyglobby";
import { z } from "zod";
import { installedPath } from "../../platform/installation.ts";

const Ranges = z.record(z.string(), z.string()).default({});
const Manifest = z.object({ dependencies: Ranges, optionalDependencies: Ranges });
const OwnManifest = z.object({
  name: z.string(),
  version: z.string(),
  type: z.string(),
  files: z.array(z.string()),
  dependencies: Ranges,
  allowScripts: z.unknown(),
});

/** What only installing SQLite needs. */
const INSTALLER = "prebuild-install";
const SQLITE_SOURCES =
  /^node_modules\/better-sqlite3\/(deps|src|build\/(?!Release(\/better_sqlite3\.node)?$))/;

export interface Archive {
  packed: Buffer;
  unpackedBytes: number;
}

const readManifest = async (folder: string): Promise<unknown> =>
  JSON.parse(await readFile(join(folder, "package.json"), "utf8"));

/** The installed packages that Trestle needs, by name. One that lies within another comes with that. */
async function findPackages(root: string): Promise<Map<string, string>> {
  const packages = new Map<string, string>();
  const folders = new Set([root]);
  for (const folder of folders) {
    const { dependencies, optionalDependencies } = Manifest.parse(await readManifest(folder));
    for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
      const places = createRequire(join(folder, "package.json")).resolve.paths(name) ?? [];
      const found = places.map((place) => join(place, name)).find(existsSync);
      if (!found || name === INSTALLER) continue;
      const real = realpathSync(found);
      if (![...packages.values()].some((outer) => isInside(outer, real))) packages.set(name, real);
      folders.add(real);
    }
  }
  return packages;
}

/** This very installation, whether it is a clone or a package. */
export async function archiveInstallation(): Promise<Archive> {
  const root = installedPath("");
  const manifest = OwnManifest.parse(await readManifest(root));
  const links = new Map(
    (await glob(manifest.files, { cwd: root, dot: true })).map((path) => [path, join(root, path)]),
  );
  for (const [name, folder] of await findPackages(root)) links.set(`node_modules/${name}`, folder);
  const stage = await mkdtemp(join(tmpdir(), "trestle-archive-"));
  try {
    await writeFile(join(stage, "package.json"), JSON.stringify(manifest, null, 2));
    for (const [path, target] of links) {
      await mkdir(dirname(join(stage, path)), { recursive: true });
      await symlink(target, join(stage, path));
    }
    let unpackedBytes = 0;
    const filter = (path: string, { size }: { size: number }): boolean => {
      if (SQLITE_SOURCES.test(path)) return false;
      unpackedBytes += size;
      return true;
    };
    const options = {
      cwd: stage,
      follow: true,
      portable: true,
      gzip: { level: 1 },
      maxReadSize: 65_536,
      filter,
    };
    const packed = await create(options, ["package.json", ...links.keys()]).concat();
    return { packed, unpackedBytes };
  } finally {
    await rm(stage, { recursive: true, force: true });
  }
}
