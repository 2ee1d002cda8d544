import type {
  Commit,
  Conflict,
  ConflictSide,
  LandMethod,
  LandOutcome,
  LandProblem,
} from "@trestle/protocol/review";
import { Argument, type Command, Option } from "commander";
import type { Api } from "../connection.ts";
import { ask, canAsk, collect, confirm, readText } from "../invocation.ts";
import { printable, table } from "../output.ts";
import { hunkOption } from "./review.ts";

type Success = Extract<LandOutcome, { ok: true }>;
export type MethodFlags = Partial<Record<LandMethod, boolean>>;

const METHODS: Record<LandMethod, string> = {
  merge: "keep its commits as they are",
  squash: "as one commit",
  rebase: "replay its commits on the base",
};

const REMEDIES: Record<NonNullable<LandProblem["remedy"]>, string> = {
  rebase: "update ID --rebase",
  "join-base": "join-base ID",
  pull: "pull ID",
};

const PLAIN_STEPS = [
  ["continue", "proceed", "finish a merge or rebase whose conflicts are resolved"],
  ["abort", "abort", "give up a merge or rebase; undo takes that back"],
  ["pull", "pull", "merge in what others have pushed to its branch"],
  ["join-base", "joinBase", "merge the remote's copy of its base into the local one"],
] as const;

export function withMethods(command: Command): Command {
  const names = Object.keys(METHODS);
  for (const [name, description] of Object.entries(METHODS))
    command.addOption(
      new Option(`--${name}`, description).conflicts(names.filter((other) => other !== name)),
    );
  return command;
}

export const methodOf = (flags: MethodFlags): LandMethod | undefined =>
  (Object.keys(METHODS) as LandMethod[]).find((method) => flags[method]);

/** A step that git stopped is an error, with git's output and the way on. */
export function succeeded(outcome: LandOutcome, threadId: string): Success {
  if (outcome.ok) {
    if (outcome.warning) console.error(printable(outcome.warning));
    return outcome;
  }
  const { summary, output, conflict, remedy, lease, repository } = outcome;
  const next = conflict ? "conflicts ID" : lease ? "push ID --force-with-lease" : remedy && REMEDIES[remedy];
  const advice =
    next &&
    `Go on with "trestle thread ${next.replace("ID", () => (repository ? `${threadId} --repo ${repository}` : threadId))}".`;
  throw new Error(printable([summary, output, advice].filter(Boolean).join("\n")));
}

function takeStep(
  command: Command,
  threadId: string,
  step: (api: Api) => Promise<LandOutcome>,
): Promise<void> {
  let summary = "";
  const work = async (api: Api): Promise<unknown> => {
    ({ summary } = succeeded(await step(api), threadId));
    return api.threads.report.query({ threadId });
  };
  return ask(command, work, () => printable(summary));
}

export const inRepository = (command: Command): Command =>
  command.option("--repo <dir>", "of a thread's several repositories, only this one");

/** For a command whose first argument is a thread. */
export const targetOf = (command: Command): { threadId: string; repository?: string } => ({
  threadId: command.args[0] ?? "",
  repository: command.opts<{ repo?: string }>().repo?.replace(/\/+$/, ""),
});

export function addLandingCommands(thread: Command): void {
  inRepository(thread.command("commit <id>"))
    .description("commit its changes, with the repository's hooks")
    .requiredOption("-m, --message <text>", "or - to read it from standard input")
    .option("--path <path>", "only this file or folder; may be repeated", collect)
    .option("--amend", "replace its last commit")
    .action(
      async (
        threadId: string,
        flags: { message: string; path?: string[]; amend?: boolean },
        command: Command,
      ) => {
        const request = {
          ...targetOf(command),
          message: await readText(flags.message),
          parts: flags.path?.map((path) => ({ path })),
        };
        const work = async (api: Api): Promise<{ commit?: string }> => {
          const amend = flags.amend ? (await api.landing.lastCommit.query(targetOf(command))).id : undefined;
          return {
            commit: succeeded(await api.landing.commit.mutate({ ...request, amend }), threadId).commit,
          };
        };
        await ask(command, work, ({ commit }) => `Committed ${commit?.slice(0, 7)}`);
      },
    );

  inRepository(thread.command("commits <id>"))
    .description("list its own commits, newest first")
    .action((_id: string, _, command: Command) =>
      ask(command, async (api) => (await api.review.state.query(targetOf(command))).commits, describeCommits),
    );

  inRepository(thread.command("update <id>"))
    .description("fetch its base, and merge that into its branch")
    .option("--rebase", "replay its commits on the base instead")
    .action((threadId: string, { rebase }: MethodFlags, command: Command) =>
      takeStep(command, threadId, (api) =>
        api.landing.update.mutate({ ...targetOf(command), method: rebase ? "rebase" : "merge" }),
      ),
    );

  withMethods(inRepository(thread.command("merge <id>")))
    .description("land its commits in its base, by default in the way last used in the project")
    .option("-m, --message <text>", "for a squash")
    .action((threadId: string, flags: MethodFlags & { message?: string }, command: Command) =>
      takeStep(command, threadId, (api) =>
        api.landing.merge.mutate({ ...targetOf(command), method: methodOf(flags), message: flags.message }),
      ),
    );

  inRepository(thread.command("push <id>"))
    .description("push its branch")
    .option(
      "--force-with-lease",
      "replace the commits that a rebase or an amend has rewritten, without asking",
    )
    .addOption(new Option("--base", "push its base instead").conflicts("forceWithLease"))
    .action((threadId: string, flags: { forceWithLease?: boolean; base?: boolean }, command: Command) =>
      takeStep(command, threadId, async (api) => {
        const outcome = await api.landing[flags.base ? "pushBase" : "push"].mutate(targetOf(command));
        if (outcome.ok || !outcome.lease) return outcome;
        const agrees =
          flags.forceWithLease || (canAsk() && (await confirm(`${printable(outcome.summary)} Go ahead?`)));
        return agrees
          ? api.landing.push.mutate({ threadId, repository: outcome.repository, lease: outcome.lease })
          : outcome;
      }),
    );

  inRepository(thread.command("base <id> <branch>"))
    .description("change the branch that it lands in")
    .action((threadId: string, base: string, _, command: Command) =>
      takeStep(command, threadId, (api) => api.landing.changeBase.mutate({ ...targetOf(command), base })),
    );

  inRepository(thread.command("conflicts <id>"))
    .description("list the files that have conflicts")
    .action((threadId: string, _, command: Command) =>
      ask(
        command,
        (api) => api.landing.conflicts.query(targetOf(command)),
        (conflicts) => describeConflicts(conflicts, threadId),
      ),
    );

  inRepository(thread.command("resolve <id> <path>"))
    .description("settle a file's conflict; ours is always the thread's side")
    .addArgument(new Argument("<side>").choices(["ours", "theirs", "both", "as-is"] satisfies ConflictSide[]))
    .addOption(hunkOption("only that marked place, counted from 1"))
    .action(
      (threadId: string, path: string, side: ConflictSide, { hunk }: { hunk?: number }, command: Command) =>
        takeStep(command, threadId, (api) =>
          api.landing.resolve.mutate({ ...targetOf(command), path, side, hunk }),
        ),
    );

  for (const [name, step, description] of PLAIN_STEPS) {
    inRepository(thread.command(`${name} <id>`))
      .description(description)
      .action((threadId: string, _, command: Command) =>
        takeStep(command, threadId, (api) => api.landing[step].mutate(targetOf(command))),
      );
  }
}

function describeCommits(commits: Commit[]): Promise<string> {
  const rows = commits.map(({ id, author, subject }) => [id.slice(0, 7), author, subject]);
  return table(["COMMIT", "AUTHOR", "SUBJECT"], rows, "No commits of its own.");
}

async function describeConflicts(conflicts: Conflict[], threadId: string): Promise<string> {
  const rows = conflicts.map(({ path, deletedBy, hunks }) => [
    path,
    deletedBy
      ? `deleted by ${deletedBy}`
      : hunks.map(({ line }) => `line ${line}`).join(", ") || "not marked",
  ]);
  const advice = `\nSettle each with "trestle thread resolve ${threadId} PATH SIDE", then run "continue". Or run "abort".`;
  return (await table(["PATH", "CONFLICT"], rows, "No conflicts.")) + (rows.length > 0 ? advice : "");
}
