// Prints the command line that runs a program with some files hidden. Such a sandbox needs no warden to stay behind.
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { quoteWord } from "@trestle/protocol/command-line";
import { giveUp, readPolicy, settingsFor } from "./library.ts";

async function print(): Promise<void> {
  // With no list of hosts, the library leaves the network alone. Its types do not say so.
  const network = { allowAllUnixSockets: true } as SandboxRuntimeConfig["network"];
  const policy = readPolicy();
  SandboxManager.updateConfig({ ...settingsFor(policy), network });
  const command = `exec ${process.argv.slice(2).map(quoteWord).join(" ")}`;
  process.stdout.write(await SandboxManager.wrapWithSandbox(command, policy.tools.bash));
}

print().catch(giveUp);
