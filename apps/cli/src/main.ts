#!/usr/bin/env node
import { messageOf } from "@trestle/protocol/refusal";
import { Command, CommanderError } from "commander";
import { version } from "../../../package.json";
import { addServeCommand } from "./commands/serve.ts";

const WRONG_USAGE = 2;

const program = new Command("trestle")
  .description("A workbench in the browser for running coding agents side by side.")
  .version(version)
  .option("--home <dir>", "act as the owner of this home folder (default: TRESTLE_HOME or ~/.trestle)")
  .option("--url <url>", "use the environment at this address (or TRESTLE_URL)")
  .option("--token <token>", "the token for --url (or TRESTLE_TOKEN)")
  .option("--on <name>", "act on one of its SSH environments")
  .option("--json", "print one JSON value")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see the usage.")
  .exitOverride();

addServeCommand(program);

// A reader such as `head` may stop early.
process.stdout.on("error", () => {});

async function run(): Promise<void> {
  const { operands, unknown } = program.parseOptions(process.argv.slice(2));
  const onlyServes =
    (operands[0] ?? "serve") === "serve" && !unknown.some((flag) => ["-h", "--help"].includes(flag));
  if (!onlyServes) (await import("./commands/all.ts")).addCommands(program);
  await program.parseAsync();
}

run().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
    return;
  }
  console.error(messageOf(error));
  process.exitCode = 1;
});
