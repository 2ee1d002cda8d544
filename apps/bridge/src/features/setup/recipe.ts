import { createHash } from "node:crypto";
import { lstatSync, statSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { splitCommandLine } from "@trestle/protocol/command-line";
import { KiB, MiB } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import { RECIPE_FILE, Recipe, type ScriptName } from "@trestle/protocol/workspace";
import { isInside, readTextFile } from "@trestle/system/files";
import { parseJson } from "@trestle/system/json";
import { saveFile } from "@trestle/system/synced-files";
import { applyEdits, modify } from "jsonc-parser";
import { z } from "zod";

const LARGEST_RECIPE_BYTES = 64 * KiB;
const LARGEST_SCRIPT_BYTES = MiB;
const INTERPRETER =
  /^(\.|source|exec|env|run|(ba|da|z|k|fi)?sh|node|tsx|bun|deno|python[\d.]*|ruby|perl|php)$/;

/** A repository chooses what this is: it could be huge, or a link to anywhere. */
function readRecipeText(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })) return "";
  if (!lstatSync(path).isFile() || statSync(path).size > LARGEST_RECIPE_BYTES)
    throw new Refusal("BAD_REQUEST", `${path} must be a plain file of at most 64 KiB.`);
  return readTextFile(path) ?? "";
}

export function readRecipe(folder: string): Recipe {
  const path = join(folder, RECIPE_FILE);
  const parsed = Recipe.safeParse(parseJson(path, readRecipeText(path), "jsonc") ?? {});
  if (parsed.success) return parsed.data;
  const problems = z.prettifyError(parsed.error);
  throw new Refusal("BAD_REQUEST", `${path} has a wrong value. Correct or remove it:\n${problems}`);
}

/** Keeps the file's comments and other keys. */
export function writeRecipe(folder: string, { setup, copy, run, check }: Recipe): void {
  const path = join(folder, RECIPE_FILE);
  const before = readRecipeText(path);
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  parseJson(path, before, "jsonc");
  let text = before.trim() === "" ? "{}\n" : before;
  for (const [key, value] of Object.entries({ setup, copy: copy.length > 0 ? copy : undefined, run, check }))
    text = applyEdits(text, modify(text, [key], value, { formattingOptions }));
  saveFile(path, text);
}

export const wordsOf = (command: string): string[] => splitCommandLine(command.replace(/[;&|<>()]/g, " "));

/** The words that a command runs as programs: the first of each part, and the script that an interpreter is given. */
function programsOf(command: string): string[] {
  return command.split(/[;&|()\n]/).flatMap((part) => {
    const words = wordsOf(part).filter((word) => !/^(-|\w+=)/.test(word));
    return words.filter((_, index) => index === 0 || INTERPRETER.test(basename(words[index - 1] ?? "")));
  });
}

/**
 * Which of the files that a command names are consented to with it. Setup runs unasked on files that nobody has seen.
 * A check is there to read the files that a thread changes, so only its scripts count. Run starts only on a click.
 */
const COVERED: Record<ScriptName, (command: string) => string[]> = {
  setup: wordsOf,
  check: programsOf,
  run: () => [],
};

export async function fingerprintOf(name: ScriptName, command: string, cwd: string): Promise<string> {
  const hash = createHash("sha256").update(JSON.stringify([name, command]));
  for (const word of COVERED[name](command)) {
    const path = resolve(cwd, word);
    const found = isInside(cwd, path) ? await stat(path).catch(() => null) : null;
    if (!found?.isFile()) continue;
    hash.update(`\0${word}\0${found.size}\0`);
    if (found.size <= LARGEST_SCRIPT_BYTES) hash.update(await readFile(path));
  }
  return hash.digest("hex");
}
