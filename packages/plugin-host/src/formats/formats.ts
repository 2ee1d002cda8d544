import { existsSync } from "node:fs";
import { join } from "node:path";
import { MiB } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { Grants } from "@trestle/protocol/sandbox";
import type { Description, Source } from "../model/description.ts";
import type { Manifest } from "./planeai/manifest.ts";

export interface DescribedFolder extends Description {
  /** For a plugin with a sidecar, whose program is then the first of `entries`. */
  sidecar?: Manifest;
  /** What its backend declares that it needs, and is confined to. */
  needs?: Grants | null;
}

export interface PackageLimits {
  files: number;
  bytes: number;
}

export interface Format {
  manifest: string;
  limits: PackageLimits;
  describe(source: Source, manifest: string): Promise<DescribedFolder>;
  /** Makes executable what has to be, in a folder that came without file modes. */
  restoreModes?(source: Source, manifest: string): Promise<void>;
}

/** Room for a compiled sidecar on each of six platforms. */
export const LARGEST_PACKAGE: PackageLimits = { files: 10_000, bytes: 2048 * MiB };

// Each loads on demand, since a bridge with no plugins has no use for their validators.
const FORMATS: Format[] = [
  {
    manifest: "t3-plugin.json",
    limits: { files: 1000, bytes: 25 * MiB },
    describe: async (source, manifest) => (await import("./t3/describe.ts")).describe(source, manifest),
  },
  {
    manifest: "planeai-plugin.json",
    limits: LARGEST_PACKAGE,
    describe: async (source, manifest) => (await import("./planeai/describe.ts")).describe(source, manifest),
    restoreModes: async (source, manifest) =>
      (await import("./planeai/describe.ts")).markProgram(source, manifest),
  },
];

export const manifestNames = (): string[] => FORMATS.map(({ manifest }) => manifest);

/** The format of a folder that holds the files for which `has` is true. */
export function formatWith(has: (name: string) => boolean, shownAs: string): Format {
  const format = FORMATS.find(({ manifest }) => has(manifest));
  if (format) return format;
  const names = manifestNames().join(" or ");
  throw new Refusal("BAD_REQUEST", `${shownAs} has no ${names}. Choose the folder that holds the manifest.`);
}

export function formatOf({ root, shownAs }: Source): Format {
  return formatWith((name) => existsSync(join(root, name)), shownAs);
}

export async function describeFolder(
  source: Source,
  format: Format = formatOf(source),
): Promise<DescribedFolder> {
  const description = await format.describe(source, format.manifest);
  return {
    ...description,
    needs: description.startBackend && (await import("./common/needs.ts")).readNeeds(source),
  };
}
