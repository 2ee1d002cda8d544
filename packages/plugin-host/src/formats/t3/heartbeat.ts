import type { Calls } from "./calls.ts";

/** Beats are counted, not timed, so that a machine waking from sleep raises no alarm. */
const MISSED_BEATS = 10;

/** Notices a worker whose event loop has stopped turning. */
export class Heartbeat {
  private readonly timer: NodeJS.Timeout;
  private unanswered: { beats: number; lastCall: number } | null = null;

  constructor(calls: Calls, hangMs: number, ping: () => void, onHang: () => void) {
    this.timer = setInterval(() => {
      if (!this.unanswered) {
        this.unanswered = { beats: 0, lastCall: calls.lastId };
        return ping();
      }
      // A call may block until its deadline, in `execSync` say. One sent after the ping cannot be the cause.
      if (++this.unanswered.beats >= MISSED_BEATS && !calls.anyUpTo(this.unanswered.lastCall)) onHang();
    }, hangMs / MISSED_BEATS);
  }

  answered(): void {
    this.unanswered = null;
  }

  stop(): void {
    clearInterval(this.timer);
  }
}
