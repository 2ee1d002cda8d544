import { Refusal } from "@trestle/protocol/refusal";
import { gitOrNull } from "./git.ts";

const SLUG_CHARACTERS = 40;

/** Safe as a folder's name and as part of a branch's. */
export function slug(text: string): string {
  const words =
    text
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const joined = words.join("-");
  if (joined.length <= SLUG_CHARACTERS) return joined || "thread";
  return joined.slice(0, SLUG_CHARACTERS + 1).replace(/-[^-]*$|.$/, "");
}

/** Git keeps branches as files, so `release` and `release/1` cannot both exist, nor two spellings on macOS. */
export function findClash(name: string, existing: string[]): string | undefined {
  const wanted = `${name.toLowerCase()}/`;
  return existing.find((branch) => {
    const taken = `${branch.toLowerCase()}/`;
    return taken.startsWith(wanted) || wanted.startsWith(taken);
  });
}

export function uniqueBranch(name: string, existing: string[]): string {
  // No suffix gets past a branch that has the name of one of this name's folders.
  const blocked = existing.some((branch) => name.toLowerCase().startsWith(`${branch.toLowerCase()}/`));
  const stem = blocked ? name.replaceAll("/", "-") : name;
  for (let attempt = 1; ; attempt++) {
    const candidate = attempt === 1 ? stem : `${stem}-${attempt}`;
    if (!findClash(candidate, existing)) return candidate;
  }
}

/** The name that the user asked for if git allows it, and otherwise its slug. */
export async function validBranchName(folder: string, request: string): Promise<string> {
  const special = /^-|^(HEAD|@)$|\0/.test(request);
  const valid = !special && (await gitOrNull(folder, ["check-ref-format", `refs/heads/${request}`])) !== null;
  return valid ? request : slug(request);
}

export async function requestedBranch(folder: string, request: string, existing: string[]): Promise<string> {
  const name = await validBranchName(folder, request);
  const clash = findClash(name, existing);
  if (clash === undefined) return name;
  const cause = clash === name ? "it exists already" : `git cannot have it beside the branch "${clash}"`;
  throw new Refusal("CONFLICT", `The branch "${name}" cannot be made: ${cause}. Choose another name.`);
}
