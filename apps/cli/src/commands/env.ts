import type { SshEnvironment } from "@trestle/protocol/ssh";
import type { Command } from "commander";
import { ask } from "../invocation.ts";
import { fields, printable, table } from "../output.ts";
import { attend } from "../ssh-progress.ts";

const describe = ({ name, destination, state, version, detail }: SshEnvironment): Promise<string> =>
  fields({
    Name: name,
    Destination: destination,
    State: state,
    Version: version,
    ...(detail && { Note: detail }),
  });

async function describeAll(all: SshEnvironment[]): Promise<string> {
  const rows = all.map(({ name, destination, state, version }) => [name, destination, state, version]);
  const head = ["NAME", "DESTINATION", "STATE", "VERSION"];
  const notes = all.flatMap(({ name, detail }) => (detail ? printable(`${name}: ${detail}`) : []));
  return [await table(head, rows, 'No environments. Add one with "trestle env add".'), ...notes].join("\n");
}

export function addEnvironmentCommands(program: Command): void {
  const env = program.command("env").description("work on other machines, through SSH");

  env
    .command("add <name>")
    .description("install this version on a machine, start it, and keep a tunnel to it")
    .requiredOption("--ssh <destination>", "a host from your SSH config, user@host, or ssh://user@host:port")
    .option("-y, --yes", "do not ask before installing")
    .action(
      (name: string, { ssh: destination, yes = false }: { ssh: string; yes?: boolean }, command: Command) =>
        ask(
          command,
          (api) => attend(api, name, (input) => api.ssh.add.mutate({ ...input, destination }), yes),
          describe,
        ),
    );

  env
    .command("list")
    .description("list them, and say why any is not connected")
    .action((_, command: Command) => ask(command, (api) => api.ssh.list.query(), describeAll));

  env
    .command("hosts")
    .description("list the hosts in your SSH config")
    .action((_, command: Command) =>
      ask(
        command,
        (api) => api.ssh.hosts.query(),
        (hosts) => hosts.join("\n") || "Your SSH config names no host.",
      ),
    );

  for (const [verb, description] of [
    ["connect", "connect now, answer what SSH asks, and start Trestle there if it was stopped"],
    ["upgrade", "bring it to this version; its turns go on"],
  ] as const)
    env
      .command(`${verb} <name>`)
      .description(description)
      .action((name: string, _, command: Command) =>
        ask(command, (api) => attend(api, name, (input) => api.ssh[verb].mutate(input)), describe),
      );

  env
    .command("remove <name>")
    .description("close its tunnel and forget it; Trestle and its agents go on there")
    .action((name: string, _, command: Command) =>
      ask(
        command,
        (api) => api.ssh.remove.mutate({ name }),
        ({ destination }) =>
          `Removed. To end Trestle there too, run: ssh ${destination} .local/share/trestle/current/trestle stop --all`,
      ),
    );
}
