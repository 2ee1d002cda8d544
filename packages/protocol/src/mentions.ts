const MENTION = /(?<=^|\s)@(?:"((?:[^"\\]|\\.)+)"|(\S+))/g;
const SENTENCE_MARKS = ".,;:!?)";

/** How a file is named in a message: `@src/app.ts`, or `@"my file.txt"` where the bare name would be misread. */
export function formatMention(path: string): string {
  const plain = !/[\s"]/.test(path) && withoutSentenceMarks(path) === path;
  return plain ? `@${path}` : `@"${path.replace(/["\\]/g, "\\$&")}"`;
}

export function findMentions(text: string): string[] {
  const paths = Array.from(
    text.matchAll(MENTION),
    ([, quoted, bare = ""]) => quoted?.replace(/\\(["\\])/g, "$1") ?? withoutSentenceMarks(bare),
  );
  return [...new Set(paths.filter(Boolean))];
}

function withoutSentenceMarks(word: string): string {
  // A pattern anchored at the end would take quadratic time over a long run of them.
  return word.slice(0, word.split("").findLastIndex((character) => !SENTENCE_MARKS.includes(character)) + 1);
}
