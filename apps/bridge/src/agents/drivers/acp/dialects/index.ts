import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import type { Dialect } from "./dialect.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

const DIALECTS = [claude, codex, gemini, opencode];
const STANDARD: Dialect = { name: "" };

export const dialectNamed = (name: string | null): Dialect =>
  DIALECTS.find((one) => one.name === name) ?? STANDARD;

/** `words` are programs, packages or the agent's own name, with any folder or scope in front. */
export function recognise(words: string[]): string | null {
  const names = words.map((word) => (word.split("/").at(-1) ?? "").toLowerCase());
  return DIALECTS.find(({ name }) => names.some((word) => word.split(/[-@. ]/)[0] === name))?.name ?? null;
}
