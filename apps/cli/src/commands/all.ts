import type { Command } from "commander";
import { addAccessCommands } from "./access.ts";
import { addAttemptCommands } from "./attempts.ts";
import { addBridgeCommands } from "./bridge.ts";
import { addDoctorCommand } from "./doctor.ts";
import { addEnvironmentCommands } from "./env.ts";
import { addLandCommands } from "./land.ts";
import { addMcpCommands } from "./mcp.ts";
import { addPluginCommands } from "./plugin.ts";
import { addProjectCommands } from "./project.ts";
import { addPromptCommands } from "./prompt.ts";
import { addProviderCommands } from "./provider.ts";
import { addServiceCommands } from "./service.ts";
import { addTaskCommands } from "./task.ts";
import { addTerminalCommands } from "./terminal.ts";
import { addThreadCommands } from "./thread.ts";

/** All but `serve`, which starts without them. */
export function addCommands(program: Command): void {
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
}
