import { Refusal } from "@trestle/protocol/refusal";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";

/**
 * Parses a file's text, and names the place of a mistake. `jsonc` allows comments, trailing commas and an empty
 * file, which gives undefined.
 */
export function parseJson(path: string, text: string, dialect: "json" | "jsonc"): unknown {
  const errors: ParseError[] = [];
  const lenient = dialect === "jsonc";
  const options = { allowTrailingComma: lenient, allowEmptyContent: lenient, disallowComments: !lenient };
  const value: unknown = parse(text, errors, options);
  const [first] = errors;
  if (!first) return value;
  const lines = text.slice(0, first.offset).split(/\r\n?|\n/);
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  const problem = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  const fix = lenient ? "Correct it there, or move the file away to use the defaults" : "Correct it there";
  throw new Refusal("BAD_REQUEST", `${path} is not valid JSON: ${problem} at ${place}. ${fix}.`);
}
