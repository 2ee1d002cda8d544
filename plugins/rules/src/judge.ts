import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { RuntimeRequest } from "@trestle/plugin-sdk/server";
import picomatch from "picomatch";
import { fromHome, type Rule } from "./rules.ts";
import { plainCommands, possibleCommands, quote, unquoted, unwrapped } from "./shell.ts";

const FILE_TOOLS = ["read", "edit", "delete", "move", "search"];

type Approval = Extract<RuntimeRequest, { kind: "approval" }>;

export type Judgement =
  | { verdict: "allow" | "deny"; by: Rule[] }
  /** `missing` are the rules that would allow it, if any could. */
  | { verdict: "ask"; missing: string[] };

const fits = (pattern: string, word: string): boolean =>
  new RegExp(`^${pattern.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`, "s").test(word);

/** A last `*` stands for any further words, and one within a word for any characters. */
function matchesCommand(rule: Rule, words: string[]): boolean {
  if (!("words" in rule)) return false;
  const isOpen = rule.words.at(-1) === "*";
  const wanted = isOpen ? rule.words.slice(0, -1) : rule.words;
  return (
    (isOpen ? words.length >= wanted.length : words.length === wanted.length) &&
    wanted.every((pattern, index) => fits(pattern, words[index] ?? ""))
  );
}

/** Also behind "sudo" or "env", and by the program's whole path. */
const runs = (rule: Rule, words: string[]): boolean =>
  [words, unwrapped(words)].some(([program = "", ...rest]) =>
    [program, basename(program)].some((first) => matchesCommand(rule, [first, ...rest])),
  );

/** Whether the rule's words come in their order, whatever is between them, as in "git -C . push". */
function mayRun(rule: Rule, words: string[]): boolean {
  if (!("words" in rule)) return false;
  let next = 0;
  const wanted = rule.words.filter((pattern) => pattern !== "*");
  for (const word of words)
    if ([word, basename(word)].some((each) => fits(wanted[next] ?? "", each))) next += 1;
  return next >= wanted.length;
}

/** A wildcard allows no hidden file, since those can make an agent run something. */
const allowsPath = (rule: Rule, path: string): boolean =>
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

/** Deny outweighs ask, and ask outweighs allow. What has several parts is allowed only if every part is. */
export function judge(rules: Rule[], { tool, command, paths, cwd }: Approval): Judgement {
  const commands = command === null ? [] : plainCommands(command);
  const realName = (path: string): string | null => {
    const real = realPath(resolve(cwd, path));
    return real && nameIn(realPath(cwd) ?? cwd, real);
  };
  const names = (rule: Rule, given: string[]): boolean =>
    "glob" in rule &&
    given
      .map(fromHome)
      .flatMap((path) => [
        nameIn(cwd, path),
        realName(path) ?? "",
        isAbsolute(rule.glob) ? resolve(cwd, path) : "",
      ])
      .some((name) => coversPath(rule, name));

  // The user cannot overrule a denial, so what only looks like a match is left to them.
  const certain = commands ?? possibleCommands(unquoted(command ?? ""));
  const denial = rules.find(
    (rule) =>
      rule.verdict === "deny" &&
      (certain.some((words) => runs(rule, words)) || names(rule, [...paths, ...(commands ?? []).flat()])),
  );
  if (denial) return { verdict: "deny", by: [denial] };
  const doubtful = [...(commands ?? []), ...possibleCommands(command ?? "")];
  const hasWildcard = /[*?[]/.test(unquoted(command ?? ""));
  const isDoubtful =
    // Another tool's "command" is not the shell's.
    (command !== null && tool !== "execute") ||
    rules.some(
      (rule) =>
        rule.verdict !== "allow" &&
        (doubtful.some((words) => mayRun(rule, words)) ||
          ("glob" in rule && hasWildcard) ||
          names(rule, [...paths, ...doubtful.flat().flatMap((word) => [word, ...word.split(/[=:]/)])])),
    );
  // ".." would be followed after any link before it, and so could lead anywhere.
  const files =
    command === null && FILE_TOOLS.includes(tool)
      ? paths.map((path) => (/(^|\/)\.\.(\/|$)/.test(path) ? null : realName(path)))
      : [];
  if (isDoubtful || !commands || files.includes(null) || commands.length + files.length === 0)
    return { verdict: "ask", missing: [] };

  const allowing = rules.filter(({ verdict }) => verdict === "allow");
  // So that a rule holds in the project's other threads too.
  const fromThread = (words: string[]): string[] =>
    words[0] === "cd"
      ? words.map((word) => (`${word}/`.startsWith(`${cwd}/`) ? word.slice(cwd.length + 1) || "." : word))
      : words;
  const parts = [
    ...commands.map(fromThread).map((words) => ({
      rule: allowing.find((rule) => matchesCommand(rule, words)),
      exact: /[*\n\r]/.test(words.join(" ")) ? null : `allow command ${words.map(quote).join(" ")}`,
    })),
    ...files.map((name) => ({
      rule: allowing.find((rule) => allowsPath(rule, name ?? "")),
      exact: name && /^[\p{L}\p{N}_./-]+$/u.test(name) ? `allow path ${name}` : null,
    })),
  ];
  const unmet = parts.filter(({ rule }) => !rule).map(({ exact }) => exact);
  if (unmet.length === 0)
    return { verdict: "allow", by: [...new Set(parts.flatMap(({ rule }) => rule ?? []))] };
  return {
    verdict: "ask",
    missing: unmet.includes(null) ? [] : [...new Set(unmet.flatMap((line) => line ?? []))],
  };
}
