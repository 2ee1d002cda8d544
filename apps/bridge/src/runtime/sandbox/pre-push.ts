import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";

/** Holds the command that runs the project's hook in the sandbox. */
export const HOOK_VARIABLE = "TRESTLE_HOOK";

// Git LFS uploads from this hook too, and needs the user's credentials for that.
const SCRIPT = `#!/bin/sh
updates=$(cat)
say() { [ -z "$updates" ] || printf '%s\\n' "$updates"; }
say | eval "$${HOOK_VARIABLE}" '"$@"' || exit
[ ! -d "$(git rev-parse --git-common-dir)/lfs/objects" ] || say | git lfs pre-push "$@"
`;

export async function writePrePush(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  await writeFileAtomic(join(folder, "pre-push"), SCRIPT, { mode: 0o755, fsync: false });
}
