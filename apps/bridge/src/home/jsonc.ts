import { Refusal } from "@trestle/protocol/refusal";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";

/** Parses JSON as people write it, with comments and trailing commas. Undefined if there is nothing in it. */
export function parseJsonc(path: string, text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value;
  const lines = text.slice(0, first.offset).split(/\r\n?|\n/);
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  const problem = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  throw new Refusal(
    "BAD_REQUEST",
    `${path} is not valid JSON: ${problem} at ${place}. Correct it there, or move the file away to use the defaults.`,
  );
}
