import { lstatSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { isJsonObject, type JsonObject } from "@trestle/protocol/json";
import { KiB } from "@trestle/protocol/limits";
import { type PluginSettings, SECRET_MARKER } from "@trestle/protocol/plugin";
import { Refusal } from "@trestle/protocol/refusal";
import { defaultsOf, isSecret, propertiesOf } from "@trestle/protocol/settings-schema";
import { Changes } from "@trestle/system/changes";
import { readTextFile } from "@trestle/system/files";
import { parseJson } from "@trestle/system/json";
import { makeSyncedFolder, syncFolder } from "@trestle/system/synced-files";
import type { Redactor } from "./redactor.ts";

const LARGEST_BYTES = 256 * KiB;

export interface SettingsSchema {
  json: JsonObject;
  /** What is wrong with these settings, a line each. */
  check(settings: JsonObject): string[];
}

type Values = Map<string, unknown>;

/** One plugin's settings. Secrets have a file of their own, and leave it only for the plugin's backend. */
export class Settings {
  /** Carries who made the change. */
  readonly changes = new Changes<"user" | "backend">();
  private schema: SettingsSchema | null = null;
  private plain: Values = new Map();
  private secrets: Values = new Map();

  constructor(
    private readonly files: { plain: string; secrets: string },
    private readonly redactor: Redactor,
  ) {}

  load(schema: SettingsSchema | null): void {
    this.schema = schema;
    this.plain = read(this.files.plain);
    this.secrets = read(this.files.secrets);
    this.redactor.learn(this.secrets.values());
    // An update may make a secret of what was saved in the clear.
    const exposed = this.secretKeys().filter((key) => this.plain.has(key));
    if (exposed.length > 0) this.store(...this.patched(exposed.map((key) => [key, this.plain.get(key)])));
    this.changes.notify("user");
  }

  /** What was saved, without secrets or defaults. */
  document(): JsonObject {
    return Object.fromEntries(this.plain);
  }

  /** For settings that have no schema, and so no secrets and no limit. */
  replace(document: JsonObject, writer: "user" | "backend"): void {
    if (this.schema) throw new Refusal("BAD_REQUEST", "Settings with a schema are changed by the user only.");
    this.store(new Map(Object.entries(document)), this.secrets);
    this.changes.notify(writer);
  }

  forPlugin(): JsonObject {
    return this.withDefaults(this.plain, this.secrets);
  }

  forClient(): PluginSettings {
    const hidden = [...this.secrets.keys()].map((key) => [key, SECRET_MARKER]);
    return { schema: this.schema?.json ?? null, values: Object.fromEntries([...this.plain, ...hidden]) };
  }

  /** Merges at the top level, where null deletes. Nothing changes unless the result is valid. */
  save(patch: JsonObject): void {
    const [plain, secrets] = this.patched(Object.entries(patch), (key) => !this.isObsolete(key));
    const whole = this.withDefaults(plain, secrets);
    if (Buffer.byteLength(JSON.stringify(whole)) > LARGEST_BYTES) {
      throw new Refusal("PAYLOAD_TOO_LARGE", "A plugin's settings can take at most 256 KiB as JSON.");
    }
    const problems = this.schema?.check(whole) ?? [];
    if (problems.length > 0) throw new Refusal("BAD_REQUEST", problems.slice(0, 10).join("\n"));
    this.store(plain, secrets);
    this.changes.notify("user");
  }

  private patched(
    patch: [string, unknown][],
    keeps = (_key: string) => true,
  ): [plain: Values, secrets: Values] {
    const current = (values: Values): Values => new Map([...values].filter(([key]) => keeps(key)));
    const [plain, secrets] = [current(this.plain), current(this.secrets)];
    const secretKeys = this.secretKeys();
    for (const [key, value] of patch) {
      if (value === SECRET_MARKER && (secrets.has(key) || secretKeys.includes(key))) continue;
      const [home, other] = secretKeys.includes(key) ? [secrets, plain] : [plain, secrets];
      other.delete(key);
      if (value === null) home.delete(key);
      else home.set(key, value);
    }
    return [plain, secrets];
  }

  /** Left by an older version, and in the way of every save. */
  private isObsolete(key: string): boolean {
    const json = this.schema?.json;
    if (json?.additionalProperties !== false || json.patternProperties) return false;
    return !propertiesOf(json).some(([name]) => name === key);
  }

  private withDefaults(plain: Values, secrets: Values): JsonObject {
    return Object.fromEntries([...defaultsOf(this.schema?.json ?? null), ...plain, ...secrets]);
  }

  private secretKeys(): string[] {
    return propertiesOf(this.schema?.json ?? null).flatMap(([key, property]) =>
      isSecret(property) ? key : [],
    );
  }

  private store(plain: Values, secrets: Values): void {
    this.redactor.learn(secrets.values());
    if (secrets.size + this.secrets.size > 0) write(this.files.secrets, secrets);
    this.secrets = secrets;
    write(this.files.plain, plain);
    this.plain = plain;
  }
}

/** Always the same name, so that what a killed bridge left, secrets included, can be told from the plugin's own files. */
const draftOf = (path: string): string => `${path}.trestle-draft`;

function read(path: string): Values {
  rmSync(draftOf(path), { force: true });
  // The plugin can write there, and would be handed whatever the link leads to.
  if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false)
    throw new Refusal("BAD_REQUEST", `${path} must be a plain file, and no link. Put the file itself there.`);
  const values = parseJson(path, readTextFile(path) ?? "", "jsonc") ?? {};
  if (isJsonObject(values)) return new Map(Object.entries(values));
  throw new Refusal("BAD_REQUEST", `${path} must hold a JSON object. Correct it, or move it away.`);
}

function write(path: string, values: Values): void {
  makeSyncedFolder(dirname(path), 0o700);
  const text = `${JSON.stringify(Object.fromEntries(values), null, 2)}\n`;
  rmSync(draftOf(path), { force: true });
  writeFileSync(draftOf(path), text, { mode: 0o600, flag: "wx", flush: true });
  renameSync(draftOf(path), path);
  syncFolder(dirname(path));
}
