import { isJsonObject, type JsonObject } from "@trestle/protocol/json";
import { z } from "zod";
import { type Asker, type Operation, operation } from "./operation.ts";

const Document = z.custom<JsonObject>(isJsonObject, "must be a JSON object");

const PathKey = z
  .string()
  .min(1)
  .refine((key) => Buffer.byteLength(key) <= 256, "must be at most 256 bytes");

/** `{[envelope]: document}`, or the document by itself. Null is refused, since it would erase the settings. */
const wrappedIn = (envelope: string): z.ZodType<JsonObject> =>
  Document.transform((params) =>
    Object.hasOwn(params, envelope) && Object.keys(params).length === 1 ? params[envelope] : params,
  ).pipe(Document);

const child = (value: unknown, key: string): unknown =>
  isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : null;

/** Objects merge, null deletes, and everything else replaces. */
function merge(target: unknown, patch: JsonObject): JsonObject {
  const merged = new Map(Object.entries(isJsonObject(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, isJsonObject(value) ? merge(merged.get(key), value) : value);
  }
  return Object.fromEntries(merged);
}

function replace(document: JsonObject, { settings, via }: Asker): void {
  settings.replace(document, via === "backend" ? "backend" : "user");
}

export const settingsOperations: Record<string, Operation> = {
  "settings.get": operation(
    "settings",
    z.object({ path: z.array(PathKey).min(1).max(8).nullish() }).nullable(),
    (params, { settings }) => ({ settings: (params?.path ?? []).reduce(child, settings.document()) }),
  ),
  "settings.replace": operation("settings", wrappedIn("settings"), (document, asker) => {
    replace(document, asker);
    return { settings: document };
  }),
  "settings.patch": operation("settings", wrappedIn("patch"), (patch, asker) => {
    replace(merge(asker.settings.document(), patch), asker);
    return { updated: true };
  }),
};
