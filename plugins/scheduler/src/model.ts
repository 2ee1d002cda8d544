// Every answer has to fit one frame of 64 KiB.
export const LIMITS = { schedules: 50, nameCharacters: 100, promptCharacters: 10_000, runs: 40 };

export interface Timing {
  cron: string;
  /** An IANA name, so that 09:00 is the author's, wherever the sidecar runs. */
  timeZone: string;
}

export interface Draft extends Timing {
  id: string;
  name: string;
  prompt: string;
  projectPath: string;
  /** Null for the default. */
  provider: string | null;
  fullAccess: boolean;
  /** It goes before `fullAccess`. */
  sandboxed?: boolean;
}

export interface Schedule extends Draft {
  /** Null while it is paused. */
  nextAt: number | null;
}

export type Summary = Omit<Schedule, "prompt">;

export interface Run {
  id: string;
  name: string;
  at: number;
  state: "starting" | "started" | "failed";
  taskKey: string | null;
  /** Why it failed, or why it is still being tried. */
  problem: string | null;
}

/** The sidecar's methods, as its UI calls them. */
export interface Methods {
  list(): Summary[];
  get(params: { id: string }): Schedule;
  save(draft: Draft): void;
  remove(params: { id: string }): void;
  setPaused(params: { id: string; paused: boolean }): void;
  runNow(params: { id: string }): void;
  /** Newest first. */
  history(): Run[];
  /** When it would next run. */
  preview(timing: Timing): number;
}
