import { realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import type { JsonObject } from "@trestle/protocol/json";
import { KiB } from "@trestle/protocol/limits";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { defaultsOf } from "@trestle/protocol/settings-schema";
import { readTextFile } from "@trestle/system/files";
import { parseJson } from "@trestle/system/json";
import type { Description, Source } from "../../model/description.ts";
import type { SettingsSchema } from "../../model/settings.ts";
import { locate } from "../common/paths.ts";
import { startWorker } from "./backend.ts";
import { readLook } from "./look/look.ts";
import { parseManifest, quoteKeys } from "./manifest.ts";

const LARGEST_MANIFEST = 64 * KiB;

/** Reads a folder in T3 Code's format. */
export async function describe(source: Source, manifestName: string): Promise<Description> {
  const root = await realpath(source.root);
  const file = join(source.shownAs, manifestName);
  const path = join(root, manifestName);
  const stats = await stat(path);
  if (!stats.isFile() || stats.size > LARGEST_MANIFEST) {
    throw new Refusal("PAYLOAD_TOO_LARGE", `${file} must be a file of at most 64 KiB. Make it smaller.`);
  }
  const manifest = parseManifest(file, parseJson(file, readTextFile(path, file) ?? "", "json"));
  const { id, name, version, permissions, unknownKeys, settingsSchema } = manifest;

  const capabilities = manifest.trestle?.capabilities ?? null;

  const findEntry = async (field: "server" | "web"): Promise<string | null> => {
    const entry = manifest[field];
    if (entry === undefined) return null;
    const found = await locate(root, entry);
    if ("real" in found && (await stat(found.real)).isFile()) return join(root, entry);
    const problem =
      "problem" in found && found.problem === "link-out"
        ? "a symlink that leads out of the plugin's folder. Put the file itself there"
        : "which is not a file in the plugin. Build the plugin first, or correct the path. Installing leaves out node_modules";
    throw new Refusal("BAD_REQUEST", `${file}: "${field}" names ${entry}, ${problem}.`);
  };
  const server = await findEntry("server");
  const web = await findEntry("web");
  const { look, skipped } = await readLook(root);
  const ignored =
    unknownKeys.length > 0 ? [`Unknown manifest keys are ignored: ${quoteKeys(unknownKeys, 16)}.`] : [];

  const settings = settingsSchema ? await compile(file, settingsSchema) : null;

  return {
    format: "t3",
    id,
    name,
    version,
    description: manifest.description ?? null,
    permissions,
    notes: [...ignored, ...skipped, ...(settings ? badDefaults(settings) : [])],
    root,
    entries: [server, web].filter((entry) => entry !== null),
    contentFolders: ["styles", "themes", "assets"].map((folder) => join(root, folder)),
    web,
    look,
    settings,
    // A web half can use only this one. With no server half, the others would be shown and never used.
    capabilities: (capabilities ?? []).filter((each) => server !== null || each === "threads.read"),
    startBackend:
      server === null ? null : (context) => startWorker({ id, root, entry: server, capabilities }, context),
  };
}

/** Otherwise a user is the first to find out, when a save of some other field is refused. */
function badDefaults({ json, check }: SettingsSchema): string[] {
  const defaults = defaultsOf(json);
  return check(Object.fromEntries(defaults))
    .filter((problem) => defaults.some(([key]) => problem.startsWith(`"${key}" `)))
    .slice(0, 4)
    .map((problem) => `A default in "settingsSchema" blocks saves until it is replaced: ${problem}`);
}

async function compile(file: string, schema: JsonObject): Promise<SettingsSchema> {
  const { compileSchema } = await import("./settings-schema.ts");
  try {
    return compileSchema(schema);
  } catch (error) {
    throw new Refusal(
      "BAD_REQUEST",
      `${file}: "settingsSchema" cannot be used (${messageOf(error).slice(0, 300)}). It must be valid JSON Schema 2020-12.`,
    );
  }
}
