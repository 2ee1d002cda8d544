import { randomUUID } from "node:crypto";
import { LIMITS } from "@trestle/protocol/limits";
import type { Thread, ThreadSettings } from "@trestle/protocol/thread";
import { type Command, Option } from "commander";
import type { Api } from "../connection.ts";
import { ask, collect } from "../invocation.ts";
import { table } from "../output.ts";
import { reportAll } from "../reports.ts";
import { MODES, messageFrom } from "./thread.ts";
import { lineCounts, stateOf } from "./thread-text.ts";

interface AttemptSet {
  id: string;
  threads: Thread[];
}

interface NewFlags extends Pick<ThreadSettings, "mode"> {
  project: string;
  prompt: string;
  provider: string[];
  base?: string;
}

async function describe({ id, threads }: AttemptSet): Promise<string> {
  const rows = threads.map((each) => [
    each.id,
    stateOf(each),
    each.provider,
    each.model,
    lineCounts(each),
    each.check,
  ]);
  return `Attempts ${id}\n${await table(["THREAD", "STATE", "PROVIDER", "MODEL", "LINES", "CHECK"], rows, "")}`;
}

async function show(api: Api, attemptId: string): Promise<AttemptSet> {
  const { id, threads } = await api.attempts.get.query({ attemptId });
  return { id, threads: await reportAll(threads, (threadId) => api.threads.report.query({ threadId })) };
}

async function start(api: Api, { project, prompt, provider, base, mode }: NewFlags): Promise<AttemptSet> {
  if (provider.length > LIMITS.attempts)
    throw new Error(`One prompt can have ${LIMITS.attempts} attempts at most.`);
  const known = (await api.providers.list.query()).map(({ key }) => key);
  // Before any is started, so that a misspelt name leaves nothing behind.
  const agents = provider.map((given) => {
    const [key = "", model] = given.split(/=(.+)/);
    if (known.includes(key)) return { provider: key, model };
    throw new Error(`No provider is called "${key}". "trestle provider list" shows them.`);
  });
  const [message, attemptId] = [await messageFrom(prompt), randomUUID()];
  const fitsSandbox =
    agents.every((agent) => !agent.provider.includes(":")) && !(await api.sandbox.problem.query());
  for (const agent of agents)
    await api.threads.create.mutate({
      ...agent,
      id: randomUUID(),
      projectId: project,
      baseBranch: base,
      attemptId,
      message,
      mode: mode ?? (fitsSandbox ? "sandboxed" : undefined),
    });
  return api.attempts.get.query({ attemptId });
}

export function addAttemptCommands(program: Command): void {
  const attempts = program
    .command("attempts")
    .description("give one prompt to several agents, and keep the best");

  attempts
    .command("new")
    .description("start a thread for each provider, each in a worktree of its own")
    .requiredOption("--project <id>")
    .requiredOption("--prompt <text>", "or - to read it from standard input")
    .requiredOption("--provider <key...>", "KEY or KEY=MODEL; may be repeated", collect)
    .option("--base <branch>", "where their branches start (default: the project's current branch)")
    .addOption(
      new Option("--mode <mode>", "what the agents may do unasked; sandboxed needs nobody to watch").choices([
        ...new Set(["sandboxed", ...MODES]),
      ]),
    )
    .action((flags: NewFlags, command: Command) => ask(command, (api) => start(api, flags), describe));

  attempts
    .command("show <id>")
    .description("show each attempt's state, size and check")
    .action((attemptId: string, _, command: Command) =>
      ask(command, (api) => show(api, attemptId), describe),
    );

  attempts
    .command("send <id> <text>")
    .description("send a follow-up to all that are active; - reads it from standard input")
    .action((attemptId: string, text: string, _, command: Command) => {
      const send = async (api: Api): Promise<AttemptSet> => {
        const [message, { threads }] = [await messageFrom(text), await api.attempts.get.query({ attemptId })];
        const active = threads.filter(({ status }) => status === "active");
        if (active.length === 0) throw new Error("None of these attempts is active.");
        for (const { id: threadId } of active) await api.conversation.send.mutate({ threadId, message });
        return api.attempts.get.query({ attemptId });
      };
      return ask(command, send, describe);
    });

  attempts
    .command("pick <thread>")
    .description("keep this attempt, and archive the others")
    .action((threadId: string, _, command: Command) =>
      ask(command, (api) => api.attempts.pick.mutate({ threadId }), describe),
    );
}
