import { randomUUID } from "node:crypto";
import type { ExportFormat, OwnConversation } from "@trestle/protocol/conversation";
import type { Unclaimed } from "@trestle/protocol/review";
import { type Command, Option } from "commander";
import { ask, readText } from "../invocation.ts";
import { printable, table } from "../output.ts";
import { type TakeStep, turnOption, unclaimedOption } from "./review.ts";
import { describe } from "./thread-text.ts";

export function addHistoryCommands(thread: Command, takeStep: TakeStep): void {
  thread
    .command("rewind <id>")
    .description("take the conversation and the files back to before a turn; redo takes that back")
    .addOption(turnOption("the first turn to set aside").makeOptionMandatory())
    .option("--prompt <text>", "run again from there with this message, or - to read it from standard input")
    .addOption(unclaimedOption())
    .action(
      async (
        threadId: string,
        { prompt, ...flags }: { turn: number; prompt?: string; unclaimed: Unclaimed },
        command: Command,
      ) => {
        const message = prompt === undefined ? undefined : { id: randomUUID(), text: await readText(prompt) };
        await takeStep(command, threadId, (api) =>
          api.history.rewind.mutate({ threadId, message, ...flags }),
        );
      },
    );

  thread
    .command("fork <id>")
    .description(
      "start a thread in a new worktree, with the conversation and the files as they were after a turn",
    )
    .addOption(turnOption("default: the last"))
    .option("--provider <key>", "another agent to go on with")
    .action((threadId: string, flags: { turn?: number; provider?: string }, command: Command) =>
      ask(command, (api) => api.history.fork.mutate({ threadId, id: randomUUID(), ...flags }), describe),
    );

  thread
    .command("import [session]")
    .description("list the conversations that an agent's own program has for a project, or go on with one")
    .requiredOption("--project <id>")
    .requiredOption("--provider <key>")
    .action(
      (
        conversation: string | undefined,
        { project: projectId, provider }: { project: string; provider: string },
        command: Command,
      ) =>
        conversation === undefined
          ? ask(
              command,
              (api) => api.history.importable.query({ projectId, provider }),
              describeConversations,
            )
          : ask(
              command,
              (api) => api.history.import.mutate({ projectId, provider, conversation, id: randomUUID() }),
              describe,
            ),
    );

  thread
    .command("export <id>")
    .description("print the whole conversation")
    .addOption(
      new Option("--format <format>")
        .choices(["markdown", "json"] satisfies ExportFormat[])
        .default("markdown"),
    )
    .action((threadId: string, { format }: { format: ExportFormat }, command: Command) =>
      ask(
        command,
        (api) => api.history.export.query({ threadId, format }),
        ({ text }) => printable(text).trimEnd(),
      ),
    );

  thread
    .command("draft <id>")
    .description("have its agent draft a commit message for its uncommitted changes")
    .option("--pull-request", "a pull request's title and description instead")
    .action((threadId: string, { pullRequest }: { pullRequest?: boolean }, command: Command) =>
      pullRequest
        ? ask(
            command,
            (api) => api.landing.draftPullRequest.mutate({ threadId }),
            ({ title, body }) => printable(`${title}\n\n${body}`),
          )
        : ask(
            command,
            async (api) => ({ text: await api.landing.draftMessage.mutate({ threadId }) }),
            ({ text }) => printable(text),
          ),
    );
}

function describeConversations(conversations: OwnConversation[]): Promise<string> {
  const rows = conversations.map(({ id, title, updatedAt }) => [
    id,
    updatedAt && new Date(updatedAt).toLocaleString(),
    title.slice(0, 80),
  ]);
  return table(
    ["SESSION", "UPDATED", "TITLE"],
    rows,
    "The agent has no conversation here that is not a thread already.",
  );
}
