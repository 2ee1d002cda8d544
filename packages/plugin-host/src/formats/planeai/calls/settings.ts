import { isJsonObject, type JsonObject } from "@trestle/protocol/json";
import { z } from "zod";
import { operations } from "../../../operations/table.ts";
import { type Call, call } from "./call.ts";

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

const Path = z
  .object({ path: z.array(PathKey).min(1).max(8).nullish() })
  .nullable()
  .transform((params) => params?.path ?? []);

export const settingsCalls: Record<string, Call> = {
  "settings.get": call(operations.readSettings, Path, (settings) => ({ settings })),
  "settings.replace": call(operations.replaceSettings, wrappedIn("settings"), (settings) => ({ settings })),
  "settings.patch": call(operations.patchSettings, wrappedIn("patch"), () => ({ updated: true })),
};
