import { basename, join, relative, resolve } from "node:path";
import { RECIPE_FILE } from "@trestle/protocol/workspace";
import { parse } from "jsonc-parser";
import { type Checkouts, leadOf, type ThreadCheckout } from "../../workspace/checkouts.ts";
import { shownPath } from "../../workspace/git/raw-paths.ts";
import { compareTrees, type Entry, readBlob, type TreeChange } from "../../workspace/git/trees.ts";
import { wordsOf } from "../setup/recipe.ts";

const PACKAGE_MANAGERS = ["npm", "pnpm", "yarn", "bun"];
/** The files that these programs take their orders from without being told. */
const IMPLIED: Record<string, RegExp> = { make: /^(GNU)?makefile$/i, just: /^\.?justfile$/i };

/** A thread's changes that could make its check pass by changing the check, as paths from the thread's folder. */
export async function touchedBy(
  checkouts: Checkouts,
  { id, cwd }: { id: string; cwd: string },
  command: string,
): Promise<string[]> {
  const words = wordsOf(command);
  const named = words.map((word) => resolve(cwd, word)).filter((path) => relative(cwd, path) !== "");
  const isTouched = async (
    checkout: ThreadCheckout,
    { oldPath, before, after }: TreeChange,
  ): Promise<boolean> => {
    const path = join(checkout.folder, shownPath(oldPath));
    const differs = async (key: string): Promise<boolean> =>
      (await valueIn(checkout, before, key)) !== (await valueIn(checkout, after, key));
    // A new file in a folder of tests takes nothing away from them.
    if (named.some((each) => path === each || (before && path.startsWith(`${each}/`)))) return true;
    if (path === join(cwd, RECIPE_FILE)) return differs("check");
    if (basename(path) === "package.json" && words.some((word) => PACKAGE_MANAGERS.includes(word)))
      return differs("scripts");
    return words.some((word) => Object.hasOwn(IMPLIED, word) && IMPLIED[word]?.test(basename(path)));
  };
  const touched: string[] = [];
  for (const checkout of await checkouts.requireAll(id)) {
    const [base, tree] = [await checkouts.baseTree(checkout), await checkouts.readTree(checkout)];
    for (const change of await compareTrees(checkout, base, tree, "no-renames"))
      if (await isTouched(checkout, change)) touched.push(leadOf(checkout) + shownPath(change.path));
  }
  return touched;
}

async function valueIn(
  checkout: ThreadCheckout,
  file: Entry | null,
  key: string,
): Promise<string | undefined> {
  const text = file ? new TextDecoder().decode(await readBlob(checkout, file.blob)) : "{}";
  return JSON.stringify((parse(text) as Record<string, unknown> | null | undefined)?.[key]);
}
