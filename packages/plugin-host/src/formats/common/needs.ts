import { statSync } from "node:fs";
import { join } from "node:path";
import { KiB } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import { type Grants, PluginGrants } from "@trestle/protocol/sandbox";
import { readTextFile } from "@trestle/system/files";
import { parseJson } from "@trestle/system/json";
import { z } from "zod";
import type { Source } from "../../model/description.ts";
import { NEEDS_FILE } from "../../model/sandbox.ts";

const LARGEST_BYTES = 64 * KiB;

/** The folders and hosts that a plugin of either format declares. */
export function readNeeds({ root, shownAs }: Source): Grants | null {
  const [path, file] = [join(root, NEEDS_FILE), join(shownAs, NEEDS_FILE)];
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return null;
  if (!stats.isFile() || stats.size > LARGEST_BYTES)
    throw new Refusal("PAYLOAD_TOO_LARGE", `${file} must be a file of at most 64 KiB.`);
  const parsed = PluginGrants.safeParse(parseJson(file, readTextFile(path, file) ?? "", "jsonc") ?? {});
  if (parsed.success) return parsed.data;
  throw new Refusal("BAD_REQUEST", `${file} has a wrong value:\n${z.prettifyError(parsed.error)}`);
}
