// The members that Trestle adds to both formats. A sidecar has them as callbacks of the same names.
import type { Awaitable, Json } from "./shared.ts";

export type MemberCapability =
  | "turns.observe"
  | "turns.intercept"
  | "requests.answer"
  | "threads.read"
  | "threads.write"
  | "threads.notify"
  | "commands.register"
  | "agents.instruct"
  | "providers.register"
  | "schedule"
  | "http.route";

export type ThreadMode = "approval-required" | "auto-accept-edits" | "sandboxed" | "full-access";

export interface ThreadInfo {
  id: string;
  projectId: string;
  title: string;
  provider: string;
  branch: string | null;
  cwd: string;
  mode: ThreadMode;
  status: "active" | "exited" | "archived" | "destroyed";
  activity: "idle" | "busy" | "needs_attention";
  /** Why it needs the user. */
  attention: "approval" | "error" | "input" | null;
  /** The number of the turn that is running. */
  turn: number | null;
  /** A turn has ended since the user last looked. */
  unread: boolean;
  taskKey: string | null;
  createdAt: string;
}

interface InThread {
  threadId: string;
  projectId: string;
}

/** With `threadId`, `turn` tells a turn that is heard of twice. The times are in ISO 8601. */
export interface RunCompleted extends InThread {
  turn: number;
  status: "completed" | "interrupted" | "failed";
  startedAt: string;
  completedAt: string;
}

export interface Dispatch extends InThread {
  provider: string;
  /** As the plugins before this one have left it. */
  text: string;
}

/** `block` is the reason, for the user. */
export type DispatchResult = { append: string } | { text: string } | { block: string };

export interface RequestField {
  key: string;
  title: string;
  kind: "choice" | "choices" | "text" | "secret" | "number" | "integer" | "boolean";
  required: boolean;
  choices: { id: string; label: string }[];
}

export type RuntimeRequest = InThread & { requestId: string; cwd: string; title: string } & (
    | {
        kind: "approval";
        /** Such as `execute`, `edit`, `read` or `fetch`. */
        tool: string;
        command: string | null;
        paths: string[];
        /** The tool's other arguments, as JSON. */
        input: string | null;
      }
    | { kind: "question"; fields: RequestField[] }
  );

export type RequestResult =
  | { decision: "allow" | "deny"; reason?: string }
  | { answers: Record<string, string | number | boolean | string[]> }
  /** Leaves it to the user, with a button that reads "Always allow" and then this text. */
  | { alwaysAllow: string };

export interface SlashCall extends InThread {
  /** What follows the command's name. */
  args: string;
}

/** A `prompt` goes to the agent in the command's place. A `reply` is shown, and the agent gets nothing. */
export type SlashResult = { prompt: string } | { reply: string };

export interface WebhookRequest {
  /** With lowercase names, and without the one that held the secret. */
  headers: Record<string, string>;
  query: Record<string, string>;
  body: string;
}

export interface WebhookResponse {
  status?: number;
  /** A string is sent as plain text, and anything else as JSON. */
  body?: Json;
}

/** What each hook is called with, and may answer. Answering nothing changes nothing. */
export interface Hooks {
  "turns.afterRunCompleted"(event: RunCompleted): unknown;
  "turns.beforeDispatch"(event: Dispatch): DispatchResult;
  "turns.onRuntimeRequest"(event: RuntimeRequest): RequestResult;
  "turns.onAlwaysAllow"(event: RuntimeRequest): unknown;
  "threads.onAttention"(event: ThreadInfo): unknown;
  "slashCommands.register"(event: SlashCall): SlashResult;
  schedule(event: { name: string }): unknown;
  "http.route"(event: WebhookRequest): WebhookResponse;
}

export type HookEvent<Name extends keyof Hooks> = Parameters<Hooks[Name]>[0];

export type Hook<Name extends keyof Hooks> = (
  event: HookEvent<Name>,
  context: { signal: AbortSignal },
  // biome-ignore lint/suspicious/noConfusingVoidType: a hook need not end in a return statement
) => Awaitable<ReturnType<Hooks[Name]> | null | undefined | void>;

export interface SlashCommandOptions {
  name: string;
  description: string;
  hint?: string;
}

export interface Instructions {
  text: string;
  /** Without one, they are for every project. */
  projectId?: string;
}

export interface AcpAgent {
  /** Its provider's key is `<plugin id>_<id>`. */
  id: string;
  label: string;
  /** One that begins with `./` is in the plugin's folder. */
  command: string;
  args?: string[];
  env?: Record<string, string>;
}

export type ScheduleOptions = { name: string } & ({ everyMs: number } | { cron: string; timeZone?: string });

export interface RouteOptions {
  /** It answers `POST /hooks/<plugin id>/<path>`. */
  path: string;
  /** At least 16 characters, which a sender has to know. */
  secret: string;
}

/** Asking again with the same key does nothing more. */
interface Keyed {
  idempotencyKey?: string;
}

export interface NewThreadOptions extends Keyed {
  projectId: string;
  prompt?: string;
  title?: string;
  /** The default provider, unless this names another. */
  provider?: string;
  /** `approval-required` by default. `full-access` also needs the capability `sessions.start`. */
  mode?: ThreadMode;
  model?: string;
  baseBranch?: string;
  worktree?: boolean;
}

export interface TranscriptPart {
  entries: { id: number; role: "user" | "agent" | "tool" | "notice"; text: string; at: string }[];
  /** Pass it for the part before this one. Null at the beginning. */
  before: number | null;
}

export interface ThreadDiff {
  additions: number;
  deletions: number;
  files: {
    path: string;
    status: "added" | "modified" | "deleted" | "renamed";
    additions: number;
    deletions: number;
  }[];
  /** The hunks of the file that `path` names. Null without one, and for a file that is not text. */
  patch: string | null;
}

export interface ThreadCheck {
  command: string | null;
  state: "running" | "passed" | "failed" | "stale" | null;
  output: string | null;
}

type About<More = unknown> = { threadId: string } & More;

export interface ThreadOperations {
  list(params?: { projectId?: string; archived?: boolean; offset?: number; limit?: number }): ThreadInfo[];
  get(params: About): ThreadInfo | null;
  transcript(params: About<{ before?: number }>): TranscriptPart;
  diff(params: About<{ turn?: number; path?: string }>): ThreadDiff;
  check(params: About): ThreadCheck;
  create(params: NewThreadOptions): ThreadInfo;
  sendMessage(params: About<{ text: string; steer?: boolean } & Keyed>): null;
  /** With `turn`, it stops that turn or nothing. */
  interrupt(params: About<{ turn?: number } & Keyed>): null;
  archive(params: About<Keyed>): null;
  /** Puts a notice in the thread, and marks it as unread. */
  notify(params: About<{ message: string; level?: "info" | "warning" | "error" } & Keyed>): null;
}

/** Ends a registration. All of them end when the plugin stops. */
export type Unregister = () => void;

type Register<Name extends keyof Hooks> = (hook: Hook<Name>) => Unregister;

/** A server half has these when its manifest has a `trestle` key. */
export interface TrestleMembers {
  readonly turns: {
    /** Needs `turns.observe`. In order and at least once, also for turns that ended while the plugin was off. */
    afterRunCompleted: Register<"turns.afterRunCompleted">;
    /** Needs `turns.intercept`. All plugins' hooks share two seconds. */
    beforeDispatch: Register<"turns.beforeDispatch">;
    /** Needs `requests.answer`. It has two seconds, and then the user is asked. */
    onRuntimeRequest: Register<"turns.onRuntimeRequest">;
    /** Needs `requests.answer`. The user has pressed the button that `alwaysAllow` asked for. */
    onAlwaysAllow: Register<"turns.onAlwaysAllow">;
  };
  /** Reading needs `threads.read`, `notify` needs `threads.notify`, and the rest `threads.write`. */
  readonly threads: {
    [Name in keyof ThreadOperations]: (
      ...params: Parameters<ThreadOperations[Name]>
    ) => Promise<ReturnType<ThreadOperations[Name]>>;
  } & {
    /** A thread has come to need the user. */
    onAttention: Register<"threads.onAttention">;
  };
  /** Needs `commands.register`. */
  readonly slashCommands: {
    register(command: SlashCommandOptions, hook: Hook<"slashCommands.register">): Unregister;
  };
  /** Needs `agents.instruct`. ACP agents are given them with their next message. */
  readonly agents: { addInstructions(instructions: string | Instructions): Unregister };
  /** Needs `providers.register`. */
  readonly providers: { registerAcpAgent(agent: AcpAgent): Unregister };
  /** Needs `schedule`. One that was missed, however often, runs once when the plugin is back. */
  schedule(options: ScheduleOptions, hook: Hook<"schedule">): Unregister;
  /** Needs `http.route`. */
  readonly http: { route(options: RouteOptions, hook: Hook<"http.route">): Unregister };
}

/** `handler` names the registration. For a hook, it is the sidecar's method that Trestle calls. */
type Registering<Options = unknown> = (params: Options & { handler: string }) => null;

export type MemberOperations = {
  [Name in keyof ThreadOperations as `threads.${Name}`]: ThreadOperations[Name];
} & {
  "turns.afterRunCompleted": Registering;
  "turns.beforeDispatch": Registering;
  "turns.onRuntimeRequest": Registering;
  "turns.onAlwaysAllow": Registering;
  "threads.onAttention": Registering;
  "slashCommands.register": Registering<SlashCommandOptions>;
  "agents.addInstructions": Registering<Instructions>;
  "providers.registerAcpAgent": Registering<AcpAgent>;
  schedule: Registering<ScheduleOptions>;
  "http.route": Registering<RouteOptions>;
  unregister: Registering;
};
