import { userShell } from "../../runtime/terminals/shell.ts";
import type { Definition } from "./definition.ts";

const [shell = "", ...shellArgs] = userShell();

export const TERMINAL_PRESETS: Record<string, Omit<Definition, "key" | "custom">> = {
  "claude-cli": {
    kind: "terminal",
    label: "Claude Code CLI",
    command: "claude",
    yolo_flag: "--dangerously-skip-permissions",
    resume_command: "claude --continue",
    id_flags: { start: "--session-id", resume: "--resume" },
    prompt_command: "{prompt}",
    install: "npm install -g @anthropic-ai/claude-code",
  },
  "codex-cli": {
    kind: "terminal",
    label: "Codex CLI",
    command: "codex",
    yolo_flag: "--dangerously-bypass-approvals-and-sandbox",
    resume_command: "codex resume --last",
    prompt_command: "-- {prompt}",
    install: "npm install -g @openai/codex",
  },
  "gemini-cli": {
    kind: "terminal",
    label: "Gemini CLI",
    command: "gemini",
    yolo_flag: "--yolo",
    resume_command: "gemini --resume latest",
    id_flags: { start: "--session-id", resume: "--resume" },
    prompt_command: "--prompt-interactive={prompt}",
    install: "npm install -g @google/gemini-cli",
  },
  "opencode-cli": {
    kind: "terminal",
    label: "opencode CLI",
    command: "opencode",
    yolo_flag: "--auto",
    resume_command: "opencode --continue",
    resumesAcrossWorktrees: true,
    prompt_command: "--prompt={prompt}",
    install: "npm install -g opencode-ai",
  },
  copilot: {
    kind: "terminal",
    label: "Copilot CLI",
    command: "copilot",
    yolo_flag: "--allow-all-tools",
    resume_command: "copilot --continue",
    id_flags: { start: "--session-id", resume: "--session-id" },
    prompt_command: "--interactive={prompt}",
    install: "npm install -g @github/copilot",
  },
  kiro: {
    kind: "terminal",
    label: "Kiro CLI",
    command: "kiro-cli chat",
    yolo_flag: "--trust-all-tools",
    resume_command: "kiro-cli chat --resume",
    prompt_command: "{prompt}",
  },
  shell: { kind: "terminal", label: "Shell", command: shell, args: shellArgs },
};
