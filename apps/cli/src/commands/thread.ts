import { randomUUID } from "node:crypto";
import { LIMITS } from "@trestle/protocol/limits";
import type { Message, Mode, Thread, ThreadSettings, WorkAtRisk } from "@trestle/protocol/thread";
import { type Command, Option } from "commander";
import type { Api } from "../connection.ts";
import { ask, canAsk, confirm, parseDuration, parseSeconds, readText } from "../invocation.ts";
import { printable, table } from "../output.ts";
import { reportAll } from "../reports.ts";
import { describeTranscript, readTranscript } from "../transcript.ts";
import { until } from "../until.ts";
import { addCheckCommands } from "./checks.ts";
import { addDiskCommands } from "./disk.ts";
import { addFileCommands } from "./files.ts";
import { addHistoryCommands } from "./history.ts";
import { addLandingCommands } from "./landing.ts";
import { addPullCommands } from "./pull-request.ts";
import { addReviewCommands } from "./review.ts";
import { describe, lineCounts, markedStateOf } from "./thread-text.ts";
import { addMoveCommand } from "./transfer.ts";
import { addTurnCommands } from "./turn.ts";

export const MODES: Mode[] = ["approval-required", "auto-accept-edits", "sandboxed", "full-access"];

interface NewFlags extends ThreadSettings {
  project: string;
  provider: string;
  title?: string;
  prompt?: string;
  base?: string;
  branch?: string;
  fromBranch?: string;
  fromThread?: string;
  worktree: boolean;
}

type Step = (api: Api, threadId: string) => Promise<unknown>;

const STEPS: [name: string, description: string, step: Step][] = [
  [
    "pin",
    "keep it at the top of the sidebar",
    (api, threadId) => api.threads.mark.mutate({ threadId, pinned: true }),
  ],
  [
    "unpin",
    "put it back under its project",
    (api, threadId) => api.threads.mark.mutate({ threadId, pinned: false }),
  ],
  ["wake", "end its snooze", (api, threadId) => api.threads.mark.mutate({ threadId, snoozedUntil: null })],
  [
    "retry",
    "go on after a failure, or with a turn that was cut off",
    (api, threadId) => api.conversation.retry.mutate({ threadId }),
  ],
  [
    "restore",
    "bring back an archived, freed or destroyed thread",
    (api, threadId) => api.threads.restore.mutate({ threadId }),
  ],
];

const ENDINGS: typeof STEPS = [
  [
    "archive",
    "stop its agent and put it away, keeping the worktree",
    (api, threadId) => api.threads.archive.mutate({ threadId }),
  ],
  ["destroy", "save its work under a git ref, then remove the worktree", destroy],
];

export function addThreadCommands(program: Command): void {
  const thread = program.command("thread").description("start, follow and steer threads");

  withSettings(thread.command("new"))
    .description("start a thread")
    .requiredOption("--project <id>")
    .requiredOption("--provider <key>")
    .option("--title <text>")
    .option("--prompt <text>", "the first message, or - to read it from standard input")
    .option("--base <branch>", "where its branch starts (default: the project's current branch)")
    .option("--branch <name>", "its branch (default: made from the title)")
    .option("--from-branch <name>", "go on with a branch that exists, local or a remote's")
    .addOption(new Option("--from-thread <id>", "take that thread's branch as the base").conflicts("base"))
    .option("--no-worktree", "run in the project's own folder")
    .action(async ({ project, prompt, base, fromThread, ...flags }: NewFlags, command: Command) => {
      const message = prompt === undefined ? undefined : await messageFrom(prompt);
      const request = { ...flags, id: randomUUID(), projectId: project, message };
      const create = async (api: Api): Promise<Thread> =>
        api.threads.create.mutate({
          ...request,
          baseBranch: fromThread ? await branchOf(api, fromThread, project) : base,
        });
      await ask(command, create, describe);
    });

  thread
    .command("list")
    .description("list the threads, but for destroyed ones")
    .option("--all", "include destroyed threads")
    .action((flags: { all?: boolean }, command: Command) =>
      ask(
        command,
        async (api) => {
          const listed = (await api.threads.list.query()).filter(
            ({ status }) => flags.all || status !== "destroyed",
          );
          return reportAll(listed, (threadId) => api.threads.report.query({ threadId }));
        },
        (threads) =>
          table(
            ["ID", "STATE", "PROVIDER", "BRANCH", "LINES", "CHECK", "TITLE"],
            threads.map((entry) => [
              entry.id,
              markedStateOf(entry),
              entry.provider,
              entry.branch,
              lineCounts(entry),
              entry.check,
              entry.title,
            ]),
            'No threads. Start one with "trestle thread new".',
          ),
      ),
    );

  thread
    .command("show <id>")
    .description("show one thread")
    .action((threadId: string, _, command: Command) =>
      ask(command, (api) => api.threads.report.query({ threadId }), describe),
    );

  thread
    .command("send <id> <text>")
    .description("send a message, queued while a turn runs; - reads it from standard input")
    .option("--steer", "give it to the running turn, which is interrupted if its agent cannot be steered")
    .action(async (threadId: string, text: string, { steer }: { steer?: boolean }, command: Command) => {
      const message = { ...(await messageFrom(text)), steers: steer };
      await takeStep(command, threadId, (api) => api.conversation.send.mutate({ threadId, message }));
    });

  thread
    .command("wait <id>")
    .description("wait until the thread is no longer busy")
    .option("--timeout <seconds>", "fail after this long", parseSeconds)
    .action((threadId: string, flags: { timeout?: number }, command: Command) =>
      ask(command, (api) => untilSettled(api, threadId, flags.timeout), describe),
    );

  thread
    .command("transcript <id>")
    .description("print the conversation")
    .action((threadId: string, _, command: Command) =>
      ask(command, (api) => readTranscript(api, threadId), describeTranscript),
    );

  thread
    .command("rename <id> <title>")
    .description("change the title")
    .action((threadId: string, title: string, _, command: Command) =>
      ask(command, (api) => api.threads.rename.mutate({ threadId, title }), describe),
    );

  withSettings(thread.command("set <id>"))
    .description("change the agent, mode, plan, model or effort")
    .option("--provider <key>", "another agent goes on with the conversation")
    .option("--no-plan", "leave plan mode")
    .action((threadId: string, settings: ThreadSettings & { provider?: string }, command: Command) =>
      ask(command, (api) => api.threads.configure.mutate({ threadId, ...settings }), describe),
    );

  addTurnCommands(thread, takeStep);
  addReviewCommands(thread, takeStep);
  addHistoryCommands(thread, takeStep);
  addMoveCommand(thread);
  addFileCommands(thread);
  addCheckCommands(thread);
  addLandingCommands(thread);
  addPullCommands(thread);
  addDiskCommands(thread, takeStep);

  thread
    .command("snooze <id>")
    .description("keep it out of the way, until it has news or the time is up")
    .requiredOption("--for <duration>", "such as 2h or 3d", parseDuration)
    .action((threadId: string, flags: { for: number }, command: Command) =>
      takeStep(command, threadId, (api) =>
        api.threads.mark.mutate({ threadId, snoozedUntil: Date.now() + flags.for }),
      ),
    );

  for (const [name, description, step] of STEPS) {
    thread
      .command(`${name} <id>`)
      .description(description)
      .action((threadId: string, _, command: Command) => takeStep(command, threadId, step));
  }

  for (const [name, description, end] of ENDINGS) {
    thread
      .command(`${name} <id>`)
      .description(description)
      .option("--complete-task", "complete its task too, without asking")
      .option("--no-complete-task", "leave its task as it is, without asking")
      .action((threadId: string, flags: { completeTask?: boolean }, command: Command) =>
        takeStep(command, threadId, async (api) => {
          await end(api, threadId);
          if (flags.completeTask ?? (await askToComplete(api, threadId)))
            await api.tasks.complete.mutate({ threadId });
        }),
      );
  }
}

/** Where nobody can be asked, the task stays as it is. */
async function askToComplete(api: Api, threadId: string): Promise<boolean> {
  const move = await api.tasks.completion.query({ threadId });
  if (!move) return false;
  if (canAsk()) return confirm(printable(`Move ${move.key} "${move.title}" to ${move.status}?`));
  console.error(`${move.key} was left as it is. "trestle task move ${move.key} ${move.status}" moves it.`);
  return false;
}

export function withSettings(command: Command): Command {
  return command
    .addOption(new Option("--mode <mode>", "what the agent may do unasked").choices(MODES))
    .option("--plan", "plan, and change nothing")
    .option("--model <id>")
    .option("--effort <id>");
}

async function branchOf(api: Api, threadId: string, projectId: string): Promise<string> {
  const other = await api.threads.report.query({ threadId });
  if (other.projectId !== projectId) throw new Error(`"${other.title}" belongs to another project.`);
  if (!other.branch) throw new Error(`"${other.title}" has no branch to start from.`);
  return other.branch;
}

export async function messageFrom(argument: string): Promise<Message> {
  const text = await readText(argument);
  // The bridge would not get to say so, since a message that large closes the socket.
  if (text.length > LIMITS.promptCharacters)
    throw new Error(
      `A message holds at most ${LIMITS.promptCharacters} characters, and this one has ${text.length}.`,
    );
  return { id: randomUUID(), text, attachments: [] };
}

function takeStep(command: Command, threadId: string, step: Step): Promise<void> {
  const work = async (api: Api): Promise<Thread> => {
    await step(api, threadId);
    return api.threads.get.query({ threadId });
  };
  return ask(command, work, (thread) => `${printable(thread.title)}: ${markedStateOf(thread)}`);
}

function untilSettled(api: Api, threadId: string, seconds: number | undefined): Promise<Thread> {
  return until<Thread>(
    (observer) => api.threads.watchOne.subscribe({ threadId }, observer),
    ({ status, activity }) => status !== "active" || activity !== "busy",
    { seconds, stillSo: "The thread is still busy" },
  );
}

const AT_RISK_HEADINGS: [keyof WorkAtRisk, string][] = [
  ["commits", "Commits on no other branch (saved)"],
  ["edited", "Edited files (saved)"],
  ["untracked", "Untracked files (saved)"],
  ["ignored", "Ignored files (saved)"],
  ["leftOut", "Large folders that a build makes anew (left out)"],
];

async function destroy(api: Api, threadId: string): Promise<void> {
  const atRisk = await api.threads.workAtRisk.query({ threadId });
  for (const [kind, heading] of AT_RISK_HEADINGS) {
    const { items, total } = atRisk[kind];
    const lines = total > items.length ? [...items, `and ${total - items.length} more`] : items;
    if (total > 0) console.error(printable([`${heading}:`, ...lines].join("\n  ")));
  }
  if (
    canAsk() &&
    !(await confirm('Destroy this thread? "trestle thread restore" brings back what is saved.'))
  ) {
    throw new Error("Nothing was destroyed.");
  }
  await api.threads.destroy.mutate({ threadId });
}
