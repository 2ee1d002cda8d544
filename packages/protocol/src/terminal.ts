import { z } from "zod";
import { TERMINAL_LIMITS } from "./limits.ts";

/** `handoff` continues a plugin's agent. `command` is any other program that Trestle opens in a tab. */
export type TerminalPurpose = "shell" | "agent" | "setup" | "run" | "handoff" | "command" | "sign-in";

export const TerminalPlace = z.enum(["drawer", "panel"]);
export type TerminalPlace = z.infer<typeof TerminalPlace>;

export interface Terminal {
  id: string;
  threadId: string;
  purpose: TerminalPurpose;
  /** Null for a shell that nobody has named. */
  label: string | null;
  /** The program in the foreground. */
  program: string;
  /** Null for the agent's, which fills the thread's page. */
  place: TerminalPlace | null;
  pid: number;
  /** `lost`: its keeper died, or the machine restarted. */
  state: "running" | "exited" | "lost";
  /** As a shell counts it: 128 plus the number of a signal. */
  exitCode: number | null;
}

export const TerminalSize = z.object({
  cols: z.int().min(2).max(TERMINAL_LIMITS.cols),
  rows: z.int().min(1).max(TERMINAL_LIMITS.rows),
});
export type TerminalSize = z.infer<typeof TerminalSize>;

const Colour = z.string().regex(/^#[0-9a-f]{6}$/);

/** How an owner's window shows a terminal. Programs ask for the colours to choose a light or a dark theme. */
export const TerminalLook = TerminalSize.extend({
  colours: z.object({ foreground: Colour, background: Colour }).optional(),
});
export type TerminalLook = z.infer<typeof TerminalLook>;

export const TerminalInput = z
  .string()
  .max(
    TERMINAL_LIMITS.inputCharacters,
    `A terminal takes at most ${TERMINAL_LIMITS.inputCharacters} characters at once`,
  );

/** Escape sequences that draw a terminal from nothing, at this size. */
export interface TerminalScreen extends TerminalSize {
  data: string;
}

/** A viewer returns each `receipt` once it has drawn that event. One that falls behind is sent a new screen. */
export type TerminalEvent =
  | ({ type: "screen"; receipt?: string } & TerminalScreen)
  | { type: "output"; data: string; receipt?: string }
  | ({ type: "resize" } & TerminalSize);
