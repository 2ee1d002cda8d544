import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { TextMatch, TextMatches, TextSearch } from "@trestle/protocol/text-search";
import { Changes } from "@trestle/system/changes";
import { holderOf, leadOf, type ThreadCheckout } from "../checkouts.ts";
import { GitFailure, gitBytes, gitList } from "../git/git.ts";
import { pathspecsOf } from "./path-filter.ts";

const SHOWN_BYTES = 500;
const LEAD_BYTES = 100;
const PATHS_AT_ONCE = 200;
const FIELDS = ["path", "line", "column", "text"].length;
const NEWLINE = 10;
/** With this before a pattern, `$` matches before a carriage return too. */
const ANY_LINE_END = "(*ANYCRLF)";

/** Searches the files that git tracks or would add, or outside a repository all that no .gitignore names. */
export async function* grep(
  folder: string,
  checkouts: ThreadCheckout[],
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
  const stop = AbortSignal.any([enough.signal, late, signal ?? []].flat());
  const searchAll = async (): Promise<void> => {
    if (checkouts.length === 0) await runPasses(folder, false, search, add, stop);
    for (const checkout of checkouts) {
      const paths = pathsWithin(checkouts, checkout, search.paths);
      const hear = (match: TextMatch): void => add({ ...match, path: leadOf(checkout) + match.path });
      if (paths) await runPasses(checkout.folder, true, { ...search, paths }, hear, stop);
    }
  };
  searchAll().then(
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

/** A path that begins with a repository's folder is about that one, and any other about each. Null if all are about others. */
function pathsWithin(all: ThreadCheckout[], checkout: ThreadCheckout, paths: string[]): string[] | null {
  const own = paths.flatMap((written) => {
    const mark = written.startsWith("!") ? "!" : "";
    const holder = holderOf(all, written.slice(mark.length));
    if (!holder?.checkout.repository) return written;
    return holder.checkout === checkout ? `${mark}./${holder.path}` : [];
  });
  const wants = (list: string[]): boolean => list.some((path) => !path.startsWith("!"));
  return wants(paths) && !wants(own) ? null : own;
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
    gitBytes(
      folder,
      ["grep", ...walk, ...flags, "-e", regex ? ANY_LINE_END + text : text, "--", ...pathspecs],
      {
        // In git's usual locale here, É and é would differ, and a dot would match half of one.
        env: { LC_ALL: "C.UTF-8" },
        config: ["grep.fullName=false", "color.grep=false"],
        onStdout: createParser(hear),
        signal,
      },
    ).catch((error: unknown) => {
      if (!(error instanceof GitFailure)) throw error;
      const reason = /^fatal: (?:-e option, )?(.*)/ms.exec(error.stderr)?.[1];
      // Without that, it found nothing, or could not open some file.
      if (reason) throw new Refusal("BAD_REQUEST", `The search failed: ${reason.replace(ANY_LINE_END, "")}`);
    });

  const wanted = pathspecsOf(paths);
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
