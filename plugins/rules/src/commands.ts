import { basename } from "node:path";
import type { Rule } from "./rules.ts";
import { unwrapped } from "./shell.ts";

const fits = (pattern: string, word: string): boolean =>
  new RegExp(`^${pattern.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`, "s").test(word);

/** A last `*` stands for any further words, and one within a word for any characters. */
export function matchesCommand(rule: Rule, words: string[]): boolean {
  if (!("words" in rule)) return false;
  const isOpen = rule.words.at(-1) === "*";
  const wanted = isOpen ? rule.words.slice(0, -1) : rule.words;
  return (
    (isOpen ? words.length >= wanted.length : words.length === wanted.length) &&
    wanted.every((pattern, index) => fits(pattern, words[index] ?? ""))
  );
}

/** Also behind "sudo" or "env", and by the program's whole path. */
export const runs = (rule: Rule, words: string[]): boolean =>
  [words, unwrapped(words)].some(([program = "", ...rest]) =>
    [program, basename(program)].some((first) => matchesCommand(rule, [first, ...rest])),
  );

/** Whether the rule's words come in their order, whatever is between them, as in "git -C . push". */
export function mayRun(rule: Rule, words: string[]): boolean {
  if (!("words" in rule)) return false;
  let next = 0;
  const wanted = rule.words.filter((pattern) => pattern !== "*");
  for (const word of words)
    if ([word, basename(word)].some((each) => fits(wanted[next] ?? "", each))) next += 1;
  return next >= wanted.length;
}
