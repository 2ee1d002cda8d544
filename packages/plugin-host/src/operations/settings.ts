import { isJsonObject, type JsonObject } from "@trestle/protocol/json";
import { type CallingPlugin, operation } from "./operation.ts";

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

function replace(document: JsonObject, { settings, via }: CallingPlugin): JsonObject {
  settings.replace(document, via === "backend" ? "backend" : "user");
  return document;
}

export const settingsOperations = {
  readSettings: operation("settings", (path: string[], { settings }) =>
    path.reduce(child, settings.document()),
  ),
  replaceSettings: operation("settings", replace),
  patchSettings: operation("settings", (patch: JsonObject, plugin) =>
    replace(merge(plugin.settings.document(), patch), plugin),
  ),
};
