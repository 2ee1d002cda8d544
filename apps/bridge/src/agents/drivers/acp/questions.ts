import type { Choice } from "@trestle/protocol/provider";
import { type Question, type QuestionField, QuestionValues } from "@trestle/protocol/question";
import { z } from "zod";

const bound = z.number().nullish();
const text = z.string().nullish();

const Titled = z.array(z.object({ const: z.string(), title: text, description: text })).nullish();
const Choices = z.object({ enum: z.array(z.string()).nullish(), oneOf: Titled, anyOf: Titled });

const Property = Choices.extend({
  type: z.enum(["string", "number", "integer", "boolean", "array"]),
  title: text,
  description: text,
  format: text,
  default: QuestionValues.unwrap().valueType.nullish(),
  items: Choices.nullish(),
  ...{ minimum: bound, maximum: bound, minLength: bound, maxLength: bound, minItems: bound, maxItems: bound },
  /** Each agent marks a secret under its own name. */
  _meta: z.record(z.string(), z.object({ isSecret: z.boolean().optional() }).catch({})).nullish(),
});

export const Elicitation = z.object({
  sessionId: text,
  elicitationId: text,
  message: z.string(),
  url: z.url({ protocol: /^https?$/ }).optional(),
  requestedSchema: z
    .object({ properties: z.record(z.string(), Property).nullish(), required: z.array(z.string()).nullish() })
    .optional(),
});

export function questionOf({ message, url, requestedSchema: schema }: z.infer<typeof Elicitation>): Question {
  const fields = Object.entries(schema?.properties ?? {}).map(([key, property]) =>
    fieldOf(key, property, schema?.required?.includes(key) ?? false),
  );
  return { message, fields, url: url ?? null };
}

function fieldOf(key: string, property: z.infer<typeof Property>, required: boolean): QuestionField {
  const { type, title, description, format, items, _meta } = property;
  const choices = choicesOf(items ?? property);
  const isSecret = format === "password" || Object.values(_meta ?? {}).some((marks) => marks.isSecret);
  const typed = isSecret ? "secret" : "text";
  const single = type === "string" ? (choices.length > 0 ? "choice" : typed) : type;
  return {
    ...{ key, required, choices },
    title: title ?? key,
    description: description ?? null,
    kind: single === "array" ? "choices" : single,
    default: property.default ?? undefined,
    least: property.minimum ?? property.minLength ?? property.minItems ?? undefined,
    most: property.maximum ?? property.maxLength ?? property.maxItems ?? undefined,
  };
}

function choicesOf({ enum: plain, oneOf, anyOf }: z.infer<typeof Choices>): Choice[] {
  const titled = oneOf ?? anyOf ?? (plain ?? []).map((id) => ({ const: id, title: id, description: null }));
  return titled.map(({ const: id, title, description }) => ({
    id,
    label: title ?? id,
    description: description ?? null,
  }));
}
