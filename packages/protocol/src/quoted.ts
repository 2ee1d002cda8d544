const CONTROLS = /[^\P{Cc}\n\t]/gu;

/** A block that nothing in the text can end, and in which no control character reaches an agent's terminal. */
export function quoted(heading: string, text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${heading}\n${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`.replace(CONTROLS, "");
}

/** For text that a program or a page wrote. After a space, an @ would hand the agent the file that it names. */
export const withoutMentions = (text: string): string =>
  // Control characters go first, since one could stand between the two.
  text.replace(CONTROLS, "").replace(/(?<=^|\s)@/g, "\\@");
