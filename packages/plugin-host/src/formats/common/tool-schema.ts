import { isJsonObject, type JsonObject } from "@trestle/protocol/json";

/**
 * An MCP client rejects the whole list of tools, every plugin's, over one schema with odd properties. This spells
 * out those that are `true` or `false`, in place, and returns what else the schema needs, if anything.
 */
export function mendProperties(schema: JsonObject): string | null {
  const { properties = {}, required = [] } = schema;
  if (
    !isJsonObject(properties) ||
    !Array.isArray(required) ||
    required.some((key) => typeof key !== "string")
  )
    return 'needs "properties" to be an object and "required" a list of names';
  for (const [key, property] of Object.entries(properties)) {
    if (typeof property === "boolean") properties[key] = property ? {} : { not: {} };
    else if (!isJsonObject(property)) return `needs a schema for its property "${key}"`;
  }
  return null;
}
