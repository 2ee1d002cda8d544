import type { QuestionValues } from "@trestle/protocol/question";
import type { PendingRequest } from "@trestle/protocol/turn";
import { type Command, InvalidArgumentError } from "commander";
import { ask } from "../invocation.ts";
import { table } from "../output.ts";
import { type TakeStep, turnOption } from "./review.ts";

const ANSWERS = [
  ["approve", "allow a request, once"],
  ["reject", "refuse a request"],
] as const;

/** The commands that act on the turn in progress. */
export function addTurnCommands(thread: Command, takeStep: TakeStep): void {
  thread
    .command("requests <id>")
    .description("list the requests that wait for an answer, oldest first")
    .action((threadId: string, _, command: Command) =>
      ask(command, (api) => api.conversation.requests.query({ threadId }), describeRequests),
    );

  for (const [choice, description] of ANSWERS) {
    thread
      .command(`${choice} <id>`)
      .description(description)
      .option("--request <id>", "answer this one or none (default: the oldest)")
      .action((threadId: string, { request: requestId }: { request?: string }, command: Command) =>
        takeStep(command, threadId, (api) => api.conversation.answer.mutate({ threadId, requestId, choice })),
      );
  }

  thread
    .command("answer")
    .argument("<id>")
    .argument("<json>", 'the form\'s values, such as {"question_0": "Blue"}', parseValues)
    .description('answer a question, whose fields "thread transcript" shows')
    .option("--request <id>", "answer this one or none (default: the oldest question)")
    .action(
      (
        threadId: string,
        values: QuestionValues,
        { request: requestId }: { request?: string },
        command: Command,
      ) =>
        takeStep(command, threadId, (api) =>
          api.conversation.answer.mutate({ threadId, requestId, choice: { values } }),
        ),
    );

  thread
    .command("stop <id>")
    .description("interrupt the turn")
    .addOption(turnOption("stop this turn or none (default: whichever is running)"))
    .action((threadId: string, { turn }: { turn?: number }, command: Command) =>
      takeStep(command, threadId, (api) => api.conversation.interrupt.mutate({ threadId, turn })),
    );
}

/** The bridge checks them against the question. */
function parseValues(text: string): QuestionValues {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError("Give a JSON object.");
  }
}

function describeRequests(requests: PendingRequest[]): Promise<string> {
  const rows = requests.map(({ id, kind, title }) => [id, kind, title]);
  return table(["ID", "KIND", "TITLE"], rows, "Nothing is waiting for an answer.");
}
