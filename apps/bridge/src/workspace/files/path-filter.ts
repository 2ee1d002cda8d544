import { Refusal } from "@trestle/protocol/refusal";

const MOST_PATTERNS = 500;

/** Turns the paths that a user gives a search, written as editors take them, into git's pathspecs. */
export function pathspecsOf(paths: string[]): string[] {
  const specs = paths.flatMap((written) => {
    const magic = written.startsWith("!") ? ":(glob,exclude)" : ":(glob)";
    // Brackets are far more often a part of a name, as in a router's folders, than a class of characters.
    return alternativesOf(written.replace(/^!/, "").replaceAll("[", "\\["))
      .map((path) => ({ path: path.replace(/\/+$/, ""), anywhere: !/\/.|^\.\/?$/.test(path) }))
      .flatMap(({ path, anywhere }) => (anywhere ? [`./${path}`, `**/${path}`] : `./${path}`))
      .flatMap((pattern) => [magic + pattern, `${magic + pattern}/**`]);
  });
  return paths.every((path) => path.startsWith("!")) ? [...specs, "."] : specs;
}

/** `a.{b,c}` is `a.b` and `a.c`. */
function alternativesOf(pattern: string): string[] {
  const [, before, choices, after] = /^(.*)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(pattern) ?? [];
  if (choices === undefined) return [pattern];
  const all: string[] = [];
  for (const choice of choices.split(","))
    if (all.push(...alternativesOf(before + choice + after)) > MOST_PATTERNS)
      throw new Refusal("BAD_REQUEST", `A path can have ${MOST_PATTERNS} alternatives at most.`);
  return all;
}
