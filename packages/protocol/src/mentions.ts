const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|(\S+))/g;

/** How a file is named in a message: `@src/app.ts`, or `@"my file.txt"`. */
export function formatMention(path: string): string {
  return /\s/.test(path) ? `@"${path}"` : `@${path}`;
}

export function findMentions(text: string): string[] {
  const paths = Array.from(
    text.matchAll(MENTION),
    ([, quoted, bare = ""]) => quoted ?? bare.replace(/[.,;:!?]+$/, ""),
  );
  return [...new Set(paths)];
}
