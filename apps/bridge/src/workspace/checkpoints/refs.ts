import { asInput, git, gitLines, gitOrNull } from "../git/git.ts";

export const CHECKPOINT_REFS = "refs/trestle/checkpoints";
/** The name of a thread's ref to all its older checkpoints. It is a tree, which "git log --all" passes over. */
export const EARLIER = "earlier";

const KEPT_REFS = 25;

export const isTimeToFold = (number: number): boolean =>
  number % KEPT_REFS === 0 && Math.abs(number) > KEPT_REFS;

/** Leaves a thread refs only for its latest checkpoints, and packs the others, so that it never clutters the repository. */
export async function foldOldRefs(root: string, threadId: string): Promise<void> {
  const folder = `${CHECKPOINT_REFS}/${threadId}`;
  const format = "--format=%(refname:lstrip=-1) %(objectname) %(tree) %(parent)";
  const old = (
    await gitLines(root, ["for-each-ref", "--sort=-version:refname", "--sort=-creatordate", format, folder])
  )
    .map((line) => line.split(" "))
    .filter(([name = "", , , parent]) => /^-?\d+$/.test(name) && parent)
    .slice(KEPT_REFS);
  if (old.length === 0) return;
  const befores = await gitLines(root, ["cat-file", "--batch-check=%(objectname)"], {
    input: asInput(old.map(([, , , parent]) => `${parent}^{tree}`)),
  });
  const entry = (tree: string | undefined, name: string): string => `040000 tree ${tree}\t${name}`;
  const entries = old.flatMap(([name, , after], index) => [
    entry(befores[index], `${name}-before`),
    entry(after, `${name}-after`),
  ]);
  const batch = await git(root, ["mktree"], { input: asInput(entries) });
  const ref = `${folder}/${EARLIER}`;
  const was = await gitOrNull(root, ["rev-parse", "--quiet", "--verify", ref]);
  const batches = was ? await gitLines(root, ["ls-tree", was]) : [];
  const whole = await git(root, ["mktree"], {
    input: asInput([...batches, entry(batch, `${batches.length + 1}`)]),
  });
  const deletions = old.map(([name, commit]) => `delete ${folder}/${name} ${commit}`);
  await git(root, ["update-ref", "--stdin"], { input: asInput([`update ${ref} ${whole}`, ...deletions]) });

  const packs = await git(root, ["rev-parse", "--path-format=absolute", "--git-path", "objects/pack/pack"]);
  const flags = ["--quiet", "--revs", "--incremental", "--local", "--non-empty"];
  await git(root, ["pack-objects", ...flags, packs], {
    input: asInput([whole, ...old.map(([, commit = ""]) => commit)]),
  });
  await git(root, ["prune-packed", "--quiet"]);
}
