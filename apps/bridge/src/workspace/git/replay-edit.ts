import { git } from "./git.ts";
import { type Repository, readBlob, writeBlob } from "./trees.ts";

/** The lines from `start` up to `end`, counted from 0, become `lines`. */
interface Splice {
  start: number;
  end: number;
  lines: string[];
}

const DIFF = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--text", "--histogram"];
const NO_CONTEXT = ["--unified=0", "--inter-hunk-context=0"];
const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm;

/**
 * Makes the edit from one blob to another in a third, and gives the resulting blob. Where the third differs in lines that
 * the edit changes, that run of lines is as after the edit. Git's own merge would treat neighbouring lines in that way too.
 */
export async function replayEdit(
  repository: Repository,
  { from, to, onto }: Record<"from" | "to" | "onto", string>,
): Promise<string> {
  const [lines, edits, differences] = await Promise.all([
    linesOf(repository, from),
    splicesBetween(repository, from, to),
    splicesBetween(repository, from, onto),
  ]);
  const apart = differences.filter(
    ({ start, end }) => !edits.some((edit) => edit.start < end && start < edit.end),
  );
  const pieces: string[][] = [];
  let passed = 0;
  for (const splice of [...apart, ...edits].sort((a, b) => a.start - b.start || a.end - b.end)) {
    pieces.push(lines.slice(passed, splice.start), splice.lines);
    passed = splice.end;
  }
  const joined = [...pieces, lines.slice(passed)]
    .flat()
    // What was a last line may be so no longer.
    .map((line, index, all) => (index === all.length - 1 || line.endsWith("\n") ? line : `${line}\n`));
  return writeBlob(repository, Buffer.from(joined.join(""), "latin1"));
}

async function linesOf(repository: Repository, blob: string): Promise<string[]> {
  return (await readBlob(repository, blob)).toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
}

async function splicesBetween(repository: Repository, from: string, to: string): Promise<Splice[]> {
  const { root, env } = repository;
  const [patch, lines] = await Promise.all([
    git(root, [...DIFF, ...NO_CONTEXT, from, to], { env }),
    linesOf(repository, to),
  ]);
  // A range of no lines is named by the line before it.
  const range = (first = "", length = "1"): [number, number] => {
    const start = Number(first) - (length === "0" ? 0 : 1);
    return [start, start + Number(length)];
  };
  return [...patch.matchAll(HUNK)].map(([, oldFirst, oldLength, newFirst, newLength]) => {
    const [start, end] = range(oldFirst, oldLength);
    return { start, end, lines: lines.slice(...range(newFirst, newLength)) };
  });
}
