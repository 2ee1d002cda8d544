import type { TerminalEvent, TerminalLook, TerminalScreen } from "@trestle/protocol/terminal";

/** Raise it with any change to this file that an older keeper, still running, would misread. */
export const KEEPER_VERSION = 1;

export interface Spawn {
  id: string;
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  look: TerminalLook;
}

export interface Held {
  id: string;
  program: string;
  /** Null while it runs. */
  exitCode: number | null;
}

/** What is kept of a terminal once its program has ended. */
export interface Remains {
  screen: TerminalScreen;
  text: string;
}

export interface TerminalCalls {
  list(input: object): Held[];
  spawn(input: Spawn): { pid: number };
  write(input: { id: string; data: string }): void;
  /** Enters text as one paste, then presses Enter. */
  submit(input: { id: string; text: string }): Promise<void>;
  show(input: { id: string; look: TerminalLook }): void;
  read(input: { id: string; lines?: number }): string;
  attach(input: { id: string; viewer: number }): void;
  detach(input: { id: string; viewer: number }): void;
  acknowledge(input: { id: string; receipt: string }): void;
  /** Hangs up, and answers once the program has ended. */
  end(input: { id: string }): Promise<void>;
  remains(input: { id: string }): Remains;
  /** An ended terminal is held until this call, so that a bridge that was away still learns how it ended. */
  release(input: { id: string }): void;
}

/** Each call is a line of JSON, and is answered by one. */
export interface Request {
  call: number;
  method: string;
  input: unknown;
}

/** `output` and `attention` leave out what only echoes a key or a resize. */
export type Sign = "output" | "attention";

export type TerminalReport =
  | { type: "sign"; id: string; sign: Sign }
  | { type: "program"; id: string; program: string }
  | { type: "exit"; id: string; exitCode: number }
  | { type: "view"; viewer: number; event: TerminalEvent };

export interface Answer {
  type: "answer";
  call: number;
  output?: unknown;
  error?: string;
}

export interface AgentSpawn {
  id: string;
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** How long it may go on with no bridge attached. */
  unclaimedMs: number;
}

/** What an agent's process has given out. Of a line that is too long, `line` holds both ends. */
export type AgentOutput =
  | { type: "line"; line: string; tooLong?: true }
  | { type: "exit"; reason: string; unclaimed: boolean; stderr: string };

/** Lines are numbered from 1 in each direction, so that either side can tell what the other has had. */
export interface AgentCalls {
  list(input: object): string[];
  spawn(input: AgentSpawn): { pid: number };
  /** Reports all output that is held, and then the rest as it comes. */
  attach(input: { id: string }): void;
  /** Does nothing for a number that it has had. */
  write(input: { id: string; number: number; line: string }): void;
  /** The output up to this number has been stored, and need no longer be held. */
  acknowledge(input: { id: string; number: number }): void;
  /** Ends its input, then the process itself, and answers once its exit has been reported. */
  end(input: { id: string }): Promise<void>;
  /** Ends it if need be, and forgets it. */
  release(input: { id: string }): Promise<void>;
}

export type AgentReport = AgentOutput & { id: string; number: number };
