import { homedir } from "node:os";
import { plainCommands } from "./shell.ts";

export type Verdict = "allow" | "deny" | "ask";

export type Rule = { verdict: Verdict; text: string } & ({ words: string[] } | { glob: string });

const LINE = /^(allow|deny|ask)\s+(command|path)\s+(\S.*)$/;

export const fromHome = (path: string): string => path.replace(/^~(?=\/|$)/, () => homedir());

/** With a last `/`, it names all that is in a folder. */
const globOf = (pattern: string): string =>
  fromHome(pattern.normalize()).replace(/^\.\//, "").replace(/\/$/, "/**");

/** Throws for the first line that is no rule. */
export function parseRules(source: string): Rule[] {
  return source.split(/\r\n?|\n/).flatMap((line, index): Rule | [] => {
    const text = line.trim();
    if (text === "" || text.startsWith("#")) return [];
    const [, verdict, kind, pattern = ""] = LINE.exec(text) ?? [];
    if (!verdict)
      throw new Error(
        `Line ${index + 1} must be "allow", "deny" or "ask", then "command" or "path", then a pattern.`,
      );
    if (kind === "path") return { verdict: verdict as Verdict, text, glob: globOf(pattern) };
    const [words, second] = plainCommands(pattern) ?? [];
    if (!words || second)
      throw new Error(
        `Line ${index + 1} must name one plain command, with no variable, pipe or redirection.`,
      );
    return { verdict: verdict as Verdict, text, words };
  });
}
