import { KiB } from "@trestle/protocol/limits";
import { AgentRefusal, PLUGIN_PROMPT_BYTES } from "@trestle/protocol/plugin-agent";

export function requirePromptFits(text: string): void {
  const bytes = Buffer.byteLength(JSON.stringify(text)) - '""'.length;
  if (bytes <= PLUGIN_PROMPT_BYTES) return;
  throw new AgentRefusal(
    "prompt_too_large",
    `A plugin's agent takes at most 48 KiB in a message, and this one has ${Math.ceil(bytes / KiB)} KiB. Put the text in a file, and name that.`,
  );
}
