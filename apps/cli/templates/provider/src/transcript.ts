import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";

export interface Message {
  role: "user" | "agent" | "notice";
  text: string;
}

export interface Entry {
  seq: number;
  payload: Message;
}

/** An answer is one frame of 64 KiB. */
const PAGE_BYTES = 60_000;
const FOLDER = join(process.env.PLANEAI_PLUGIN_DATA_DIR ?? ".", "transcripts");
mkdirSync(FOLDER, { recursive: true });

/** On disk, because the UI keeps nothing, and because `seq` must go on rising after a restart. */
export class Transcript {
  private readonly file: string;
  private readonly entries: Entry[];

  constructor(sessionId: string) {
    this.file = join(FOLDER, sessionId);
    const lines = existsSync(this.file) ? readFileSync(this.file, "utf8").split("\n") : [];
    this.entries = lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  add(payload: Message): Entry {
    const entry = { seq: this.entries.length + 1, payload };
    appendFileSync(this.file, `${JSON.stringify(entry)}\n`);
    this.entries.push(entry);
    return entry;
  }

  /** Empty once there is no more. */
  pageAfter(seq: number): Entry[] {
    const page: Entry[] = [];
    let bytes = 0;
    for (const entry of this.entries.slice(seq)) {
      bytes += Buffer.byteLength(JSON.stringify(entry)) + 1;
      if (bytes > PAGE_BYTES && page.length > 0) break;
      page.push(entry);
    }
    return page;
  }
}

export function eraseTranscripts(isGone: (sessionId: string) => boolean): void {
  for (const sessionId of readdirSync(FOLDER).filter(isGone)) rmSync(join(FOLDER, sessionId));
}
