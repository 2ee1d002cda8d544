import type { ApprovalOption, Notice, PlanStep, ToolCall } from "@trestle/protocol/transcript";
import type { BackgroundWork } from "@trestle/protocol/turn";
import type { RpcError } from "../frames.ts";
import type { ToolUpdate } from "../messages.ts";

export interface Command {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** What an agent tells in a way of its own. */
export type Signal =
  /** `rested`: it has stopped speaking, though subagents may keep it busy. */
  | { type: "busy" | "rested" | "idle" }
  /** The notification says nothing else. */
  | { type: "mode"; id: string }
  | { type: "todos"; steps: PlanStep[] }
  | { type: "delay"; notice: Notice }
  /** This call is shown in another form. */
  | { type: "hide"; callId: string }
  /** Only `outputFile` gets what it prints from then on. */
  | { type: "backgrounded"; callId: string; title?: string; outputFile?: string }
  | { type: "background-ended"; callId: string; state: BackgroundWork["state"]; summary: string };

/** Where one agent goes beyond the protocol, or departs from it. */
export interface Dialect {
  /** Found in its command line, or in the name that it gives. */
  name: string;
  /** Gives the variables that it needs in order to ask before it acts. `command` may be wrapped for a sandbox, and `given` are the agent's own. */
  prepare?(command: Command, given: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv>;
  /** Its arguments for signing in in a terminal, in place of the one that starts ACP. */
  terminalSignIn?: { without: string; args: string[]; isOnlyWay?: true };
  /** It takes a key as plain text and forgets it when it exits, so Trestle keeps it in this variable. */
  keyVariable?: string;
  /** `_meta` for opening a session. */
  sessionMeta?: object;
  /** `_meta` for one that has no tools and is not kept. */
  toollessMeta?: object;
  /** The option that turns its plan mode on and off, if that is apart from its mode. */
  planOption?: string;
  /** A conversation that it forks into another folder hangs at its first command. */
  forksOnlyInPlace?: boolean;
  /** A turn keeps the mode that it began in. */
  fixesModeForTurn?: boolean;
  /** A command whose call is still open at the end of a turn is running, and a cancellation does not stop it. */
  commandsOutlastTurns?: boolean;
  /** It gives its titles only in the list of sessions. A title that matches this is not one yet. */
  untitled?: RegExp;
  signals?(method: string, params: unknown): Signal[];
  /** The text of the plan that a request asks to approve, if its input does not hold it. */
  planOf?(request: ToolUpdate, reveal: (path: string) => string): string | undefined;
  /** The option lets it make any edit unasked from then on, also to its own settings. */
  allowsAllEdits?(option: ApprovalOption, call: ToolCall): boolean;
  isLimit?(error: RpcError): boolean;
  /** When a limit ends, if it says so only in words. */
  resetIn?(message: string): number | undefined;
  /** Fills in what it leaves out of a call. */
  complete?(call: ToolUpdate): Partial<ToolUpdate>;
}
