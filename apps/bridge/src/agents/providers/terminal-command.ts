import { randomUUID } from "node:crypto";
import { splitCommandLine } from "@trestle/protocol/command-line";
import { KiB } from "@trestle/protocol/limits";
import type { ProviderEntry } from "@trestle/protocol/provider";
import { expandHome } from "@trestle/system/files";
import type { Prompt } from "../driver.ts";

// Linux refuses a single argument of 128 KiB.
const LONGEST_ARGUMENT_BYTES = 100 * KiB;
const ASSIGNMENT = /^\w+=/;
const SHELL_SYNTAX = /[$`|&;<>()*~]|^\w+=/;

/** The conversation of a program that takes no id. */
export const UNNAMED = "terminal";

const QUESTION = `This agent resumes its latest
conversation, which may be that of
another thread here. If you answer
no, you can choose Start afresh.

Resume it? [Y/n] `;
/** Any answer but yes ends it as Ctrl+C would. */
const ASK_FIRST = 'printf %s "$0"; read -r answer && case $answer in "" | [Yy]*) exec "$@";; esac; exit 130';

interface Start {
  /** The conversation to go on with. */
  resume: string | null;
  /** Whether the program's latest conversation could be another thread's. */
  isShared: boolean;
  autoApprove: boolean;
  prompt: string | null;
}

interface LaunchCommand {
  argv: string[];
  conversation: string;
  /** False if the prompt is left to be typed. */
  hasPrompt: boolean;
  /** It begins with a question for the user. */
  asks: boolean;
}

/** Without `args`, a terminal provider's command is a whole line, as PlaneAI has it. */
const isLine = ({ kind, args }: ProviderEntry): boolean => kind === "terminal" && args === undefined;

/** The program whose presence means that the provider is installed. */
export function programOf(entry: ProviderEntry): string {
  if (!isLine(entry)) return entry.command;
  const first = splitCommandLine(entry.command).find((word) => !ASSIGNMENT.test(word)) ?? "";
  // Only a shell can tell what such a line runs.
  return /[$`|&;<>()]/.test(entry.command) ? "/bin/sh" : first;
}

/** A prompt as it may enter a terminal: a control character in it would act as a key, or end the paste. */
export function terminalText({ text, attachments }: Pick<Prompt, "text" | "attachments">): string {
  return [text, ...attachments.map(({ path }) => path)]
    .filter(Boolean)
    .join("\n")
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "")
    .trimEnd();
}

export function launchCommand(entry: ProviderEntry, start: Start): LaunchCommand {
  const { resume, prompt } = start;
  const flags = resume === UNNAMED ? null : entry.id_flags;
  const conversation = flags ? (resume ?? randomUUID()) : UNNAMED;
  const resumeLine = resume && !flags ? entry.resume_command : null;
  const line = resumeLine || (isLine(entry) ? entry.command : null);
  const argv = line ? argvOf(line) : [expandHome(entry.command), ...(entry.args ?? [])];
  if (flags) argv.push(resume ? flags.resume : flags.start, conversation);
  if (start.autoApprove) argv.push(...splitCommandLine(entry.yolo_flag ?? ""));

  const asks = start.isShared && Boolean(resumeLine) && !resumeLine?.includes("TRESTLE_THREAD_ID");
  if (asks) argv.unshift("/bin/sh", "-c", ASK_FIRST, QUESTION);

  const template = resumeLine || (resume && flags) ? null : entry.prompt_command;
  if (
    prompt === null ||
    !template?.includes("{prompt}") ||
    Buffer.byteLength(prompt) > LONGEST_ARGUMENT_BYTES
  )
    return { argv, conversation, asks, hasPrompt: false };
  // With a dash first, the program would take it for an option.
  const text = prompt.startsWith("-") ? ` ${prompt}` : prompt;
  argv.push(...splitCommandLine(template).map((word) => word.replaceAll("{prompt}", () => text)));
  return { argv, conversation, asks, hasPrompt: true };
}

/** The user's own line may need a shell. What is added to it stays arguments, which no shell parses. */
function argvOf(line: string): string[] {
  return SHELL_SYNTAX.test(line) ? ["/bin/sh", "-c", `${line} "$@"`, "sh"] : splitCommandLine(line);
}
