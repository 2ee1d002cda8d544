import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { TextMatch, TextMatches, TextSearch } from "@trestle/protocol/text-search";
import { Changes } from "@trestle/system/changes";
import { GitFailure, gitBytes, gitList } from "../git/git.ts";

const SHOWN_BYTES = 500;
const LEAD_BYTES = 100;
const PATHS_AT_ONCE = 200;
const FIELDS = ["path", "line", "column", "text"].length;
const NEWLINE = 10;

/** Searches the files that git tracks or would add, or outside a repository all that no .gitignore names. */
export async function* grep(
  folder: string,
  isRepository: boolean,
  search: TextSearch,
  signal: AbortSignal | undefined,
): AsyncGenerator<TextMatches> {
  const [found, news, enough] = [[] as TextMatch[], new Changes(), new AbortController()];
  const late = AbortSignal.timeout(LIMITS.textSearchSeconds * 1000);
  let ending: { error?: unknown } | undefined;
  const add = (match: TextMatch): void => {
    if (found.length < LIMITS.textMatches) found.push(match);
    else enough.abort();
    news.notify();
  };
  const end = (outcome: { error?: unknown }): void => {
    ending = outcome;
    news.notify();
  };
  runPasses(
    folder,
    isRepository,
    search,
    add,
    AbortSignal.any([enough.signal, late, signal ?? []].flat()),
  ).then(
    () => end({}),
    (error: unknown) => end({ error }),
  );
  try {
    let sent = 0;
    for await (const _ of news.follow(signal)) {
      const matches = found.slice(sent);
      sent = found.length;
      if (enough.signal.aborted) return yield { matches, end: "cut" };
      if (ending && !ending.error) return yield { matches, end: "complete" };
      const error = ending?.error;
      if (matches.length > 0) yield { matches };
      if (error && late.aborted)
        throw new Refusal("PRECONDITION_FAILED", "The search took too long. Narrow it to fewer files.");
      if (error) throw error;
    }
  } finally {
    enough.abort();
  }
}

async function runPasses(
  folder: string,
  isRepository: boolean,
  { text, regex, ignoreCase, paths }: TextSearch,
  onMatch: (match: TextMatch) => void,
  signal: AbortSignal,
): Promise<void> {
  const flags = ["-z", "-I", "--line-number", "--column", regex ? "-P" : "-F", ignoreCase ? "-i" : []].flat();
  // Git follows no symlink when it walks a folder, as it would to read the tracked files.
  const pass = (walk: string[], pathspecs: string[], hear = onMatch): Promise<unknown> =>
    gitBytes(folder, ["grep", ...walk, ...flags, "-e", text, "--", ...pathspecs], {
      // In git's usual locale here, É and é would differ, and a dot would match half of one.
      env: { LC_ALL: "C.UTF-8" },
      config: ["grep.fullName=false", "color.grep=false"],
      onStdout: createParser(hear),
      signal,
    }).catch((error: unknown) => {
      if (!(error instanceof GitFailure)) throw error;
      const reason = /^fatal: (?:-e option, )?(.*)/ms.exec(error.stderr)?.[1];
      // Without that, it found nothing, or could not open some file.
      if (reason) throw new Refusal("BAD_REQUEST", `The search failed: ${reason}`);
    });

  // With "./" before it, a name that begins with a colon is not read as a pathspec's magic.
  const wanted = paths.map((path) => (path.startsWith("!") ? `:(exclude)./${path.slice(1)}` : `./${path}`));
  if (paths.every((path) => path.startsWith("!"))) wanted.push(".");
  await pass([isRepository ? "--untracked" : "--no-index", "--exclude-standard"], wanted);
  if (!isRepository) return;
  // That walk passes over a file which an ignore rule names, even if it is tracked.
  const listing = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard", "--deduplicate"];
  const missed = await gitList(folder, [...listing, "--", ...wanted]);
  while (missed.length > 0) {
    const some = missed.splice(0, PATHS_AT_ONCE);
    await pass(
      ["--untracked", "--no-exclude-standard"],
      some.map((path) => `:(literal)${path}`),
      // An ignored folder may have taken a tracked file's place.
      (match) => some.includes(match.path) && onMatch(match),
    );
  }
}

/** Git ends each field of a match with a NUL, and the last with a newline. */
function createParser(onMatch: (match: TextMatch) => void): (chunk: Buffer) => void {
  let fields: Buffer[] = [];
  let pieces: Buffer[] = [];
  return (chunk) => {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(fields.length < FIELDS - 1 ? 0 : NEWLINE, start);
      pieces.push(chunk.subarray(start, end < 0 ? undefined : end));
      if (end < 0) return;
      fields.push(Buffer.concat(pieces));
      [pieces, start] = [[], end + 1];
      const [path, line, column, text] = fields;
      if (!text) continue;
      onMatch({ path: `${path}`, line: Number(line), text: partOf(text, Number(column) - 1) });
      fields = [];
    }
  };
}

function partOf(line: Buffer, offset: number): string {
  const from = line.length > SHOWN_BYTES ? Math.max(0, offset - LEAD_BYTES) : 0;
  const text = new TextDecoder().decode(line.subarray(from, from + SHOWN_BYTES)).replace(/\r$/, "");
  // A cut may fall within a character.
  const start = from > 0 ? text.replace(/^\uFFFD*/, "…") : text;
  return from + SHOWN_BYTES < line.length ? start.replace(/\uFFFD?$/, "…") : start;
}
