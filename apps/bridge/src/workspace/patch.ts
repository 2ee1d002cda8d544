import { LIMITS } from "@trestle/protocol/limits";
import { leadOf, type ThreadCheckout } from "./checkouts.ts";
import { git } from "./git/git.ts";

const FLAGS = [
  "-r",
  "--find-renames",
  "--stat=200",
  "--patch",
  "--irreversible-delete",
  "--no-ext-diff",
  "--no-textconv",
];

/** A diff for an agent to read. The list of files comes first, so it is whole even where the patch is cut. */
export async function patchOf(
  checkout: ThreadCheckout,
  from: string,
  to: string,
  { paths = [], context = 3 }: { paths?: string[]; context?: number } = {},
): Promise<string> {
  const { root, env } = checkout;
  const look = [
    `--src-prefix=a/${leadOf(checkout)}`,
    `--dst-prefix=b/${leadOf(checkout)}`,
    `--unified=${context}`,
  ];
  const args = ["--literal-pathspecs", "diff-tree", ...FLAGS, ...look, from, to, "--", ...paths];
  const patch = await git(root, args, { env, config: ["core.quotePath=false"] });
  return patch && `${patch.slice(0, LIMITS.reviewedCharacters)}\n`;
}
