import type { Terminal } from "@trestle/protocol/terminal";
import type { TerminalScript } from "@trestle/protocol/workspace";
import type { Command } from "commander";
import type { Api } from "../connection.ts";
import { obtainConsent, withAllow } from "../consent.ts";
import { ask, readText } from "../invocation.ts";
import { fields, printable, table } from "../output.ts";

const SCRIPTS: [TerminalScript, string][] = [
  ["setup", "run the project's setup command in a thread"],
  ["run", "start the project's run command in a thread"],
];

const STEPS = [
  ["stop", "end its program, and keep its screen", "Stopped."],
  ["restart", "start its program again", "Restarted."],
  ["close", "end its program, and remove it", "Closed."],
] as const;

const describe = ({ id, pid }: Terminal): Promise<string> => fields({ ID: id, Process: pid });

const stateOf = ({ state, exitCode }: Terminal): string => (exitCode ? `${state} (${exitCode})` : state);

export function addTerminalCommands(program: Command): void {
  const terminal = program.command("terminal").description("open, type into and read terminals");

  terminal
    .command("new")
    .description("open a shell in a thread's folder")
    .requiredOption("--thread <id>")
    .option("--label <text>", "its tab's name")
    .action(({ thread, label }: { thread: string; label?: string }, command: Command) =>
      ask(command, (api) => api.terminals.open.mutate({ threadId: thread, label }), describe),
    );

  terminal
    .command("list")
    .description("list the terminals, agents' included")
    .option("--thread <id>", "only this thread's")
    .action(({ thread }: { thread?: string }, command: Command) =>
      ask(
        command,
        async (api) =>
          (await api.terminals.list.query()).filter(({ threadId }) => !thread || threadId === thread),
        (all) =>
          table(
            ["ID", "THREAD", "PURPOSE", "STATE", "PID", "NAME"],
            all.map((one) => [
              one.id,
              one.threadId,
              one.purpose,
              stateOf(one),
              one.pid,
              one.label ?? one.program,
            ]),
            'No terminals. Open one with "trestle terminal new".',
          ),
      ),
    );

  terminal
    .command("send <id> <text>")
    .description("type the text and Enter; - reads it from standard input")
    .option("--no-enter", "type the text alone")
    .action(async (id: string, argument: string, { enter }: { enter: boolean }, command: Command) => {
      const text = await readText(argument);
      // What comes through a pipe usually ends in its own newline.
      const data = enter ? `${text.replace(/\r?\n$/, "")}\r` : text;
      const type = async (api: Api): Promise<void> =>
        api.terminals.type.mutate({ ...(await locate(api, id)), data });
      await ask(command, type, () => "Sent.");
    });

  terminal
    .command("read <id>")
    .description("print the scrollback and the screen, as plain text")
    .action((id: string, _, command: Command) =>
      ask(
        command,
        async (api) => api.terminals.read.query(await locate(api, id)),
        ({ text }) => printable(text),
      ),
    );

  for (const [name, description, done] of STEPS) {
    terminal
      .command(`${name} <id>`)
      .description(description)
      .action((id: string, _, command: Command) =>
        ask(
          command,
          async (api) => api.terminals[name].mutate(await locate(api, id)),
          () => done,
        ),
      );
  }

  terminal
    .command("skip-setup")
    .description("start a thread's agent without waiting for its setup")
    .requiredOption("--thread <id>")
    .action(({ thread: threadId }: { thread: string }, command: Command) =>
      ask(
        command,
        (api) => api.workspace.dismissSetup.mutate({ threadId }),
        () => "Skipped.",
      ),
    );

  for (const [name, description] of SCRIPTS) {
    withAllow(terminal.command(name))
      .description(description)
      .requiredOption("--thread <id>")
      .action(({ thread, allow = false }: { thread: string; allow?: boolean }, command: Command) =>
        ask(command, (api) => startScript(api, thread, name, allow), describe),
      );
  }
}

async function locate(api: Api, id: string): Promise<{ id: string; threadId: string }> {
  const found = (await api.terminals.list.query()).find((terminal) => terminal.id === id);
  if (!found) throw new Error(`No terminal has the id ${printable(id)}. "trestle terminal list" shows them.`);
  return { id, threadId: found.threadId };
}

async function startScript(
  api: Api,
  threadId: string,
  name: TerminalScript,
  allow: boolean,
): Promise<Terminal> {
  await obtainConsent(api, threadId, name, allow);
  return api.workspace.start.mutate({ threadId, name });
}
