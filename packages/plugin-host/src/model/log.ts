import { mkdir, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { KEPT_LOG_ENTRIES, type LogEntry } from "@trestle/protocol/plugin";
import { Changes } from "@trestle/system/changes";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import type { Redactor } from "./redactor.ts";

const LONGEST_ENTRY = 2000;
const LONGEST_ERROR = 500;
const SAVE_DELAY_MS = 2000;
const FOLLOW_PACE_MS = 200;

const SavedEntries = z.array(
  z.object({ at: z.number(), level: z.enum(["debug", "info", "warn", "error"]), text: z.string() }),
);

/** A plugin's latest log entries. However much it writes, memory, disk and followers see a bounded amount. */
export class PluginLog {
  private readonly changes = new Changes();
  private entries: LogEntry[] = [];
  private seq = 0;
  private loaded: Promise<void> | undefined;
  private saveTimer: NodeJS.Timeout | undefined;
  private saving: Promise<void> = Promise.resolve();

  constructor(
    private readonly file: string,
    private readonly redactor: Redactor,
  ) {}

  add(level: LogEntry["level"], text: string): void {
    this.entries.push({
      seq: ++this.seq,
      at: Date.now(),
      level,
      text: this.redactor.clean(text, LONGEST_ENTRY),
    });
    if (this.entries.length > KEPT_LOG_ENTRIES) this.entries.shift();
    this.saveTimer ??= setTimeout(() => void this.save(), SAVE_DELAY_MS);
    this.changes.notify();
  }

  /** A plugin's own words, made fit to show as an error. */
  errorText(text: string): string {
    return this.redactor.clean(text, LONGEST_ERROR);
  }

  async list(): Promise<LogEntry[]> {
    await this.load();
    return [...this.entries];
  }

  /** All that is kept, and then what is added. */
  async *follow(signal: AbortSignal | undefined): AsyncGenerator<{ fresh: boolean; entries: LogEntry[] }> {
    await this.load();
    let seen = -1;
    for await (const _ of this.changes.follow(signal)) {
      const batch = { fresh: seen < 0, entries: this.entries.filter(({ seq }) => seq > seen) };
      seen = this.seq;
      yield batch;
      await delay(FOLLOW_PACE_MS);
    }
  }

  /** Writes out what is waiting to be. */
  save(): Promise<void> {
    if (!this.saveTimer) return this.saving;
    clearTimeout(this.saveTimer);
    this.saveTimer = undefined;
    this.saving = this.saving
      .then(() => this.load())
      .then(() => mkdir(dirname(this.file), { recursive: true }))
      .then(() => writeFileAtomic(this.file, JSON.stringify(this.entries), { mode: 0o600, fsync: false }))
      .catch(() => {});
    return this.saving;
  }

  /** Puts the last run's entries first, once. A log that cannot be read is not worth failing for. */
  private load(): Promise<void> {
    this.loaded ??= readFile(this.file, "utf8")
      .then((text) => SavedEntries.parse(JSON.parse(text)))
      .catch(() => [])
      .then((saved) => {
        const kept = [...saved, ...this.entries].slice(-KEPT_LOG_ENTRIES);
        this.entries = kept.map((entry) => ({ ...entry, seq: ++this.seq }));
      });
    return this.loaded;
  }
}
