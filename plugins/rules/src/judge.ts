import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { RuntimeRequest } from "@trestle/plugin-sdk/server";
import picomatch from "picomatch";
import type { Rule } from "./rules.ts";
import { plainCommands, possibleCommands, quote } from "./shell.ts";

const FILE_TOOLS = ["read", "edit", "delete", "move", "search"];

type Approval = Extract<RuntimeRequest, { kind: "approval" }>;

export type Judgement =
  | { verdict: "allow" | "deny"; by: Rule[] }
  /** `missing` are the rules that would allow it, if any could. */
  | { verdict: "ask"; missing: string[] };

/** A last `*` stands for any further words, and one within a word for any characters. */
function matchesCommand(rule: Rule, words: string[]): boolean {
  if (!("words" in rule)) return false;
  const isOpen = rule.words.at(-1) === "*";
  const wanted = isOpen ? rule.words.slice(0, -1) : rule.words;
  const fits = (pattern: string, index: number): boolean =>
    new RegExp(`^${pattern.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`, "s").test(words[index] ?? "");
  return (isOpen ? words.length >= wanted.length : words.length === wanted.length) && wanted.every(fits);
}

/** Also behind "sudo" or "env", and by the program's whole path. */
const occursIn = (rule: Rule, words: string[]): boolean =>
  words.some((word, start) =>
    [word, basename(word)].some((first) => matchesCommand(rule, [first, ...words.slice(start + 1)])),
  );

/** A wildcard allows no hidden file, since those can make an agent run something. */
function matchesPath(rule: Rule, path: string): boolean {
  if (!("glob" in rule) || (rule.verdict === "allow" && isAbsolute(path) !== isAbsolute(rule.glob)))
    return false;
  const isWide = rule.verdict !== "allow";
  return (
    path !== "" &&
    picomatch(rule.glob, {
      dot: isWide,
      nocase: isWide,
      nonegate: true,
      basename: isWide && !rule.glob.includes("/"),
    })(path)
  );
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
  const possible = possibleCommands(command ?? "");
  const realName = (path: string): string | null => {
    const real = realPath(resolve(cwd, path));
    return real && nameIn(realPath(cwd) ?? cwd, real);
  };
  const holds = (rule: Rule, parts: string[][]): boolean =>
    parts.some((words) => occursIn(rule, words)) ||
    ("glob" in rule &&
      [...paths, ...parts.flat()].some((path) =>
        [nameIn(cwd, path), realName(path) ?? ""].some((name) => matchesPath(rule, name)),
      ));

  const denial = rules.find((rule) => rule.verdict === "deny" && holds(rule, commands ?? possible));
  if (denial) return { verdict: "deny", by: [denial] };
  const isDoubtful = rules.some(
    (rule) => rule.verdict !== "allow" && holds(rule, [...(commands ?? []), ...possible]),
  );
  // ".." would be followed after any link before it, and so could lead anywhere.
  const files =
    command === null && FILE_TOOLS.includes(tool)
      ? paths.map((path) => (/(^|\/)\.\.(\/|$)/.test(path) ? null : realName(path)))
      : [];
  if (isDoubtful || !commands || files.includes(null) || commands.length + files.length === 0)
    return { verdict: "ask", missing: [] };

  const allowing = rules.filter(({ verdict }) => verdict === "allow");
  const parts = [
    ...commands.map((words) => ({
      rule: allowing.find((rule) => matchesCommand(rule, words)),
      exact: /[*\n\r]/.test(words.join(" ")) ? null : `allow command ${words.map(quote).join(" ")}`,
    })),
    ...files.map((name) => ({
      rule: allowing.find((rule) => matchesPath(rule, name ?? "")),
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
