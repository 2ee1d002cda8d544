const WORD = /(?:[^\s'"\\$`(){}<>&|;#!]|'[^']*'|"[^"\\$`!]*")+/y;
const BLANK = /[ \t]+/y;
const SEPARATOR = /&&|\|\||[;|\n]/y;
/** These write no file. */
const HARMLESS_REDIRECTION = /(?:2>&1|[12]?> ?\/dev\/null)(?=[ \t\n;|]|&&|$)/y;

/**
 * The words of each command in a line. Null for a line that does more than run those words, as with a variable, a
 * substitution or a redirection, since only a shell could tell what that comes to.
 */
export function plainCommands(line: string): string[][] | null {
  const commands: string[][] = [[]];
  let at = 0;
  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const [text] = pattern.exec(line) ?? [];
    at += text?.length ?? 0;
    return text;
  };
  while (at < line.length) {
    if (take(BLANK) ?? take(HARMLESS_REDIRECTION)) continue;
    if (take(SEPARATOR)) {
      commands.push([]);
      continue;
    }
    const word = take(WORD);
    if (word === undefined) return null;
    commands.at(-1)?.push(word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
  }
  return commands.filter((words) => words.length > 0);
}

/** Whatever in a line could be a command, in quotes and substitutions too. */
export const possibleCommands = (line: string): string[][] =>
  line
    .replace(/['"\\]/g, "")
    .split(/[;|&\n`(){}<>]/)
    .map((part) => part.split(/\s+/).filter(Boolean));

/** A line without what is only text to the shell: its here-documents, and what is in quotes. */
export const unquoted = (line: string): string =>
  line.replace(/<<-?\s*(['"]?)(\w+)\1.*?(\n\s*\2\b|$)/gs, "").replace(/'[^']*'|"[^"]*"/g, "_");

const WRAPPER = /^(sudo|doas|env|command|exec|time|nice|nohup|xargs|then|do|else|-.*|\w+=.*)$/;

/** From the program that is really run. */
export const unwrapped = (words: string[]): string[] =>
  words.slice(
    Math.max(
      0,
      words.findIndex((word) => !WRAPPER.test(word)),
    ),
  );

export const quote = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
