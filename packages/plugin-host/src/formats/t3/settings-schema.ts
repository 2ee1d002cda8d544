import { runInNewContext } from "node:vm";
import type { JsonObject } from "@trestle/protocol/json";
import { Ajv2020, type ErrorObject } from "ajv/dist/2020.js";
import type { SettingsSchema } from "../../model/settings.ts";

const COMPILE_DEADLINE_MS = 5000;
const CHECK_DEADLINE_MS = 1000;

/** Throws if the schema cannot be used. */
export function compileSchema(json: JsonObject): SettingsSchema {
  // `$schema` may name an older draft, whose common keywords mean the same. `$async` is Ajv's own.
  const { $schema: _draft, $async: _async, ...schema } = json;
  const ajv = new Ajv2020({ strict: false, validateFormats: false, allErrors: true, logger: false });
  const validate = within(COMPILE_DEADLINE_MS, () => ajv.compile(schema));
  return {
    json,
    check(settings) {
      try {
        return within(CHECK_DEADLINE_MS, () => validate(settings))
          ? []
          : (validate.errors ?? []).map(explain);
      } catch {
        return [
          'The plugin\'s schema never finishes checking them. Its author should look at "pattern" and "$ref".',
        ];
      }
    },
  };
}

/** A schema's patterns are the plugin's code, and one that backtracks for ever must not take the bridge with it. */
function within<Result>(timeout: number, work: () => Result): Result {
  return runInNewContext("work()", { work }, { timeout });
}

/** Never quotes the value, which may be a secret. */
function explain({ instancePath, keyword, message, params }: ErrorObject): string {
  const field = instancePath.slice(1).replaceAll("/", ".");
  const below = (name: unknown): string => `"${[field, name].filter(Boolean).join(".")}"`;
  if (keyword === "required") return `${below(params.missingProperty)} is required.`;
  if (keyword === "additionalProperties") return `${below(params.additionalProperty)} is not a setting.`;
  const rule = keyword === "enum" ? `must be one of ${JSON.stringify(params.allowedValues)}` : message;
  return `${field ? `"${field}"` : "The settings"} ${rule}.`;
}
