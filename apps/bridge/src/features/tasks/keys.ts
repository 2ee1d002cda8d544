const FALLBACK_PREFIX = "TASK";

/** The initials of a name with several words, and otherwise its first three letters or digits. */
export function keyPrefix(projectName: string): string {
  const words = projectName
    .normalize("NFKD")
    .toUpperCase()
    .split(/[-_\s]/)
    .map((word) => word.replace(/[^A-Z0-9]/g, ""))
    .filter((word) => word !== "");
  return words.length > 1
    ? words.map((word) => word[0]).join("")
    : (words[0]?.slice(0, 3) ?? FALLBACK_PREFIX);
}
