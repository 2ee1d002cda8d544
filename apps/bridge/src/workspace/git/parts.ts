import { createHash } from "node:crypto";
import { relative, resolve } from "node:path";
import { Refusal } from "@trestle/protocol/refusal";
import type { FilePart } from "@trestle/protocol/review";
import { isShownAs, type RawPath, rawPath } from "./raw-paths.ts";
import type { TreeChange } from "./trees.ts";

/** Differs whenever either side of a change does. */
export const versionOf = ({ before, after }: TreeChange): string =>
  [before?.blob.slice(0, 12), after?.blob.slice(0, 12), after?.mode].join("-");

/** Whether its hunks can be taken one by one. */
export const isDivisible = ({ before, after, lines }: TreeChange): boolean =>
  lines !== null && [before, after].every((entry) => entry?.mode.startsWith("100"));

export const versionOfAll = (changes: TreeChange[]): string =>
  createHash("sha256")
    .update(
      changes
        .map((change) => `${change.oldPath}\0${change.path}\0${change.after?.blob}${change.after?.mode}`)
        .join("\0"),
    )
    .digest("hex")
    .slice(0, 16);

/** The changes that a part names: one file, by either of its names, or all that is in a folder. */
export function changesNamed(
  folder: string,
  changes: TreeChange[],
  { path: written, version, hunks }: FilePart,
): TreeChange[] {
  const path = relative(folder, resolve(folder, written)) || ".";
  const raw = rawPath(path);
  const inside = path === "." ? "" : `${raw}/`;
  const isNamed = (name: RawPath): boolean =>
    isShownAs(name, path, raw) || (version === undefined && name.startsWith(inside));
  const found = changes.filter((change) => isNamed(change.path) || isNamed(change.oldPath));
  const [first] = found;
  if (!first) throw new Refusal("NOT_FOUND", `${path} is not among these changes.`);
  if (version !== undefined && versionOf(first) !== version)
    throw new Refusal(
      "CONFLICT",
      `${path} has changed since it was shown, so nothing was done. Look at it again.`,
    );
  if (hunks && !isDivisible(first)) throw new Refusal("BAD_REQUEST", `${path} can only be taken as a whole.`);
  return found;
}
