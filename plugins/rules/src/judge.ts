import type { RuntimeRequest } from "@trestle/plugin-sdk/server";
import { matchesCommand, mayRun, runs } from "./commands.ts";
import { allowsPath, coverageOf, realName } from "./paths.ts";
import type { Rule } from "./rules.ts";
import { plainCommands, possibleCommands, quote, unquoted } from "./shell.ts";

const FILE_TOOLS = ["read", "edit", "delete", "move", "search"];

type Approval = Extract<RuntimeRequest, { kind: "approval" }>;

export type Judgement =
  | { verdict: "allow" | "deny"; by: Rule[] }
  /** `missing` are the rules that would allow it, if any could. */
  | { verdict: "ask"; missing: string[] };

/** Deny outweighs ask, and ask outweighs allow. What has several parts is allowed only if every part is. */
export function judge(rules: Rule[], { tool, command, paths, cwd }: Approval): Judgement {
  const commands = command === null ? [] : plainCommands(command);
  const bare = unquoted(command ?? "");

  // The user cannot overrule a denial, so what only looks like a match is left to them.
  const certain = commands ?? possibleCommands(bare);
  const isNamed = coverageOf(cwd, [...paths, ...(commands ?? []).flat()]);
  const denial = rules.find(
    (rule) => rule.verdict === "deny" && (certain.some((words) => runs(rule, words)) || isNamed(rule)),
  );
  if (denial) return { verdict: "deny", by: [denial] };
  const doubtful = [...(commands ?? []), ...possibleCommands(command ?? "")];
  const hasWildcard = /[*?[]/.test(bare);
  const mayBeNamed = coverageOf(cwd, [
    ...paths,
    ...doubtful.flat().flatMap((word) => [word, ...word.split(/[=:]/)]),
  ]);
  const isDoubtful =
    // Another tool's "command" is not the shell's.
    (command !== null && tool !== "execute") ||
    rules.some(
      (rule) =>
        rule.verdict !== "allow" &&
        (doubtful.some((words) => mayRun(rule, words)) ||
          ("glob" in rule && hasWildcard) ||
          mayBeNamed(rule)),
    );
  // ".." would be followed after any link before it, and so could lead anywhere.
  const files =
    command === null && FILE_TOOLS.includes(tool)
      ? paths.map((path) => (/(^|\/)\.\.(\/|$)/.test(path) ? null : realName(cwd, path)))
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
