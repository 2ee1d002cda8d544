import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { type FilePolicy, POLICY_VARIABLE, type Policy } from "@trestle/sandbox/protocol";
import type { HomePaths } from "@trestle/system/home";
import { installedPath } from "../../platform/installation.ts";

export interface Command {
  argv: string[];
  env: NodeJS.ProcessEnv;
}

export const sandboxFile = (name: string): string => installedPath(`apps/sandbox/dist/${name}.cjs`);

/** A fixed script. The command follows as arguments, and the library quotes them. */
const WITHOUT_WARDEN = `line=$(NODE_OPTIONS= "$0" "$@" </dev/null 3>&-) && unset ${POLICY_VARIABLE} && eval "exec $line"`;

export async function emptyFolderIn(paths: HomePaths): Promise<string> {
  const folder = join(paths.sandboxes, "empty");
  // Without this one, the library makes a placeholder that it removes as soon as its own process ends.
  await mkdir(join(folder, ".claude"), { recursive: true, mode: 0o700 });
  return folder;
}

/** `env` is the warden's own. Without the thread's id, the port of its proxy is not taken for one of the thread's. */
export function underWarden(policy: Policy, { argv, env }: Command): Command {
  return {
    argv: [process.execPath, sandboxFile("warden"), ...argv],
    env: {
      ...env,
      NODE_OPTIONS: undefined,
      TRESTLE_THREAD_ID: undefined,
      [POLICY_VARIABLE]: JSON.stringify(policy),
    },
  };
}

export function withFilesHidden(policy: FilePolicy, { argv, env }: Command): Command {
  return {
    argv: ["/bin/sh", "-c", WITHOUT_WARDEN, process.execPath, sandboxFile("command-line"), ...argv],
    env: { ...env, [POLICY_VARIABLE]: JSON.stringify(policy) },
  };
}
