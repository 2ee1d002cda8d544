import { homedir } from "node:os";
import { basename, join } from "node:path";
import type { ProviderEntry } from "@trestle/protocol/provider";
import type { Thread } from "@trestle/protocol/thread";
import { expandHome } from "@trestle/system/files";

/** What an agent needs in order to run. The paths are from its `folder`. */
export interface AgentNeeds {
  name: string;
  /** Its model service and its sign-in. */
  hosts: string[];
  /** Its telemetry and updates, which it does without. */
  quietHosts?: string[];
  /** Matches the names of its settings and keys. */
  variables: RegExp;
  env?: Record<string, string>;
  /** Where it keeps its state, from the home folder. A sandbox has one of its own. */
  folder: string;
  /** Names another place for that. */
  folderVariable?: string;
  /** The user's own, to read. What they name would run outside the sandbox if they could be written. */
  settings?: string[];
  /** The user's own, to write too, since a sign-in is renewed now and then. */
  signIn?: string[];
  /** A file in the home folder that holds both settings and state. The sandbox gets a copy. */
  copied?: string;
  /** Holds a file for each conversation, with its id in the name. */
  conversations?: string;
}

const AGENTS: AgentNeeds[] = [
  {
    name: "claude",
    hosts: ["api.anthropic.com", "console.anthropic.com", "claude.ai", "platform.claude.com"],
    quietHosts: ["statsig.anthropic.com", "*.sentry.io", "*.datadoghq.com", "downloads.claude.ai"],
    variables: /^(ANTHROPIC|CLAUDE)_/,
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", IS_SANDBOX: "1" },
    folder: ".claude",
    folderVariable: "CLAUDE_CONFIG_DIR",
    settings: [
      "settings.json",
      "CLAUDE.md",
      "agents",
      "commands",
      "hooks",
      "local",
      "plugins",
      "rules",
      "skills",
    ],
    signIn: [".credentials.json"],
    copied: ".claude.json",
    conversations: "projects",
  },
  {
    name: "codex",
    hosts: ["api.openai.com", "auth.openai.com", "chatgpt.com"],
    quietHosts: ["ab.chatgpt.com"],
    variables: /^(OPENAI|CODEX)_/,
    folder: ".codex",
    folderVariable: "CODEX_HOME",
    settings: ["config.toml", "AGENTS.md", "packages", "prompts", "rules"],
    signIn: ["auth.json"],
    conversations: "sessions",
  },
  {
    name: "gemini",
    hosts: ["generativelanguage", "cloudcode-pa", "aiplatform", "oauth2", "www"].map(
      (name) => `${name}.googleapis.com`,
    ),
    quietHosts: ["play.googleapis.com"],
    variables: /^(GEMINI_(?!CLI_HOME)|GOOGLE_(API_KEY|CLOUD_|GEMINI_|GENAI_|VERTEX_))/,
    folder: ".gemini",
    settings: [
      "settings.json",
      "GEMINI.md",
      ".env",
      "trustedFolders.json",
      "commands",
      "extensions",
      "policies",
      "skills",
    ],
    signIn: ["oauth_creds.json", "google_accounts.json", "gemini-credentials.json"],
    conversations: "tmp",
  },
  {
    name: "opencode",
    hosts: [
      "opencode.ai",
      "*.opencode.ai",
      "models.dev",
      "api.anthropic.com",
      "api.openai.com",
      "openrouter.ai",
    ],
    variables: /^(OPENCODE_|(ANTHROPIC|OPENAI|OPENROUTER)_API_KEY$)/,
    folder: ".local/share/opencode",
    signIn: ["auth.json"],
  },
  {
    name: "copilot",
    hosts: ["*.githubcopilot.com", "api.github.com"],
    variables: /^COPILOT_/,
    folder: ".copilot",
    settings: ["config.json", "mcp-config.json"],
  },
  {
    name: "kiro",
    hosts: ["*.kiro.dev", "q.us-east-1.amazonaws.com", "oidc.us-east-1.amazonaws.com"],
    variables: /^KIRO_/,
    folder: ".kiro",
    settings: ["agents", "settings", "steering"],
  },
];

/** From the home folder. */
export const AGENTS_OWN = AGENTS.flatMap(({ folder, copied }) => [folder, copied ?? []].flat());

/** By its key or its command. */
export function needsOf(key: string, entry: ProviderEntry | undefined): AgentNeeds | undefined {
  const words = [...(entry?.command.split(" ") ?? []), ...(entry?.args?.slice(0, 2) ?? []), key];
  return words.map((word) => AGENTS.find(({ name }) => basename(word).includes(name))).find(Boolean);
}

/** Where the user's own state of an agent is. */
export function stateFolderOf({ folder, folderVariable = "" }: AgentNeeds, env: NodeJS.ProcessEnv): string {
  return expandHome(env[folderVariable] || join(homedir(), folder));
}

export const allStateFolders = (env: NodeJS.ProcessEnv): string[] =>
  AGENTS.map((agent) => stateFolderOf(agent, env));

/** An agent signs in outside its sandbox, where it must not read settings that it wrote inside. */
export const signInFolderOf = ({ mode, cwd }: Thread): string => (mode === "sandboxed" ? homedir() : cwd);
