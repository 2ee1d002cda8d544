import type { Question, QuestionValues } from "./question.ts";
import type { Grants } from "./sandbox.ts";
import type { Attachment } from "./thread.ts";

export interface DiffHunk {
  oldStart: number;
  newStart: number;
  /** Each starts with a space, `+` or `-`. */
  lines: string[];
}

export interface FileDiff {
  path: string;
  created: boolean;
  additions: number;
  deletions: number;
  hunks: DiffHunk[];
  omittedLines: number;
}

export type ToolKind =
  "read" | "edit" | "delete" | "move" | "search" | "execute" | "think" | "fetch" | "subagent" | "other";

export interface ToolCall {
  title: string;
  kind: ToolKind;
  status: "pending" | "running" | "completed" | "failed" | "cancelled";
  /** The command line, when the agent gave one. */
  command: string | null;
  /** The tool's arguments as JSON, when they say more than the command or the diffs. */
  input: string | null;
  /** It may hold escape codes for colour, and no others. */
  output: string;
  diffs: FileDiff[];
  paths: string[];
  images?: Attachment[];
  /** The Markdown of a plan that the agent proposes. */
  plan?: string;
  /** It may go on after its turn has ended. */
  background?: true;
}

export const isUnfinished = ({ status }: ToolCall): boolean => status === "pending" || status === "running";

export interface ApprovalOption {
  id: string;
  label: string;
  kind: "allow_once" | "allow_always" | "reject_once" | "reject_always";
}

export interface Approval {
  /** What an answer names. Only one that is pending needs it. */
  requestId?: string;
  state: "pending" | "approved" | "rejected" | "cancelled";
  options: ApprovalOption[];
  /** The plugin that answered in the user's place. */
  by?: { name: string; reason?: string };
  /** Plugins that would remember an approval. `what` follows the words "Always allow". */
  offers?: { pluginId: string; name: string; what: string }[];
}

/** What a plugin did with a message. After `blocked` or `answered`, the agent got nothing. */
export interface MessageChange {
  by: string;
  kind: "added" | "replaced" | "blocked" | "answered" | "missed";
  text: string;
}

/** What the agent is given of a message, or null. */
export function sentText(message: { text: string; changes?: MessageChange[] }): string | null {
  let { text } = message;
  for (const change of message.changes ?? []) {
    if (change.kind === "blocked" || change.kind === "answered") return null;
    if (change.kind !== "missed") text = change.kind === "added" ? `${text}\n\n${change.text}` : change.text;
  }
  return text;
}

export interface PlanStep {
  text: string;
  status: "pending" | "in_progress" | "completed";
}

export interface Notice {
  /** It comes from a plugin, and not from Trestle. */
  advisory?: true;
  level: "info" | "warning" | "error";
  text: string;
  /** A command that fixes it. */
  command?: string;
  /** What the app can do about it. */
  remedy?: "install" | "sign-in" | "redo" | "grants";
  /** What would allow what a sandbox has refused. */
  grants?: Partial<Grants>;
  /** Supporting text, such as the agent's last output. */
  detail?: string;
}

export type ItemBody = Content & {
  /** The item of the subagent whose work this is. */
  parent?: number;
};

type Content =
  /** `steers`: it reached a turn that was running. */
  | {
      type: "user";
      messageId: string;
      text: string;
      attachments: Attachment[];
      steers?: true;
      changes?: MessageChange[];
    }
  | { type: "agent"; text: string }
  | { type: "thought"; text: string }
  | { type: "image"; image: Attachment }
  /** The agent's list of things to do. A plan to approve is a tool call. */
  | { type: "plan"; steps: PlanStep[] }
  | { type: "tool"; call: ToolCall; approval: Approval | null }
  /** It is `approved` once it has been answered. */
  | ({ type: "question"; question: Question; values: QuestionValues } & Omit<Approval, "options">)
  /** The agent has replaced the earlier conversation with a summary. */
  | { type: "compaction"; status: "running" | "completed" | "failed"; summary: string }
  | ({ type: "notice" } & Notice)
  /** Takes the place of a message that went back to the queue, or of an item that another has replaced. Never shown. */
  | { type: "withdrawn" };

/** `append` adds to an item's text, and `output` to a tool call's output. */
export type ItemChange = { type: "set"; body: ItemBody } | { type: "append" | "output"; text: string };

/** One entry in a thread's log. A `set` takes the place of all that item's earlier ones, which may never be seen. */
export interface TranscriptEvent {
  seq: number;
  /** The item it changes. An item's id is the `seq` of the event that began it. */
  item: number;
  at: number;
  change: ItemChange;
}

export interface TranscriptItem {
  id: number;
  /** The last event folded into it. */
  seq: number;
  at: number;
  body: ItemBody;
}

export interface TranscriptPage {
  items: TranscriptItem[];
  /** Follow from here to miss nothing. */
  seq: number;
  hasOlder: boolean;
}

/** Folds an event into its item. An event that the item already holds changes nothing, so replays are safe. */
export function applyEvent(
  item: TranscriptItem | undefined,
  event: TranscriptEvent,
): TranscriptItem | undefined {
  const { change, seq } = event;
  if (item && seq <= item.seq) return item;
  if (change.type === "set") return { id: event.item, seq, at: item?.at ?? event.at, body: change.body };
  if (!item) return item;
  const { body } = item;
  if (body.type === "tool")
    return {
      ...item,
      seq,
      body: { ...body, call: { ...body.call, output: body.call.output + change.text } },
    };
  return "text" in body ? { ...item, seq, body: { ...body, text: body.text + change.text } } : item;
}
