import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { fromHome, type Rule } from "./rules.ts";

/** A wildcard allows no hidden file, since those can make an agent run something. */
export const allowsPath = (rule: Rule, path: string): boolean =>
  "glob" in rule &&
  path !== "" &&
  isAbsolute(path) === isAbsolute(rule.glob) &&
  picomatch(rule.glob, { nonegate: true })(path);

/** A folder counts with all that is in it, and a bare name in any folder. */
function coversPath(rule: Rule, path: string): boolean {
  if (!("glob" in rule) || path === "") return false;
  const name = rule.glob.replace(/\/\*\*$/, "");
  const globs = [name, `${name}/**`].map((glob) => (rule.glob.includes("/") ? glob : `**/${glob}`));
  return picomatch(globs, { dot: true, nocase: true, nonegate: true })(path);
}

/** Where a file is, or would be. Null if a link on the way leads out of sight. */
function realPath(path: string): string | null {
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync(path);
    const folder = realPath(dirname(path));
    return folder && join(folder, basename(path));
  } catch {
    return null;
  }
}

/** From the thread's folder, or whole if it is outside. */
function nameIn(cwd: string, path: string): string {
  const name = relative(cwd, resolve(cwd, path));
  return (name === ".." || name.startsWith("../") ? resolve(cwd, path) : name).normalize();
}

/** The name of what a path leads to, with its links followed. */
export function realName(cwd: string, path: string): string | null {
  const real = realPath(resolve(cwd, path));
  return real && nameIn(realPath(cwd) ?? cwd, real);
}

/** Tells whether a rule covers any of these paths. The disk is read once, and only if a rule is about paths. */
export function coverageOf(cwd: string, given: string[]): (rule: Rule) => boolean {
  const paths = [...new Set(given)].map(fromHome);
  let names: string[] | undefined;
  return (rule) => {
    if (!("glob" in rule)) return false;
    names ??= paths.flatMap((path) => [nameIn(cwd, path), realName(cwd, path) ?? ""]);
    const whole = isAbsolute(rule.glob) ? paths.map((path) => resolve(cwd, path)) : [];
    return [...names, ...whole].some((name) => coversPath(rule, name));
  };
}
