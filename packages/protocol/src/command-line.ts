const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\S)+/gs;
const QUOTED = /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/gs;

/** Splits as a shell does, at spaces outside quotes, and expands nothing. */
export function splitCommandLine(line: string): string[] {
  return (line.match(WORD) ?? []).map((word) =>
    word.replace(
      QUOTED,
      (_, double?: string, single?: string, escaped?: string) =>
        double?.replace(/\\(["\\$`])/g, "$1") ?? single ?? escaped ?? "",
    ),
  );
}

export function quoteWord(word: string): string {
  return /^[\w/.:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
