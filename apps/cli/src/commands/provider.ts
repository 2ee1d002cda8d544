import { resolve } from "node:path";
import type { ProviderInfo, ProviderKind } from "@trestle/protocol/provider";
import { type Command, InvalidArgumentError, Option } from "commander";
import { ask } from "../invocation.ts";
import { table } from "../output.ts";

interface AddFlags {
  kind: ProviderKind;
  label?: string;
  env?: Record<string, string>;
}

function describe(providers: ProviderInfo[]): Promise<string> {
  const place = ({ foundAt, install }: ProviderInfo): string =>
    foundAt ?? (install ? `not found: ${install}` : "not found");
  const rows = providers.map((provider) => [provider.key, provider.label, provider.kind, place(provider)]);
  return table(["KEY", "LABEL", "KIND", "PROGRAM"], rows, "No providers.");
}

function parseVariable(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Write it as NAME=value.");
  return { ...earlier, [name]: value };
}

export function addProviderCommands(program: Command): void {
  const provider = program.command("provider").description("manage the agents that threads can run");

  provider
    .command("add <key> <command> [args...]")
    .usage("<key> --kind <kind> [options] -- <command> [args...]")
    .description("add an agent, or replace the one with this key")
    .addOption(new Option("--kind <kind>").choices(["acp"]).makeOptionMandatory())
    .option("--label <text>", "its name in the app")
    .option("--env <NAME=value>", "a variable for the agent; may be repeated", parseVariable)
    .action((key: string, executable: string, args: string[], flags: AddFlags, command: Command) => {
      // The agent starts in a thread's folder, where a relative path would mean something else.
      const entry = {
        ...flags,
        args,
        command: /^[^~].*\//.test(executable) ? resolve(executable) : executable,
      };
      return ask(
        command,
        (api) => api.providers.add.mutate({ key, entry }),
        (added) => describe([added]),
      );
    });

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
        (api) => api.providers.remove.mutate({ key }),
        () => "Removed.",
      ),
    );
}
