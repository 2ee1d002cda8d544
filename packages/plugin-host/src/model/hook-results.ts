import { LIMITS } from "@trestle/protocol/limits";
import type { Hooks } from "@trestle/protocol/plugin-api/members";
import { QuestionValues } from "@trestle/protocol/question";
import { z } from "zod";

const Text = z.string().max(LIMITS.promptCharacters).regex(/\S/);
const Line = z
  .string()
  .regex(/\S/)
  .transform((text) => text.slice(0, 300));

const oneOf = <const Options extends readonly z.ZodType[]>(options: Options, shapes: string) =>
  z.union(options, `It must answer with nothing, or with ${shapes}.`);

/** Built when a hook answers, which most starts never see. */
const RESULTS: { [Name in keyof Hooks]?: () => z.ZodType<ReturnType<Hooks[Name]>> } = {
  "turns.beforeDispatch": () =>
    oneOf(
      [z.strictObject({ append: Text }), z.strictObject({ text: Text }), z.strictObject({ block: Line })],
      "{append}, {text} or {block}, holding text that is not blank",
    ),
  "turns.onRuntimeRequest": () =>
    oneOf(
      [
        z.strictObject({ decision: z.enum(["allow", "deny"]), reason: Line.optional() }),
        z.strictObject({ answers: QuestionValues }),
        z.strictObject({ alwaysAllow: Line }),
      ],
      '{decision: "allow" | "deny"}, {answers} or {alwaysAllow}',
    ),
  "slashCommands.register": () =>
    oneOf(
      [z.strictObject({ prompt: Text }), z.strictObject({ reply: Text })],
      "{prompt} or {reply}, holding text that is not blank",
    ),
  "http.route": () =>
    z.strictObject({ status: z.int().min(200).max(599).optional(), body: z.json().optional() }),
};

/** Null for no answer, and for a hook whose answer is not read. */
export function readResult<Name extends keyof Hooks>(
  member: Name,
  answer: unknown,
): ReturnType<Hooks[Name]> | null {
  const parsed = RESULTS[member]?.().nullish().safeParse(answer);
  if (parsed?.error) throw new Error(z.prettifyError(parsed.error).replace(/^✖ /, "").slice(0, 500));
  return parsed?.data ?? null;
}
