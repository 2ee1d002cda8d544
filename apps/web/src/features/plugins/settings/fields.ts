import { isJsonObject, type JsonObject } from "@trestle/protocol/json";
import { SECRET_MARKER } from "@trestle/protocol/plugin";
import { isSecret, propertiesOf } from "@trestle/protocol/settings-schema";

export interface Field {
  key: string;
  kind: "text" | "secret" | "number" | "boolean" | "choice" | "list";
  label: string;
  description: string | null;
  required: boolean;
  /** Undefined if it has none. */
  default: unknown;
  choices: unknown[];
}

/** Null if the form cannot show all of the schema, which then gets the JSON box. */
export function fieldsOf(schema: JsonObject | null): Field[] | null {
  const fields: Field[] = [];
  for (const [key, property] of propertiesOf(schema)) {
    const kind = kindOf(property);
    if (kind === null) return null;
    fields.push({
      key,
      kind,
      label: typeof property.title === "string" ? property.title : key,
      description: typeof property.description === "string" ? property.description : null,
      required: Array.isArray(schema?.required) && schema.required.includes(key),
      default: kind === "secret" ? undefined : property.default,
      choices: Array.isArray(property.enum) ? property.enum : [],
    });
  }
  return fields.length > 0 ? fields : null;
}

function kindOf(property: JsonObject): Field["kind"] | null {
  const { type, items, enum: choices } = property;
  if (isSecret(property)) return "secret";
  if (Array.isArray(type)) return null;
  if (Array.isArray(choices))
    return choices.every((choice) => ["string", "number"].includes(typeof choice)) ? "choice" : null;
  if (type === "string") return "text";
  if (type === "number" || type === "integer") return "number";
  if (type === "boolean") return "boolean";
  return type === "array" && isJsonObject(items) && items.type === "string" ? "list" : null;
}

const isTyped = ({ kind }: Field): boolean => kind !== "boolean" && kind !== "choice";

/** What a field's control holds for a value: its text, where that is typed. Null stands for "not set". */
export function toInput(field: Field, value: unknown): unknown {
  const shown = value ?? field.default ?? null;
  if (!isTyped(field)) return shown;
  if (field.kind === "secret" && shown === SECRET_MARKER) return "";
  return Array.isArray(shown) ? shown.join("\n") : String(shown ?? "");
}

export function fromInput(field: Field, input: unknown): unknown {
  return isTyped(field) && typeof input === "string" ? fromText(field, input) : input;
}

/**
 * What to save for the text in a field, where null deletes. Text that is no number is sent as it is, so that the
 * schema refuses it in its own words.
 */
function fromText({ kind, default: fallback }: Field, text: string): unknown {
  if (kind === "number") {
    if (text.trim() === "") return null;
    return Number.isFinite(Number(text)) ? Number(text) : text;
  }
  const value = kind === "list" ? text.split("\n").filter((line) => line.trim() !== "") : text;
  // Deleting would bring the default back, and so make it impossible to empty the field.
  return value.length === 0 && fallback === undefined ? null : value;
}
