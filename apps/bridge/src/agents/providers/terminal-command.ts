import { splitCommandLine } from "@trestle/protocol/command-line";
import { KiB } from "@trestle/protocol/limits";
import type { ProviderEntry } from "@trestle/protocol/provider";
import { expandHome } from "@trestle/system/files";
import type { Prompt } from "../driver.ts";

// Linux refuses a single argument of 128 KiB.
const LONGEST_ARGUMENT_BYTES = 100 * KiB;
const ASSIGNMENT = /^\w+=/;
const SHELL_SYNTAX = /[$`|&;<>()*~]|^\w+=/;

interface Start {
  resume: boolean;
  autoApprove: boolean;
  prompt: string | null;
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

/** `hasPrompt` is false if the prompt is left to be typed. */
export function launchCommand(entry: ProviderEntry, start: Start): { argv: string[]; hasPrompt: boolean } {
  const resumeLine = start.resume ? entry.resume_command : null;
  const line = resumeLine || (isLine(entry) ? entry.command : null);
  const argv = line ? argvOf(line) : [expandHome(entry.command), ...(entry.args ?? [])];
  if (start.autoApprove) argv.push(...splitCommandLine(entry.yolo_flag ?? ""));

  const { prompt } = start;
  const template = resumeLine ? null : entry.prompt_command;
  if (
    prompt === null ||
    !template?.includes("{prompt}") ||
    Buffer.byteLength(prompt) > LONGEST_ARGUMENT_BYTES
  )
    return { argv, hasPrompt: false };
  // With a dash first, the program would take it for an option.
  const text = prompt.startsWith("-") ? ` ${prompt}` : prompt;
  argv.push(...splitCommandLine(template).map((word) => word.replaceAll("{prompt}", () => text)));
  return { argv, hasPrompt: true };
}

/** The user's own line may need a shell. What is added to it stays arguments, which no shell parses. */
function argvOf(line: string): string[] {
  return SHELL_SYNTAX.test(line) ? ["/bin/sh", "-c", `${line} "$@"`, "sh"] : splitCommandLine(line);
}
