import type { Checkpoint, Diff, DiffScope, Unclaimed } from "@trestle/protocol/review";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Api } from "../connection.ts";
import { ask } from "../invocation.ts";
import { table } from "../output.ts";
import { lineCounts } from "./thread-text.ts";

export type TakeStep = (
  command: Command,
  threadId: string,
  step: (api: Api) => Promise<unknown>,
) => Promise<void>;

export function turnOption(description: string): Option {
  return new Option("--turn <number>", description).argParser((text) => {
    if (/^-?[1-9]\d{0,8}$/.test(text)) return Number(text);
    throw new InvalidArgumentError('Give a number from "trestle thread turns" or "trestle thread show".');
  });
}

export const unclaimedOption = (): Option =>
  new Option("--unclaimed <action>", "in a shared folder, for changes that the agent did not report")
    .choices(["refuse", "keep", "undo"] satisfies Unclaimed[])
    .default("refuse");

/** People count from 1, and the bridge from 0. */
export function hunkOption(description: string): Option {
  return new Option("--hunk <number>", description).argParser((text) => {
    if (/^[1-9]\d{0,5}$/.test(text)) return Number(text) - 1;
    throw new InvalidArgumentError("Give a number, counted from 1.");
  });
}

export function addReviewCommands(thread: Command, takeStep: TakeStep): void {
  thread
    .command("diff <id>")
    .description("list the files that differ from the base, untracked ones included")
    .addOption(turnOption("only what that turn changed"))
    .addOption(new Option("--commit <id>", "only what that commit changed").conflicts("turn"))
    .addOption(new Option("--uncommitted", "only what is not committed").conflicts(["turn", "commit"]))
    .addOption(
      new Option("--queued", "only what has changed since it was put in the landing queue").conflicts([
        "turn",
        "commit",
        "uncommitted",
      ]),
    )
    .addOption(
      new Option("--against <thread>", "how its files differ from that thread's").conflicts([
        "turn",
        "commit",
        "uncommitted",
        "queued",
      ]),
    )
    .action((threadId: string, scope: DiffScope, command: Command) =>
      ask(command, (api) => api.review.diff.query({ threadId, ...scope }), describeDiff),
    );

  thread
    .command("discard <id> <path>")
    .description("put a file or folder back as it is in the base; undo takes that back")
    .option("--uncommitted", "as it is in the last commit instead")
    .addOption(hunkOption("only that hunk of the file, counted from 1"))
    .action(
      (threadId: string, path: string, flags: { uncommitted?: boolean; hunk?: number }, command: Command) =>
        takeStep(command, threadId, async (api) => {
          const request = { threadId, path, uncommitted: flags.uncommitted };
          const part = flags.hunk !== undefined && {
            version: (await api.review.file.query(request)).version,
            hunks: [flags.hunk],
          };
          await api.review.discard.mutate({ ...request, ...part });
        }),
    );

  thread
    .command("turns <id>")
    .description("list the turns and discards that have a checkpoint, newest first")
    .action((threadId: string, _, command: Command) =>
      ask(command, (api) => api.review.turns.query({ threadId }), describeTurns),
    );

  thread
    .command("undo <id>")
    .description("take back a turn's changes to files, and keep later edits")
    .addOption(turnOption("default: the latest that changed a file and is not undone"))
    .addOption(unclaimedOption())
    .action((threadId: string, flags: { turn?: number; unclaimed: Unclaimed }, command: Command) =>
      takeStep(command, threadId, (api) => api.review.undo.mutate({ threadId, ...flags })),
    );

  thread
    .command("redo <id>")
    .description("take back the latest undo or rewind")
    .addOption(turnOption("take back the undo of that turn"))
    .addOption(unclaimedOption())
    .action(
      (threadId: string, { turn, unclaimed }: { turn?: number; unclaimed: Unclaimed }, command: Command) =>
        takeStep(command, threadId, (api) =>
          turn
            ? api.review.redo.mutate({ threadId, turn })
            : api.history.redo.mutate({ threadId, unclaimed }),
        ),
    );
}

function describeDiff({ files }: Diff): Promise<string> {
  const rows = files.map((file) => [
    file.status,
    file.binary ? "binary" : lineCounts(file),
    file.oldPath === null ? file.path : `${file.oldPath} -> ${file.path}`,
  ]);
  return table(["STATUS", "LINES", "PATH"], rows, "No changes.");
}

function describeTurns(turns: Checkpoint[]): Promise<string> {
  const rows = turns.map((turn) => [
    turn.number,
    turn.fileCount,
    turn.undone ? "undone" : lineCounts(turn),
    turn.label,
  ]);
  return table(["TURN", "FILES", "LINES", "PROMPT"], rows, "No turns yet.");
}
