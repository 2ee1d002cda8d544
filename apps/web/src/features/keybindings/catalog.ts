import { bindings, customRules, defaultBindings } from "../../workbench/bindings.ts";
import { announcedCommands, commands } from "../../workbench/command-registry.ts";
import { REVIEW_STEPS } from "../review/steps.ts";

/** Commands that are offered only on some pages, so the registry does not have them while Settings shows. */
const ELSEWHERE: Record<string, string> = {
  "approval.approve": "Approve the request",
  "approval.reject": "Reject the request",
  "changes.nextFile": "Go to the next changed file",
  "changes.nextHunk": "Go to the next hunk",
  "changes.open": "Show changes",
  "changes.previousFile": "Go to the previous changed file",
  "changes.previousHunk": "Go to the previous hunk",
  "files.line": "Go to a line…",
  "files.replace": "Find and replace in this file",
  "files.save": "Save the file",
  "preview.open": "Show the preview",
  "selection.add": "Add the selection to the message",
  "files.find": "Open a file…",
  "files.open": "Show files",
  "files.search": "Search in files",
  ...REVIEW_STEPS,
  "composer.focus": "Focus the composer",
  "pane.close": "Close this pane",
  "pane.other": "Go to the other thread on screen",
  "panel.toggle": "Toggle right panel",
  "question.focus": "Answer the question",
  "terminal.new": "New terminal",
  "terminal.screen-reader": "Turn on screen reader support in terminals",
  "terminal.toggle": "Toggle terminal",
  "thread.archive": "Archive thread",
  "thread.destroy": "Destroy thread…",
  "thread.export": "Export thread…",
  "thread.find": "Find in this thread",
  "thread.fork": "Fork thread…",
  "thread.handOn": "Go on with another agent…",
  "thread.move": "Move to another machine…",
  "thread.pin": "Pin thread",
  "thread.snooze": "Snooze thread…",
  "thread.stack": "New thread from this one",
  "thread.rename": "Rename thread…",
  "thread.restore": "Restore thread",
  "thread.share": "Share thread…",
  "thread.stop": "Stop the agent",
  "workspace.edit": "Open in editor",
  "workspace.run": "Run",
  "workspace.stop": "Stop running",
};

/** The title of every command that can be given a key, by id. It is undefined where only a rule names the id. */
export function commandCatalog(): Map<string, string | undefined> {
  const named = [...defaultBindings(), ...bindings(), ...customRules()];
  return new Map<string, string | undefined>([
    ...named.map(({ command }) => [command.replace(/^-/, ""), undefined] as const),
    ...Object.entries(ELSEWHERE),
    ...[...announcedCommands(), ...commands()].map(({ id, title }) => [id, title] as const),
  ]);
}
