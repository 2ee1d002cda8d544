import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { isInside, resolveLinks } from "@trestle/system/files";
import type { Policy } from "../protocol.ts";

const MOST_REPORTS = 200;

/** Linux names a system call and a path. macOS names the process first. */
const REFUSED_WRITE = /\bdeny(?:\(\d+\))? (?!network|http|file-read|mach|sysctl)(\S+) (\/.*)$/;
/** These act on a link itself, and not on what it leads to. */
const ON_A_NAME = /link|rename|rmdir/;
/** Programs try these in passing, and do as well without. The last is Claude's, when its temporary folder's path is long. */
const IN_PASSING = /^\/(dev|proc|sys)\/|\/__pycache__(\/|$)|^(\/private)?\/tmp\/cc-socks-\d+$/;

/** The library tells of attempts to write, by the path as it was given. This passes on those that were really refused. */
export function watchRefusals({ files, unwatched }: Policy, onRefusal: (path: string) => void): void {
  const reported = new Set<string>();
  const holds = (folders: string[], path: string): boolean =>
    folders.some((folder) => isInside(folder, path));
  SandboxManager.getSandboxViolationStore().subscribe((violations) => {
    const [, call = "", given] = REFUSED_WRITE.exec(violations.at(-1)?.line ?? "") ?? [];
    if (!given || reported.size >= MOST_REPORTS || IN_PASSING.test(given)) return;
    // "mkdir -p" tries each folder on the way.
    if (call.startsWith("mkdir") && existsSync(given)) return;
    // Git touches the packs that it finds an object in.
    if (call.startsWith("utime")) return;
    const path = ON_A_NAME.test(call)
      ? join(resolveLinks(dirname(given)), basename(given))
      : resolveLinks(given);
    const isAllowed = holds([...files.writable, ...unwatched], path) && !holds(files.frozen, path);
    if (isAllowed || reported.has(path)) return;
    reported.add(path);
    onRefusal(path);
  });
}
