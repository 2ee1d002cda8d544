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

/** Each call is a line of JSON, and is answered by one. */
export interface KeeperCalls {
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

export type Method = keyof KeeperCalls;
export type Input<Name extends Method> = Parameters<KeeperCalls[Name]>[0];
export type Output<Name extends Method> = Awaited<ReturnType<KeeperCalls[Name]>>;

export interface Request {
  call: number;
  method: Method;
  input: unknown;
}

/** `output` and `attention` leave out what only echoes a key or a resize. */
export type Sign = "output" | "attention";

export type Report =
  | { type: "sign"; id: string; sign: Sign }
  | { type: "program"; id: string; program: string }
  | { type: "exit"; id: string; exitCode: number };

export type KeeperMessage =
  | Report
  | { type: "answer"; call: number; output?: unknown; error?: string }
  | { type: "view"; viewer: number; event: TerminalEvent };
