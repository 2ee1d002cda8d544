import type { InstallSource } from "@trestle/protocol/agent-setup";
import type { CommandKind, ProviderInfo } from "@trestle/protocol/provider";
import { type Command, Option } from "commander";
import type { Api } from "../connection.ts";
import { ask, canAsk, confirm, parseVariable, programPath } from "../invocation.ts";
import { printable, table } from "../output.ts";

interface AddFlags {
  kind: CommandKind;
  label?: string;
  env?: Record<string, string>;
  yoloFlag?: string;
  resumeCommand?: string;
  promptCommand?: string;
}

function describe(providers: ProviderInfo[]): Promise<string> {
  const place = ({ foundAt, install }: ProviderInfo): string =>
    foundAt ?? (install ? `not found: ${install}` : "not found");
  const rows = providers.map((provider) => [provider.key, provider.label, provider.kind, place(provider)]);
  return table(["KEY", "LABEL", "KIND", "PROGRAM"], rows, "No providers.");
}

async function install(api: Api, source: InstallSource, yes: boolean): Promise<ProviderInfo> {
  const { folder, steps, fingerprint: consent } = await api.agentSetup.plan.query({ source });
  console.error(printable([`This runs with your rights, in ${folder}:`, ...steps].join("\n  ")));
  if (!yes && !(canAsk() && (await confirm("Install it?"))))
    throw new Error("Nothing was installed. Pass --yes to agree.");
  return api.agentSetup.install.mutate({ source, consent });
}

async function remove(api: Api, key: string): Promise<void> {
  const titles = (await api.threads.list.query())
    .filter(({ provider, status }) => provider === key && status !== "destroyed")
    .map(({ title, status }) => (status === "archived" ? `${title} (archived)` : title));
  if (titles.length > 0) {
    console.error(
      printable([`These threads use "${key}", and need it to start their agent:`, ...titles].join("\n  ")),
    );
    if (canAsk() && !(await confirm("Remove it all the same?"))) throw new Error("Nothing was removed.");
  }
  await api.providers.remove.mutate({ key });
}

export function addProviderCommands(program: Command): void {
  const provider = program.command("provider").description("manage the agents that threads can run");

  provider
    .command("add <key> <command> [args...]")
    .usage("<key> --kind <kind> [options] -- <command> [args...]")
    .description("add an agent, or replace the one with this key")
    .addOption(new Option("--kind <kind>").choices(["acp", "terminal"]).makeOptionMandatory())
    .option("--label <text>", "its name in the app")
    .option("--env <NAME=value>", "a variable for the agent; may be repeated", parseVariable)
    .option("--yolo-flag <flags>", "terminal: added to the command in full-access mode")
    .option("--resume-command <line>", "terminal: the command that continues its last conversation")
    .option(
      "--prompt-command <words>",
      "terminal: arguments that pass the first prompt, with {prompt} in them",
    )
    .action((key: string, executable: string, args: string[], flags: AddFlags, command: Command) => {
      const { yoloFlag, resumeCommand, promptCommand, ...common } = flags;
      if (flags.kind !== "terminal" && (yoloFlag ?? resumeCommand ?? promptCommand) !== undefined)
        command.error("error: --yolo-flag, --resume-command and --prompt-command need --kind terminal");
      if (promptCommand?.includes("{prompt}") === false)
        command.error("error: --prompt-command must contain {prompt}");
      const entry = {
        ...common,
        yolo_flag: yoloFlag,
        resume_command: resumeCommand,
        prompt_command: promptCommand,
        args,
        command: programPath(executable),
      };
      return ask(
        command,
        (api) => api.providers.add.mutate({ key, entry }),
        (added) => describe([added]),
      );
    });

  provider
    .command("registry")
    .description("fetch the list of agents in the ACP registry")
    .action((_, command: Command) =>
      ask(
        command,
        (api) => api.agentSetup.registry.query(),
        (agents) =>
          table(
            ["ID", "NAME", "VERSION"],
            agents.filter(({ supported }) => supported).map(({ id, name, version }) => [id, name, version]),
            "It has none for this machine.",
          ),
      ),
    );

  provider
    .command("install <key>")
    .description("install a preset into the home folder, after showing what will run")
    .option("--registry", "the key is an id in the ACP registry")
    .option("-y, --yes", "do not ask first")
    .action((key: string, flags: { registry?: boolean; yes?: boolean }, command: Command) =>
      ask(
        command,
        (api) => install(api, flags.registry ? { registry: key } : { preset: key }, flags.yes ?? false),
        (added) => describe([added]),
      ),
    );

  provider
    .command("list")
    .description("list the providers, and whether each is installed")
    .action((_, command: Command) => ask(command, (api) => api.providers.refresh.mutate(), describe));

  provider
    .command("remove <key>")
    .description("remove a provider that you added")
    .action((key: string, _, command: Command) =>
      ask(
        command,
        (api) => remove(api, key),
        () => "Removed.",
      ),
    );
}
