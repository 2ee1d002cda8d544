import { Refusal } from "@trestle/protocol/refusal";
import { gitBytes } from "./git.ts";
import { type Repository, readBlob, writeBlob } from "./trees.ts";

const HUNK_CONTEXT = 3;

/** The difference of two blobs, in Latin-1 so that every byte is kept. No preference of the user's changes it. */
export async function patchOf(
  { root, env }: Repository,
  blobs: string[],
  ...flags: string[]
): Promise<string> {
  const fixed = ["--text", "--no-color", "--no-ext-diff", "--no-textconv", "--diff-algorithm=myers"];
  const shape = ["--indent-heuristic", `--unified=${HUNK_CONTEXT}`, "--inter-hunk-context=0"];
  return (await gitBytes(root, ["diff", ...fixed, ...shape, ...flags, ...blobs, "--"], { env })).toString(
    "latin1",
  );
}

/** The content of the first blob with only some of the hunks that lead to the second. They count from 0. */
export async function applyHunks(
  repository: Repository,
  blobs: [before: string, after: string],
  hunks: number[],
  take: "those" | "the-others",
): Promise<Buffer> {
  const [before = [], after = []] = await Promise.all(
    blobs.map(
      async (blob) => (await readBlob(repository, blob)).toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [],
    ),
  );
  const headers = [
    ...(await patchOf(repository, blobs)).matchAll(/\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/g),
  ];
  const unknown = hunks.find((hunk) => hunk >= headers.length);
  if (unknown !== undefined) throw new Refusal("NOT_FOUND", `This file's change has no hunk ${unknown + 1}.`);
  const parts: string[] = [];
  let position = 0;
  for (const [hunk, [, oldStart, oldCount, newStart, newCount]] of headers.entries()) {
    if (hunks.includes(hunk) !== (take === "those")) continue;
    const [from, to] = rangeOf(oldStart, oldCount);
    parts.push(before.slice(position, from).join(""), after.slice(...rangeOf(newStart, newCount)).join(""));
    position = to;
  }
  return Buffer.from(parts.join("") + before.slice(position).join(""), "latin1");
}

/** An empty range names the line before it. */
function rangeOf(start = "0", count = "1"): [from: number, to: number] {
  const from = Number(start) - Number(count !== "0");
  return [from, from + Number(count)];
}

export const emptyBlob = (repository: Repository): Promise<string> => writeBlob(repository, Buffer.alloc(0));
