import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { FileRules, Furnishing } from "@trestle/sandbox/protocol";
import writeFileAtomic from "write-file-atomic";
import { gitOrNull } from "../../workspace/git/git.ts";
import {
  commonFolderOf,
  type LinkedCheckout,
  type SandboxedBranches,
} from "../../workspace/sandboxed-branches.ts";

/** A sandbox has no key to sign with, and may not repack or watch the repository. */
const SETTINGS = {
  "commit.gpgSign": "false",
  "tag.gpgSign": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
  "core.fsmonitor": "false",
};

export interface GitAccess {
  files: Partial<FileRules>;
  links: Furnishing["links"];
}

/** What a commit on its own branch needs, and no more. */
export async function gitAccessTo(checkout: LinkedCheckout, branches: SandboxedBranches): Promise<GitAccess> {
  const { root, gitFolder } = checkout;
  const common = commonFolderOf(checkout);
  const inCommon = (...names: string[]): string[] => names.map((name) => join(common, name));
  const inOwn = (...names: string[]): string[] => names.map((name) => join(gitFolder, name));
  // For one that is not there, the library would make a placeholder, and take it away again under another sandbox.
  await writeFile(join(gitFolder, "config.worktree"), "", { flag: "wx" }).catch(() => {});
  for (const folder of [...inOwn("modules"), ...inCommon("objects/info", "objects/pack")])
    await mkdir(folder, { recursive: true });
  const writable = [gitFolder, ...inCommon("objects", "lfs")];
  const frozen = [
    join(root, ".git"),
    ...inOwn("commondir", "gitdir", "config.worktree", "modules"),
    ...inCommon("objects/info", "objects/pack"),
  ];
  if (process.platform !== "linux") {
    // Seatbelt can grant a single file.
    const ref = await gitOrNull(root, ["symbolic-ref", "--quiet", "HEAD"]);
    const refFiles = ref ? inCommon(ref, `${ref}.lock`, `logs/${ref}`, "packed-refs.lock") : [];
    return {
      links: [],
      files: { frozen: [...frozen, ...inOwn("HEAD")], writable: [...writable, ...refFiles] },
    };
  }
  // A hidden folder is an empty one that can be written, so links to the copy can stand in it.
  const { shared, links } = await branches.open(checkout);
  const readable = inCommon("HEAD", "config", "hooks", "info", "shallow");
  return { links, files: { hidden: [common], readable, frozen, writable: [...writable, shared] } };
}

/** The sandbox has another home folder, by which "includeIf" would choose another identity. So that is looked up here. */
export async function gitVariables(
  root: string,
  file: string,
  env: NodeJS.ProcessEnv,
): Promise<NodeJS.ProcessEnv> {
  const globals = [
    env.GIT_CONFIG_GLOBAL ?? [`${env.XDG_CONFIG_HOME ?? "~/.config"}/git/config`, "~/.gitconfig"],
  ].flat();
  const lines = ["[include]", ...globals.map((path) => `path = ${JSON.stringify(path)}`), "[user]"];
  for (const key of ["name", "email"]) {
    const value = await gitOrNull(root, ["config", `user.${key}`]);
    if (value !== null) lines.push(`${key} = ${JSON.stringify(value)}`);
  }
  await writeFileAtomic(file, `${lines.join("\n")}\n`, { fsync: false });
  const settings = Object.entries(SETTINGS);
  return {
    ...Object.fromEntries(
      settings.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(settings.length),
    GIT_CONFIG_GLOBAL: file,
    GIT_LFS_SKIP_PUSH: "1",
  };
}
