import { isJsonObject } from "@trestle/protocol/json";
import type { TrestleCapability } from "@trestle/protocol/plugin-api/server";
import { Refusal } from "@trestle/protocol/refusal";
import parseVersion from "semver/functions/parse.js";
import { z } from "zod";
import { MEMBER_CAPABILITIES, namesOf } from "../../model/capabilities.ts";
import { rangeAllows, T3_VERSION } from "./engine-range.ts";

const PATH_RULE = 'a relative path of up to 256 characters, with "/" between folders and no ".."';

/** Every check of a field fails with the same words, which say all that the field must be. */
function text(
  rule: string,
  maxLength: number,
  pattern = /(?:)/,
  accepts = (_: string): boolean => true,
): z.ZodString {
  return z
    .string(rule)
    .refine((value) => value.length <= maxLength && pattern.test(value) && accepts(value), rule)
    .meta({ description: `Must be ${rule}.`, maxLength, pattern: pattern.source });
}

const FILLED = /\S/;
const RELATIVE = /^(?!\/|[a-zA-Z]:|\s*$|(.*\/)?\.\.(\/|$))[^\\\0]+$/;

/** A sidecar's, without those for what this format has its own way to do, and Trestle's own. */
const CAPABILITIES = [
  "projects.read",
  "sessions.read",
  "sessions.repository-context",
  "sessions.prompt",
  "sessions.actions",
  "sessions.advisories",
  "sessions.complete",
  "sessions.start",
  "session-events",
  "tasks.read",
  "tasks.create",
  "tasks.transition",
  "tasks.sync",
  "task-events",
  ...namesOf(MEMBER_CAPABILITIES),
] as const satisfies TrestleCapability[];

const PERMISSIONS_RULE = "a list of up to 32 texts, each of 1 to 200 characters";
const ENGINES_RULE = 'an object such as {"t3": ">=0.1.6"}';

export const Manifest = z.object({
  id: text("up to 32 lowercase letters, digits and hyphens, starting with a letter", 32, /^[a-z][a-z0-9-]*$/),
  name: text("text of 1 to 80 characters", 80, FILLED),
  version: text(
    'a version of up to 64 characters, such as "1.0.0"',
    64,
    /^\d+\.\d+\.\d+([-+]\S+)?$/,
    (version) => parseVersion(version) !== null,
  ),
  description: text("text of up to 500 characters", 500).optional(),
  engines: z.object(
    {
      t3: text(
        'a range of up to 128 characters such as ">=0.1.6", made of versions, ^, >=, >, <=, <, = and ||, with no ~, *, x, hyphen or space after an operator',
        128,
        /^[\d\s.v^<>=|]+$/,
        (range) => rangeAllows(range, T3_VERSION) !== null,
      ),
    },
    ENGINES_RULE,
  ),
  server: text(
    `a CommonJS file ending in .cjs, as ${PATH_RULE}`,
    256,
    new RegExp(`(?=.*\\.cjs$)${RELATIVE.source}`),
  ).optional(),
  web: text(PATH_RULE, 256, RELATIVE).optional(),
  settingsSchema: z.record(z.string(), z.unknown(), "a JSON Schema object").optional(),
  permissions: z
    .array(text("text of 1 to 200 characters", 200, FILLED), PERMISSIONS_RULE)
    .max(32, PERMISSIONS_RULE)
    .default([]),
  trestle: z
    .object(
      {
        capabilities: z
          .array(z.enum(CAPABILITIES, `one of ${CAPABILITIES.join(", ")}`), "a list of capabilities")
          .transform((listed) => [...new Set(listed)]),
      },
      'an object such as {"capabilities": ["sessions.read"]}',
    )
    .optional(),
});

export type Manifest = z.infer<typeof Manifest> & { unknownKeys: string[] };

/** `file` is the manifest's path as the user knows it. */
export function parseManifest(file: string, json: unknown): Manifest {
  const refuse = (problem: string): never => {
    throw new Refusal("BAD_REQUEST", `${file}${problem}`);
  };
  if (!isJsonObject(json))
    return refuse(' must hold a JSON object, with "id", "name", "version" and "engines".');
  const unknownKeys = Object.keys(json).filter(
    (key) => !Object.hasOwn(Manifest.shape, key) && key !== "$schema",
  );
  const foreignKeys = [
    ...unknownKeys,
    ...Object.keys(isJsonObject(json.engines) ? json.engines : {}).map((key) => `engines.${key}`),
  ];
  if (foreignKeys.length > 0 && !foreignKeys.includes("engines.t3")) {
    refuse(
      ` seems to be for another plugin system: it has ${quoteKeys(foreignKeys, 4)}, and no "engines.t3". If it is a T3 Code plugin, add "engines": {"t3": ">=0.1.6"}.`,
    );
  }

  const parsed = Manifest.safeParse(json, { reportInput: true });
  if (!parsed.success) {
    const problems = parsed.error.issues.slice(0, 10).map(({ path, message, input }) => {
      const field = path.join(".") === "engines" && input === undefined ? "engines.t3" : path.join(".");
      const fix =
        field === "engines.t3" && path.length === 1 ? `Add "engines", ${message}` : `It must be ${message}`;
      return `"${field}" is ${input === undefined ? "missing" : "not valid"}. ${fix}.`;
    });
    return refuse(`:${problems.length > 1 ? "\n" : " "}${problems.join("\n")}`);
  }
  const range = parsed.data.engines.t3;
  if (!rangeAllows(range, T3_VERSION)) {
    refuse(
      `: "engines.t3" asks for T3 Code ${range}, and Trestle runs plugins for ${T3_VERSION}. Use a version of the plugin whose range includes that.`,
    );
  }
  return { ...parsed.data, unknownKeys };
}

export function quoteKeys(keys: string[], most: number): string {
  const quoted = keys.slice(0, most).map((key) => JSON.stringify(key.slice(0, 60)));
  return quoted.join(", ") + (keys.length > most ? ` and ${keys.length - most} more` : "");
}
