import { PLACEMENTS } from "@trestle/protocol/planeai";
import { z } from "zod";
import { MEMBER_CAPABILITIES, namesOf, PLANEAI_CAPABILITIES } from "../../model/capabilities.ts";
import { mendProperties } from "../common/tool-schema.ts";
import { isDistinct } from "./calls/params.ts";
import { isReserved, NEWEST_API } from "./limits.ts";

export const PLATFORMS = [
  "macos-arm64",
  "macos-x64",
  "linux-arm64",
  "linux-x64",
  "windows-arm64",
  "windows-x64",
] as const;

export const apiName = (version: number): string => `planeai.plugin-host.v${version}`;

// Each message follows the field's name, and says all that the field must be.
function text(rule: string, accepts: RegExp | ((value: string) => boolean)): z.ZodString {
  const must = `must be ${rule}`;
  const string = z.string(must).describe(`Must be ${rule}.`);
  return accepts instanceof RegExp ? string.regex(accepts, must) : string.refine(accepts, must);
}

const oneOf = <const Values extends readonly string[]>(values: Values) =>
  z.enum(values, `must be one of ${values.join(", ")}`);

const whole = (least: number, most: number): z.ZodInt => {
  const rule = `must be a whole number from ${least} to ${most}`;
  return z.int(rule).min(least, rule).max(most, rule);
};

const object = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape, "must be an object");

/** A list in which nothing has the same `name` twice. */
function distinctList<Item extends z.ZodType>(item: Item, name: (item: z.output<Item>) => string) {
  const repeated = (items: z.output<Item>[]): string | undefined =>
    items.map(name).find((one, index, all) => all.indexOf(one) < index);
  return z
    .array(item, "must be a list")
    .refine((items) => isDistinct(items.map(name)), {
      error: ({ input }) => `has "${repeated(input as z.output<Item>[])}" twice`,
    })
    .default([]);
}

const Id = text("up to 100 lowercase letters, digits and hyphens", /^[a-z0-9-]{1,100}$/);
const Filled = text("text that is not blank", /\S/);
const Flag = z.boolean("must be true or false").optional();
const Path = text(
  'a path inside the package: relative, and with no ".."',
  (path) => path.trim() !== "" && !/^[\\/]|^[a-z]:|\0/i.test(path) && !path.split(/[\\/]/).includes(".."),
);

const Contribution = object({
  id: Id,
  label: Filled,
  placement: oneOf(PLACEMENTS),
  entrypoint: Path,
  order: whole(-(2 ** 31), 2 ** 31 - 1)
    .nullable()
    .default(null),
  shortcut: text(
    '"Mod+", then "Shift+" and "Alt+" if wanted, then a letter from A to Z',
    /^Mod\+(Shift\+)?(Alt\+)?[A-Z]$/,
  )
    .nullable()
    .default(null),
});

/** Unknown fields and features pass, so that a provider written for a newer host still loads. */
const Provider = z.object(
  { id: Id, label: Filled, entrypoint: Path, supports: distinctList(z.string("must be text"), String) },
  "must be an object",
);

const Tool = object({
  name: text("lowercase letters, digits and underscores, starting with a letter", /^[a-z][a-z0-9_]*$/),
  description: Filled,
  inputSchema: z
    .looseObject({ type: z.literal("object", 'must be "object"') }, "must be a JSON Schema")
    .superRefine((schema, context) => {
      const need = mendProperties(schema);
      if (need) context.addIssue(need);
    }),
  annotations: object({
    readOnlyHint: Flag,
    destructiveHint: Flag,
    idempotentHint: Flag,
    openWorldHint: Flag,
  })
    .refine(
      (hints) => !(hints.readOnlyHint && hints.destructiveHint),
      "cannot be both read-only and destructive",
    )
    .nullish(),
  timeoutMs: whole(1, 120_000).nullish(),
});

const BackgroundService = object({
  method: text("a method of the plugin's own", (method) => method.trim() !== "" && !isReserved(method)),
  interval_setting: Filled,
  default_interval_ms: whole(1, Number.MAX_SAFE_INTEGER),
  timeout_ms: whole(1, 3_600_000).nullish(),
});

const API_NAMES = Array.from({ length: NEWEST_API }, (_, index) => apiName(index + 1));

export const ManifestSchema = object({
  schema: z.literal("planeai.plugin.v1", 'must be "planeai.plugin.v1"'),
  id: Id,
  name: Filled,
  version: Filled,
  host_api_version: z.enum(API_NAMES, `must be one of ${apiName(1)} to ${apiName(NEWEST_API)}`),
  source_kind: z.literal("local", 'must be "local"'),
  backend_entrypoints: z.record(z.string(), Path, "must map platforms to programs"),
  backend_entrypoint: z.string("must be text or null").nullish(),
  capabilities: distinctList(oneOf(namesOf(PLANEAI_CAPABILITIES)), String),
  trestle: object({ capabilities: distinctList(oneOf(namesOf(MEMBER_CAPABILITIES)), String) }).optional(),
  background_service: BackgroundService.nullable().default(null),
  downloads: z
    .partialRecord(
      z.enum(PLATFORMS),
      text("an https:// address", (url) => url.startsWith("https://") && URL.canParse(url)),
      `must map platforms (${PLATFORMS.join(", ")}) to addresses`,
    )
    .nullish(),
  providers: distinctList(Provider, ({ id }) => id),
  tools: distinctList(Tool, ({ name }) => name),
  ui_contributions: distinctList(Contribution, ({ id }) => id),
});
