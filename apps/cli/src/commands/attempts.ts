import { randomUUID } from "node:crypto";
import { LIMITS } from "@trestle/protocol/limits";
import type { Thread, ThreadSettings } from "@trestle/protocol/thread";
import { type Command, Option } from "commander";
import { collect, print } from "../invocation.ts";
import { table } from "../output.ts";
import { reportAll } from "../reports.ts";
import { type Site, siteNamed, siteWith, twinOf, withSites } from "../sites.ts";
import type { GlobalOptions } from "../target.ts";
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

/** The attempts on each machine that has some. */
type Spread = { site: Site; threads: Thread[] }[];

async function find(sites: Site[], attemptId: string): Promise<Spread> {
  const get = async (site: Site): Promise<Spread[number]> => ({
    site,
    threads: (await site.api.attempts.get.query({ attemptId })).threads,
  });
  await siteWith(sites, get);
  const results = await Promise.allSettled(sites.map(get));
  return results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
}

async function show(sites: Site[], id: string): Promise<AttemptSet> {
  const reports = (await find(sites, id)).map(({ site, threads }) =>
    reportAll(threads, (threadId) => site.api.threads.report.query({ threadId })),
  );
  return { id, threads: (await Promise.all(reports)).flat() };
}

async function start(sites: [Site, ...Site[]], flags: NewFlags & GlobalOptions): Promise<string> {
  const { project, prompt, provider, base, mode } = flags;
  if (provider.length > LIMITS.attempts)
    throw new Error(`One prompt can have ${LIMITS.attempts} attempts at most.`);
  const home = flags.on ? siteNamed(sites, flags.on) : sites[0];
  // Before any is started, so that a misspelt name leaves nothing behind.
  const agents = await Promise.all(
    provider.map(async (given) => {
      const [, key = "", where, model] = /^([^@=]*)(?:@([^=]+))?(?:=(.+))?$/s.exec(given) ?? [];
      const site = where ? siteNamed(sites, where) : home;
      const { api } = site;
      if (!(await api.providers.list.query()).some((known) => known.key === key))
        throw new Error(`No provider is called "${key}". "trestle provider list" shows them.`);
      const fitsSandbox = !key.includes(":") && !(await api.sandbox.problem.query());
      return {
        api,
        fitsSandbox,
        request: { provider: key, model, projectId: await twinOf(home, project, site) },
      };
    }),
  );
  const [message, attemptId] = [await messageFrom(prompt), randomUUID()];
  const usualMode = agents.every(({ fitsSandbox }) => fitsSandbox) ? "sandboxed" : undefined;
  for (const { api, request } of agents)
    await api.threads.create.mutate({
      ...request,
      id: randomUUID(),
      baseBranch: base,
      attemptId,
      message,
      mode: mode ?? usualMode,
    });
  return attemptId;
}

async function send(sites: Site[], attemptId: string, text: string): Promise<string> {
  const [message, spread] = [await messageFrom(text), await find(sites, attemptId)];
  const active = spread.flatMap(({ site, threads }) =>
    threads.flatMap(({ id, status }) => (status === "active" ? { site, threadId: id } : [])),
  );
  if (active.length === 0) throw new Error("None of these attempts is active.");
  for (const { site, threadId } of active) await site.api.conversation.send.mutate({ threadId, message });
  return attemptId;
}

async function pick(sites: Site[], threadId: string): Promise<string> {
  const [home] = await siteWith(sites, ({ api }) => api.threads.get.query({ threadId }));
  const { id } = await home.api.attempts.pick.mutate({ threadId });
  for (const { site, threads } of await find(sites, id))
    for (const other of site === home ? [] : threads)
      await site.api.threads.archive.mutate({ threadId: other.id });
  return id;
}

/** Takes a step on every connected machine, and prints the attempts that it names. */
async function across(
  command: Command,
  step: (sites: [Site, ...Site[]]) => Promise<string> | string,
): Promise<void> {
  const set = await withSites(command.optsWithGlobals<GlobalOptions>(), async (sites, away) => {
    if (away.length > 0)
      console.error(`Any attempts on ${away.join(", ")} are left out, as they are not connected.`);
    return show(sites, await step(sites));
  });
  await print(command, set, describe);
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
    .requiredOption(
      "--provider <key...>",
      "KEY, KEY=MODEL, or KEY@ENVIRONMENT for another machine; may be repeated",
      collect,
    )
    .option("--base <branch>", "where their branches start (default: the project's current branch)")
    .addOption(
      new Option("--mode <mode>", "what the agents may do unasked; sandboxed needs nobody to watch").choices([
        ...new Set(["sandboxed", ...MODES]),
      ]),
    )
    .action((_, command: Command) =>
      across(command, (sites) => start(sites, command.optsWithGlobals<NewFlags>())),
    );

  attempts
    .command("show <id>")
    .description("show each attempt's state, size and check")
    .action((attemptId: string, _, command: Command) => across(command, () => attemptId));

  attempts
    .command("send <id> <text>")
    .description("send a follow-up to all that are active; - reads it from standard input")
    .action((attemptId: string, text: string, _, command: Command) =>
      across(command, (sites) => send(sites, attemptId, text)),
    );

  attempts
    .command("pick <thread>")
    .description("keep this attempt, and archive the others")
    .action((threadId: string, _, command: Command) => across(command, (sites) => pick(sites, threadId)));
}
