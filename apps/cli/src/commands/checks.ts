import type { Opinion } from "@trestle/protocol/opinion";
import type { Thread } from "@trestle/protocol/thread";
import { type Command, Option } from "commander";
import type { Api } from "../connection.ts";
import { obtainConsent, withAllow } from "../consent.ts";
import { ask, parseCount } from "../invocation.ts";
import { printable } from "../output.ts";
import { until } from "../until.ts";

interface CheckFlags {
  allow?: boolean;
  fix?: boolean;
  rounds?: number;
}

/** The commands that judge a thread's work. */
export function addCheckCommands(thread: Command): void {
  withAllow(thread.command("check <id>"))
    .description("run the project's check on its files, and wait for it")
    .option("--fix", "hand each failure to its agent, until the check passes")
    .addOption(new Option("--rounds <n>", "how often at most").argParser(parseCount).implies({ fix: true }))
    .action((threadId: string, flags: CheckFlags, command: Command) =>
      ask(
        command,
        (api) => check(api, threadId, flags),
        () => (process.exitCode ? "Failed." : "Passed."),
      ),
    );

  thread
    .command("review <id>")
    .description("have another agent review its changes; the findings also appear in the app")
    .requiredOption("--provider <key>")
    .option("--model <id>")
    .action((threadId: string, flags: { provider: string; model?: string }, command: Command) => {
      const work = async (api: Api): Promise<Opinion["findings"]> => {
        const opinion = await api.opinions.ask.mutate({ threadId, ...flags });
        if (opinion?.state !== "done") throw new Error(printable(opinion?.note ?? "The review was stopped."));
        if (opinion.note) console.error(opinion.note);
        return opinion.findings.slice(opinion.findings.length - opinion.found);
      };
      return ask(
        command,
        work,
        (findings) =>
          printable(findings.map(({ path, line, text }) => `${path}:${line}\n  ${text}`).join("\n\n")) ||
          "No findings.",
      );
    });
}

async function check(api: Api, threadId: string, { allow, fix, rounds }: CheckFlags): Promise<Thread> {
  await obtainConsent(api, threadId, "check", allow);
  const run = fix ? await fixUntilPassed(api, threadId, rounds) : await api.checks.run.mutate({ threadId });
  const { touched, result, isCurrent } = await api.checks.report.query({ threadId });
  const outcome = fix && isCurrent ? result : run;
  if (!outcome) throw new Error("The check was stopped, or could not run. Its thread says why.");
  const notes = [
    outcome.output,
    touched.length > 0 &&
      `This thread has changed the check itself, or what it names: ${touched.join(", ")}.`,
  ];
  for (const note of notes) if (note) console.error(printable(note));
  if (!outcome.passed) process.exitCode = 1;
  return api.threads.report.query({ threadId });
}

async function fixUntilPassed(api: Api, threadId: string, rounds: number | undefined): Promise<null> {
  await api.checks.fix.mutate({ threadId, rounds });
  await until<Thread>(
    (observer) => api.threads.watchOne.subscribe({ threadId }, observer),
    ({ fixing }) => !fixing,
  );
  return null;
}
