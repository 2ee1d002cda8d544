import { isJsonObject, type JsonObject } from "./json.ts";

/** The top-level properties of a plugin's settings schema. A boolean schema counts as one that says nothing. */
export function propertiesOf(schema: JsonObject | null): [key: string, schema: JsonObject][] {
  const properties = isJsonObject(schema?.properties) ? schema.properties : {};
  return Object.entries(properties).map(([key, property]) => [key, isJsonObject(property) ? property : {}]);
}

export function isSecret(property: JsonObject): boolean {
  return property.type === "string" && property.format === "t3-secret";
}

/** A secret's default is ignored. */
export function defaultsOf(schema: JsonObject | null): [key: string, value: unknown][] {
  return propertiesOf(schema)
    .filter(([, property]) => "default" in property && !isSecret(property))
    .map(([key, property]) => [key, property.default]);
}
