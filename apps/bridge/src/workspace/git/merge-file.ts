import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { GitFailure, gitBytes } from "./git.ts";

export type MergeSides = Record<"ours" | "base" | "theirs", Buffer | string>;

/** Joins the changes that two sides made to one text. Where they clash, `isClean` is false and the text has markers. */
export async function mergeFile(
  sides: MergeSides,
  ...flags: string[]
): Promise<{ content: Buffer; isClean: boolean }> {
  const names = ["ours", "base", "theirs"] as const;
  const scratch = await mkdtemp(join(tmpdir(), "trestle-merge-"));
  const chunks: Buffer[] = [];
  try {
    for (const name of names) await writeFile(join(scratch, name), sides[name]);
    const onStdout = (chunk: Buffer): void => void chunks.push(chunk);
    await gitBytes(scratch, ["merge-file", "--stdout", ...flags, ...names], { onStdout });
    return { content: Buffer.concat(chunks), isClean: true };
  } catch (error) {
    if (error instanceof GitFailure) return { content: Buffer.concat(chunks), isClean: false };
    throw error;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
