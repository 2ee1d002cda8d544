import { chmod, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "@trestle/protocol/refusal";
import { readTextFile } from "@trestle/system/files";
import { parseJson } from "@trestle/system/json";
import type { Description, Source } from "../../model/description.ts";
import { locate } from "../common/paths.ts";
import { startSidecar } from "./backend.ts";
import { SIDECAR_LIMITS } from "./limits.ts";
import { type Manifest, parseManifest } from "./manifest.ts";
import { PLATFORMS } from "./manifest-schema.ts";

const SYSTEMS: Partial<Record<NodeJS.Platform, string>> = { darwin: "macos", win32: "windows" };

export const THIS_PLATFORM = `${SYSTEMS[process.platform] ?? process.platform}-${process.arch}`;

interface Package {
  root: string;
  /** The manifest's path as the user knows it. */
  file: string;
  manifest: Manifest;
}

/** Reads a folder in PlaneAI's format. */
export async function describe(
  source: Source,
  manifestName: string,
): Promise<Description & { sidecar: Manifest }> {
  const found = await readPackage(source, manifestName);
  const { root, file, manifest } = found;
  const { id, name, version, capabilities } = manifest;
  const program = await findProgram(found);
  if (((await stat(program)).mode & 0o111) === 0) {
    const shown = join(source.shownAs, manifest.backend_entrypoints[THIS_PLATFORM] ?? "");
    throw new Refusal("BAD_REQUEST", `${file}: ${shown} is not executable. Run chmod +x on it.`);
  }
  const bundles: string[] = [];
  for (const part of [...manifest.ui_contributions, ...manifest.providers])
    bundles.push(await findFile(found, `the entrypoint of "${part.id}"`, part.entrypoint));

  return {
    format: "planeai",
    id,
    name,
    version,
    description: null,
    permissions: [],
    notes: Object.keys(manifest.backend_entrypoints)
      .filter((key) => !PLATFORMS.some((platform) => platform === key))
      .slice(0, 5)
      .map((key) => `"${key.slice(0, 60)}" in "backend_entrypoints" is not a platform, and is ignored.`),
    root,
    entries: [program, ...bundles],
    contentFolders: [],
    web: null,
    look: { styles: [], themes: [] },
    settings: null,
    capabilities: [...capabilities, ...(manifest.trestle?.capabilities ?? [])],
    providers: manifest.providers,
    sidecar: manifest,
    startBackend: (context) => startSidecar(program, manifest, context),
  };
}

/** A browser sends files without their modes. */
export async function markProgram(source: Source, manifestName: string): Promise<void> {
  await chmod(await findProgram(await readPackage(source, manifestName)), 0o755);
}

async function readPackage(source: Source, manifestName: string): Promise<Package> {
  const root = await realpath(source.root);
  const file = join(source.shownAs, manifestName);
  const path = join(root, manifestName);
  const stats = await stat(path);
  if (!stats.isFile() || stats.size > SIDECAR_LIMITS.manifestBytes)
    throw new Refusal("PAYLOAD_TOO_LARGE", `${file} must be a file of at most 1 MiB. Make it smaller.`);
  return {
    root,
    file,
    manifest: parseManifest(file, parseJson(file, readTextFile(path, file) ?? "", "json")),
  };
}

function findProgram(found: Package): Promise<string> {
  const programs = found.manifest.backend_entrypoints;
  const path = programs[THIS_PLATFORM];
  if (path !== undefined) return findFile(found, `the backend for ${THIS_PLATFORM}`, path);
  const others = Object.keys(programs).slice(0, PLATFORMS.length).join(", ");
  throw new Refusal(
    "BAD_REQUEST",
    `${found.file}: "backend_entrypoints" has no program for this machine, which is ${THIS_PLATFORM}${others && `, but only for ${others}`}. Use a package that is built for it.`,
  );
}

async function findFile({ root, file }: Package, role: string, path: string): Promise<string> {
  const found = await locate(root, path);
  if ("real" in found && (await stat(found.real)).isFile()) return join(root, path);
  const problem =
    "problem" in found && found.problem === "link-out"
      ? "a symlink that leads out of the package. Put the file itself there"
      : "which is not a file in the package. Build the plugin first, or correct the path";
  throw new Refusal("BAD_REQUEST", `${file}: ${role} is ${path}, ${problem}.`);
}
