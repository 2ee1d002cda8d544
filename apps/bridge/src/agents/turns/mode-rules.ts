import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Thread } from "@trestle/protocol/thread";
import type { ToolCall } from "@trestle/protocol/transcript";
import { isInside } from "@trestle/system/files";

/** Agents are told the mode, but not all have one to match, so the bridge applies it to their requests too. */
export function modeAllows({ mode, plan, cwd }: Thread, call: ToolCall): boolean {
  if (plan || mode === "approval-required") return false;
  if (mode === "full-access") return true;
  return (
    call.kind === "edit" && call.paths.length > 0 && call.paths.every((path) => isOrdinaryFileIn(cwd, path))
  );
}

/** An edit to git's own files can run commands, so it is no ordinary edit. */
function isOrdinaryFileIn(cwd: string, path: string): boolean {
  try {
    const [folder, file] = [realPath(cwd), realPath(resolve(cwd, path))];
    return isInside(folder, file) && !relative(folder, file).toLowerCase().split("/").includes(".git");
  } catch {
    // A write through a dangling symlink could land anywhere.
    return false;
  }
}

/** Also for a file that does not exist yet. */
function realPath(path: string): string {
  const exists = lstatSync(path, { throwIfNoEntry: false });
  return exists ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}
