import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { host } from "@trestle/plugin-sdk/sidecar";
import type { Entry, Event, Page, State } from "../model.ts";

/** Under a frame's 64 KiB, and over the 48 KiB of the largest prompt. */
const PAGE_BYTES = 56 * 1024;
const SESSIONS = join(process.env.PLANEAI_PLUGIN_DATA_DIR ?? "", "sessions");

export function storedSessions(): string[] {
  mkdirSync(SESSIONS, { recursive: true });
  return readdirSync(SESSIONS);
}

export function eraseSession(id: string): void {
  rmSync(join(SESSIONS, id), { recursive: true, force: true });
}

/** A session's events, one on each line of a file. The host keeps none, so a view is rebuilt from here. */
export class Transcript {
  /** Where the terminal leaves what is said in it. */
  readonly inbox: string;
  private readonly file: string;
  private readonly events: Event[];

  constructor(private readonly sessionId: string) {
    mkdirSync(join(SESSIONS, sessionId), { recursive: true });
    this.inbox = join(SESSIONS, sessionId, "terminal.txt");
    this.file = join(SESSIONS, sessionId, "events.jsonl");
    const bytes = readFileSync(this.file, { flag: "a+" });
    // A crash may have left half a line.
    truncateSync(this.file, bytes.lastIndexOf("\n") + 1);
    const lines = bytes.toString().split("\n").slice(0, -1);
    this.events = lines.map((line) => JSON.parse(line));
  }

  /** Stores the event before sending it, so that no view shows what a later snapshot would lack. */
  add(payload: Entry): void {
    // Gaps are allowed, and by the clock the numbers go on rising even if the file is lost.
    const event = { seq: Math.max((this.events.at(-1)?.seq ?? 0) + 1, Date.now()), payload };
    appendFileSync(this.file, `${JSON.stringify(event)}\n`);
    this.events.push(event);
    host.sendEvent(this.sessionId, event.seq, payload);
  }

  lastState(): State {
    const last = this.events.findLast(({ payload }) => payload.kind === "state")?.payload;
    return last?.kind === "state" ? last.state : "idle";
  }

  page(after: number): Page {
    const events: Event[] = [];
    let bytes = 0;
    for (const event of this.events.filter(({ seq }) => seq > after)) {
      bytes += Buffer.byteLength(JSON.stringify(event)) + 1;
      if (bytes > PAGE_BYTES) return { events, more: true };
      events.push(event);
    }
    return { events, more: false };
  }
}
