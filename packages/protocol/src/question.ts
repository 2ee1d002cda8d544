import { z } from "zod";
import { LIMITS } from "./limits.ts";
import type { Choice } from "./provider.ts";

const Text = z.string().max(LIMITS.promptCharacters);

export const QuestionValues = z.lazy(() =>
  z.record(z.string(), z.union([Text, z.number(), z.boolean(), z.array(Text)])),
);
export type QuestionValues = z.infer<typeof QuestionValues>;
export type QuestionValue = QuestionValues[string];

export interface QuestionField {
  key: string;
  title: string;
  description: string | null;
  required: boolean;
  /** `choice` takes one of `choices`, and `choices` a list of them. */
  kind: "choice" | "choices" | "text" | "secret" | "number" | "integer" | "boolean";
  choices: Choice[];
  default?: QuestionValue;
  /** Bounds on a number, on a text's length or on how many are chosen. */
  least?: number;
  most?: number;
}

/** Something that an agent asks the user, as a form. */
export interface Question {
  message: string;
  fields: QuestionField[];
  /** A web page to visit first, such as to sign in to an MCP server. */
  url: string | null;
}

const EXPECTED: Record<QuestionField["kind"], string> = {
  choice: "one of",
  choices: "a list out of",
  text: "text",
  secret: "text",
  number: "a number",
  integer: "a whole number",
  boolean: "true or false",
};

/** Null if the field can take it. */
export function problemWith(field: QuestionField, value: QuestionValue | undefined): string | null {
  const { kind, choices, least = -Infinity, most = Infinity } = field;
  if (value === undefined) return field.required ? "needs an answer" : null;
  const isChoice = (id: QuestionValue): boolean => choices.some((choice) => choice.id === id);
  const fits = {
    choice: isChoice(value),
    choices: Array.isArray(value) && value.every(isChoice),
    text: typeof value === "string",
    secret: typeof value === "string",
    number: typeof value === "number",
    integer: Number.isInteger(value),
    boolean: typeof value === "boolean",
  }[kind];
  if (!fits)
    return `takes ${[EXPECTED[kind], choices.map(({ id }) => JSON.stringify(id)).join(", ")].join(" ").trim()}`;
  if (typeof value === "boolean") return null;
  const size = typeof value === "number" ? value : value.length;
  const unit = typeof value === "string" ? " characters" : "";
  if (size < least) return `needs at least ${least}${unit}`;
  return size > most ? `takes at most ${most}${unit}` : null;
}
