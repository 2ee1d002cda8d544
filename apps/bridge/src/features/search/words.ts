// These scripts put no spaces between words, so each character is indexed as a word, with an invisible gap.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu;
export const GAP = "\u200b";

export const indexable = (text: string): string =>
  text.replace(/\p{Cc}/gu, " ").replace(UNSPACED, `${GAP}$&${GAP}`);

/** Every word must appear, as the start of one. Quoted words must appear together. Nothing else is syntax. */
export function toMatch(query: string): string {
  const terms = Array.from(
    indexable(query).matchAll(/"([^"]*)"|[^\s"]+/g),
    ([word, phrase]) => phrase ?? word,
  );
  return terms
    .filter((term) => /[\p{L}\p{N}]/u.test(term))
    .map((term) => `"${term}"*`)
    .join(" ");
}
