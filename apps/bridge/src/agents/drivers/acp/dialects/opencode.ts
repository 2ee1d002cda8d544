import { parse } from "jsonc-parser";
import { z } from "zod";
import { runProgram } from "../../../../platform/run-program.ts";
import { AgentFailure } from "../../../driver.ts";
import { Todos } from "../messages.ts";
import type { Command, Dialect, Signal } from "./dialect.ts";

const CONFIG_DEADLINE_MS = 60_000;
const BUILT_IN_AGENTS = ["build", "plan"];

const Rule = z.union([z.string().transform((action) => ({ "*": action })), z.record(z.string(), z.string())]);
const Permission = z
  .union([z.string().transform((action) => ({ "*": { "*": action } })), z.record(z.string(), Rule)])
  .default({});
type Permission = z.infer<typeof Permission>;

const Config = z.looseObject({
  permission: Permission,
  agent: z.record(z.string(), z.looseObject({ permission: Permission })).default({}),
  command: z.record(z.string(), z.looseObject({})).default({}),
});
type Config = z.infer<typeof Config>;

const TodoCall = z.object({
  update: z.object({
    toolCallId: z.string(),
    title: z.string().optional(),
    rawInput: z.object({ todos: Todos }).optional().catch(undefined),
  }),
});

// Its own review runs in a subagent.
const REVIEW = {
  description: "Review changes: uncommitted ones, or a commit, branch or pull request",
  template:
    "Review these changes, and report their faults with the gravest first. Change no file. If nothing is named, review what is not committed yet.\n\n$ARGUMENTS",
};

export const opencode: Dialect = {
  name: "opencode",
  terminalSignIn: { without: "acp", args: ["auth", "login"], isOnlyWay: true },
  untitled: /^New session - /,
  forksOnlyInPlace: true,
  /** Left alone, it edits and runs without asking. */
  async prepare(command, { OPENCODE_CONFIG_CONTENT: content = "{}" }) {
    const given = Config.parse(parse(content, [], { allowTrailingComma: true }) ?? {});
    return { OPENCODE_CONFIG_CONTENT: JSON.stringify(withQuestions(given, await readConfig(command))) };
  },
  signals(_, params) {
    const { toolCallId: callId, title, rawInput } = TodoCall.safeParse(params).data?.update ?? {};
    const hide: Signal[] = callId && title === "todowrite" ? [{ type: "hide", callId }] : [];
    return rawInput ? [...hide, { type: "todos", steps: rawInput.todos }] : hide;
  },
  allowsAllEdits: ({ kind }, call) => kind === "allow_always" && call.kind === "edit",
};

/** All of the user's and the project's configuration, as opencode itself has joined it. */
async function readConfig({ argv, cwd, env }: Command): Promise<Config> {
  const [program = "", ...args] = argv;
  const before = args.includes("acp") ? args.slice(0, args.indexOf("acp")) : args;
  const result = await runProgram(program, [...before, "debug", "config"], {
    cwd,
    env,
    deadlineMs: CONFIG_DEADLINE_MS,
  });
  const config = Config.safeParse(result.code === 0 ? parse(result.stdout.toString()) : null).data;
  if (config) return config;
  const text = `opencode's configuration could not be read, so Trestle cannot make it ask before it acts. Run this command in ${cwd} to see why.`;
  throw new AgentFailure({
    reason: "failed",
    advice: { text, command: "opencode debug config", detail: result.stderr || undefined },
  });
}

/**
 * The last rule that matches wins, and a key that the user has already keeps its place. So ours go under keys of
 * their own. It never passes on what a subagent asks, so a turn that started one would wait for ever.
 */
function withQuestions(given: Config, effective: Config): Config {
  const agents = [...BUILT_IN_AGENTS, ...Object.keys(effective.agent)].map((name) => {
    const own = effective.agent[name]?.permission ?? {};
    const permission = {
      ...given.agent[name]?.permission,
      "bash*": askingRules("bash", effective.permission, own),
      "edit*": name === "plan" ? { "*": "deny" } : askingRules("edit", effective.permission, own),
      "task*": { "*": "deny" },
    };
    return [name, { ...given.agent[name], permission }];
  });
  const commands = Object.entries({ review: REVIEW, ...effective.command });
  return {
    ...given,
    agent: Object.fromEntries(agents),
    command: Object.fromEntries(commands.map(([name, command]) => [name, { ...command, subtask: false }])),
  };
}

/** The user's denials and exceptions stand. A rule that allows everything becomes a question. */
function askingRules(tool: string, ...permissions: Permission[]): Record<string, string> {
  const rules = new Map([["*", "ask"]]);
  const covers = (key: string): boolean =>
    key === tool || (key.endsWith("*") && tool.startsWith(key.slice(0, -1)));
  for (const [key, patterns] of permissions.flatMap((permission) => Object.entries(permission))) {
    for (const [pattern, action] of covers(key) ? Object.entries(patterns) : []) {
      rules.delete(pattern);
      rules.set(pattern, pattern === "*" && action === "allow" ? "ask" : action);
    }
  }
  return Object.fromEntries(rules);
}
