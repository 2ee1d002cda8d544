// A line as editors, GitHub and TypeScript write it.
const POSITION = /(?:(?::|#L)(\d+)(?:[:-]L?\d+)?|\((\d+),\d+\))$/;
// A bare "name.part" is more often code than a file, unless it ends as source files do.
const PATH =
  /^[^\s:()*<>]*(?:\/[^\s:()*<>/]*\.[a-z]\w*|[\p{L}\w]\.(?:[cm]?[jt]sx?|json|md|py|rs|go|rb|java|kt|swift|[ch]|cpp|cs|php|s?css|html|vue|svelte|sql|sh|toml|ya?ml|txt)|(?:^|\/)(?:Makefile|Dockerfile|\.(?:env|gitignore|npmrc)))$/iu;
const SITE = /^(?:www\.|[\w.-]+\.(?:com|org|net|io|dev)\/)/i;
/** A folder in brackets, as routers name some. */
const GROUP = /\(([\w.-]+)\)\//g;
const PRODUCT = /^[A-Z][a-z]+\.js$/;
const WORD = /[^\s"'`<>[\]{}(),;=|]{3,300}(?:\(\d+,\d+\))?/g;
const MOST_FOUND = 300;

export function splitPosition(written: string): { path: string; line: number | undefined } {
  const [, line, other] = POSITION.exec(written) ?? [];
  return {
    path: written.replace(POSITION, "").replace(/^file:\/\//, ""),
    line: Number(line ?? other) || undefined,
  };
}

export const looksLikePath = (text: string): boolean =>
  text.length < 300 && !SITE.test(text) && PATH.test(splitPosition(text).path.replace(GROUP, "$1/"));

/** The paths in running text, without the punctuation after them. */
export function findPaths(text: string): { path: string; index: number }[] {
  const found: { path: string; index: number }[] = [];
  for (const { 0: word, index } of text.matchAll(WORD)) {
    const lead = word.startsWith("@") ? 1 : 0;
    const path = word.slice(lead).replace(/[.:!?]+$/, "");
    if (/[./]|file$/.test(path) && looksLikePath(path) && !PRODUCT.test(path))
      found.push({ path, index: index + lead });
    if (found.length === MOST_FOUND) break;
  }
  return found;
}
