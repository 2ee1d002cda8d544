import { unwatchFile, watchFile } from "node:fs";
import { KeybindingRule, type KeybindingsFile, MOST_RULES } from "@trestle/protocol/keybindings";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { Changes } from "@trestle/system/changes";
import { readTextFile } from "@trestle/system/files";
import { parseJson } from "@trestle/system/json";
import { saveFile } from "@trestle/system/synced-files";
import { describeIssues } from "../../platform/zod-issues.ts";
import { appendItem, removeItem } from "./list-text.ts";

const POLL_MS = 400;

const isSameRule = (first: KeybindingRule, second: KeybindingRule): boolean =>
  first.key === second.key && first.command === second.command && first.when === second.when;

/** `keybindings.json`. The user edits it too, so changes go through its text and keep their comments. */
export class Keybindings {
  private readonly changes = new Changes();
  private lastRules: KeybindingRule[] = [];

  constructor(private readonly path: string) {}

  async *watch(signal: AbortSignal | undefined): AsyncGenerator<KeybindingsFile> {
    const notify = (): void => this.changes.notify();
    // Polling follows a file that is missing at first, replaced by an editor, or linked from a dotfiles folder.
    watchFile(this.path, { interval: POLL_MS, persistent: false }, notify);
    try {
      for await (const _ of this.changes.follow(signal)) yield this.read();
    } finally {
      unwatchFile(this.path, notify);
    }
  }

  /** Removes every rule equal to one in `remove`, then adds those in `add` last, where they win. */
  change(remove: KeybindingRule[], add: KeybindingRule[]): void {
    let text = readTextFile(this.path) ?? "";
    for (const [index, entry] of [...this.entriesIn(text).entries()].reverse()) {
      const rule = KeybindingRule.safeParse(entry).data;
      if (rule && [...remove, ...add].some((other) => isSameRule(rule, other)))
        text = removeItem(text, index);
    }
    for (const rule of add) text = appendItem(text, rule);
    if (this.entriesIn(text).length > MOST_RULES && add.length > 0) {
      throw new Refusal("BAD_REQUEST", `${this.path} can hold ${MOST_RULES} rules. Remove one first.`);
    }
    saveFile(this.path, text);
    this.changes.notify();
  }

  private read(): KeybindingsFile {
    const problems: string[] = [];
    try {
      const entries = this.entriesIn(readTextFile(this.path) ?? "");
      const skipped = Math.max(entries.length - MOST_RULES, 0);
      if (skipped > 0) problems.push(`There are ${entries.length} rules. Only the last ${MOST_RULES} count.`);
      this.lastRules = entries.slice(skipped).flatMap((entry, index) => {
        const { data, error } = KeybindingRule.safeParse(entry);
        if (error) problems.push(`Rule ${skipped + index + 1} is skipped. ${describeIssues(error)}`);
        return data ?? [];
      });
    } catch (error) {
      problems.push(messageOf(error));
    }
    return { path: this.path, rules: this.lastRules, problems };
  }

  private entriesIn(text: string): unknown[] {
    const entries = parseJson(this.path, text, "jsonc");
    if (entries === undefined) return [];
    if (Array.isArray(entries)) return entries;
    const example = '[{ "key": "mod+j", "command": "thread.next" }]';
    throw new Refusal("BAD_REQUEST", `${this.path} must hold a list of rules, such as ${example}.`);
  }
}
