#!/usr/bin/env node
import { messageOf } from "@trestle/protocol/refusal";
import { Command, CommanderError } from "commander";
import { version } from "../../../package.json";
import { addAccessCommands } from "./commands/access.ts";
import { addAttemptCommands } from "./commands/attempts.ts";
import { addBridgeCommands } from "./commands/bridge.ts";
import { addDoctorCommand } from "./commands/doctor.ts";
import { addEnvironmentCommands } from "./commands/env.ts";
import { addLandCommands } from "./commands/land.ts";
import { addMcpCommands } from "./commands/mcp.ts";
import { addPluginCommands } from "./commands/plugin.ts";
import { addProjectCommands } from "./commands/project.ts";
import { addPromptCommands } from "./commands/prompt.ts";
import { addProviderCommands } from "./commands/provider.ts";
import { addServeCommand } from "./commands/serve.ts";
import { addServiceCommands } from "./commands/service.ts";
import { addTaskCommands } from "./commands/task.ts";
import { addTerminalCommands } from "./commands/terminal.ts";
import { addThreadCommands } from "./commands/thread.ts";

const WRONG_USAGE = 2;

const program = new Command("trestle")
  .description("A workbench in the browser for running coding agents side by side.")
  .version(version)
  .option("--home <dir>", "act as the owner of this home folder (default: TRESTLE_HOME or ~/.trestle)")
  .option("--url <url>", "use the environment at this address (or TRESTLE_URL)")
  .option("--token <token>", "the token for --url (or TRESTLE_TOKEN)")
  .option("--env <name>", "act on one of its SSH environments")
  .option("--json", "print one JSON value")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see the usage.")
  .exitOverride();

addServeCommand(program);
addBridgeCommands(program);
addServiceCommands(program);
addEnvironmentCommands(program);
addAccessCommands(program);
addProjectCommands(program);
addProviderCommands(program);
addMcpCommands(program);
addThreadCommands(program);
addAttemptCommands(program);
addLandCommands(program);
addPromptCommands(program);
addTaskCommands(program);
addPluginCommands(program);
addTerminalCommands(program);
addDoctorCommand(program);

// A reader such as `head` may stop early.
process.stdout.on("error", () => {});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
    return;
  }
  console.error(messageOf(error));
  process.exitCode = 1;
});
