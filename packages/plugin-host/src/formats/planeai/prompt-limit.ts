import { AgentRefusal, PLUGIN_PROMPT_BYTES, PROMPT_TOO_LARGE } from "@trestle/protocol/plugin-agent";

export function requirePromptFits(text: string): void {
  const bytes = Buffer.byteLength(JSON.stringify(text)) - '""'.length;
  if (bytes > PLUGIN_PROMPT_BYTES) throw new AgentRefusal("prompt_too_large", PROMPT_TOO_LARGE);
}
