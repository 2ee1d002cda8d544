import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { joinGrants } from "@trestle/protocol/grants";
import type { Grants } from "@trestle/protocol/sandbox";
import { readTextFile } from "@trestle/system/files";
import { manifestNames } from "../../formats/formats.ts";
import type { Description } from "../../model/description.ts";
import { NEEDS_FILE } from "../../model/sandbox.ts";
import type { PluginRecord } from "../../model/workbench.ts";

/** The `location` of a plugin that comes with Trestle. It runs in place, and so is updated with Trestle. */
export const BUNDLED = "bundled";

/** `parallel-work`: two threads of one project have changes. */
export type Need = "parallel-work";

/** Enough for a row, so that a plugin that stays off costs no validator and no further reading. */
export type BundledPlugin = Pick<
  Description,
  "id" | "name" | "version" | "format" | "root" | "description" | "capabilities"
> & {
  /** It comes switched on, and starts when this first happens. */
  startsAt?: Need;
  needs: Grants | null;
};

/** A manifest is in the plugin's own folder, or is built into its `dist`. Being ours, it is taken on trust. */
export function findBundled(folder: string): BundledPlugin[] {
  const roots = readdirSync(folder).flatMap((name) => [join(folder, name), join(folder, name, "dist")]);
  return roots.flatMap((root) => {
    const file = manifestNames().find((name) => existsSync(join(root, name)));
    if (!file) return [];
    const manifest = JSON.parse(readFileSync(join(root, file), "utf8"));
    // PlaneAI's manifest has no place for a description.
    const {
      id,
      name,
      version,
      description = readTextFile(join(root, "dist/summary.txt"))?.trim() ?? null,
    } = manifest;
    const { capabilities = [], startsAt } = manifest.trestle ?? manifest;
    const needs = readTextFile(join(root, NEEDS_FILE));
    return {
      id,
      name,
      version,
      description,
      capabilities,
      startsAt,
      needs: needs === null ? null : joinGrants(JSON.parse(needs)),
      root,
      format: manifest.schema ? "planeai" : "t3",
    };
  });
}

export function newRecord(
  { id, name, version, format }: Pick<Description, "id" | "name" | "version" | "format">,
  place: Pick<PluginRecord, "linked" | "location"> = { linked: false, location: BUNDLED },
): PluginRecord {
  const untouched = {
    enabled: false,
    halted: null,
    granted: null,
    agreedNeeds: null,
    confinement: null,
    revision: randomUUID(),
  };
  const neverUpdated = { previous: null, snapshot: null, unproven: [], failedVersion: null };
  return { id, name, version, format, ...place, ...untouched, ...neverUpdated };
}
