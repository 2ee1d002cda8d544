import type { ProviderEntry } from "@trestle/protocol/provider";
import type { Definition } from "./definition.ts";
import { TERMINAL_PRESETS } from "./terminal-presets.ts";

const fromNpm = (npmPackage: string): Partial<Definition> => ({
  npmPackage,
  install: `npm install -g ${npmPackage}`,
});

export const PRESETS: Record<string, Omit<Definition, "key" | "custom">> = {
  claude: {
    kind: "acp",
    label: "Claude",
    command: "claude-agent-acp",
    // Each suggestion is one more model request, for something that Trestle never shows.
    env: { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false" },
    ...fromNpm("@agentclientprotocol/claude-agent-acp"),
    signIn: "claude-agent-acp --cli auth login",
  },
  codex: {
    kind: "acp",
    label: "Codex",
    command: "codex-acp",
    ...fromNpm("@agentclientprotocol/codex-acp"),
    // Plain "codex-acp login" needs a separate codex on the PATH. This runs the bundled one.
    signIn: "codex-acp cli login",
  },
  gemini: {
    kind: "acp",
    label: "Gemini",
    command: "gemini",
    args: ["--acp"],
    ...fromNpm("@google/gemini-cli"),
    signIn: "gemini",
  },
  opencode: {
    kind: "acp",
    label: "opencode",
    command: "opencode",
    args: ["acp"],
    ...fromNpm("opencode-ai"),
    signIn: "opencode auth login",
  },
};

/** The presets, then the user's own. An entry with a preset's key and kind replaces its command and keeps its advice. */
export function defineProviders(entries: Record<string, ProviderEntry>): Definition[] {
  const definitions = new Map<string, Definition>();
  for (const [key, preset] of Object.entries({ ...PRESETS, ...TERMINAL_PRESETS }))
    definitions.set(key, { ...preset, key, custom: false });
  for (const [key, entry] of Object.entries(entries)) {
    const preset = definitions.get(key)?.kind === entry.kind ? definitions.get(key) : undefined;
    const label = entry.label ?? preset?.label ?? key;
    const env = { ...preset?.env, ...entry.env };
    definitions.set(key, {
      ...entry,
      key,
      label,
      env,
      custom: true,
      install: preset?.install,
      npmPackage: preset?.npmPackage,
      signIn: preset?.signIn,
    });
  }
  return [...definitions.values()];
}
