import { closeSync, existsSync, fsyncSync, openSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { NewTask, Start } from "@trestle/plugin-sdk/sidecar";
import writeFileAtomic from "write-file-atomic";
import type { Run, Schedule } from "../model.ts";

/** A run keeps its request until that has an outcome, whatever becomes of its schedule meanwhile. */
export type StoredRun = Run & { scheduleId: string; request?: NewTask & { start: Start } };

export class Store {
  schedules: Schedule[] = [];
  runs: StoredRun[] = [];

  constructor(private readonly file: string) {
    if (!existsSync(file)) return;
    try {
      const { schedules, runs } = JSON.parse(new TextDecoder().decode(readFileSync(file)));
      this.schedules = [...schedules];
      this.runs = [...runs];
    } catch (error) {
      throw new Error(`${file} cannot be read. Correct it, or move it away. ${error}`);
    }
  }

  save(): void {
    const { schedules, runs } = this;
    writeFileAtomic.sync(this.file, `${JSON.stringify({ schedules, runs }, null, 2)}\n`);
    // The file was renamed into place, which outlasts a power cut only once its folder is synced.
    const folder = openSync(dirname(this.file), "r");
    try {
      fsyncSync(folder);
    } finally {
      closeSync(folder);
    }
  }
}
