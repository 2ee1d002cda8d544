import {
  type ItemBody,
  isUnfinished,
  type ToolKind,
  type TranscriptItem,
} from "@trestle/protocol/transcript";
import type { TurnSummary } from "@trestle/protocol/turn";

/** A finished turn's work, which one line stands for. */
export interface Fold {
  turn: number;
  /** The line takes the place of the first. */
  items: TranscriptItem[];
  summary: string;
}

export interface Folding {
  /** By item. */
  folds: Map<number, Fold>;
  /** The finished turns, each by its last item. */
  footers: Map<number, TurnSummary>;
}

// One line in the place of one line hides something and saves nothing.
const FEWEST_FOLDED = 2;

/** Failures stay in view, and so does whatever was asked of the user. */
function isRoutine(body: ItemBody): boolean {
  if (body.type !== "tool")
    return (
      ["agent", "thought", "plan", "image"].includes(body.type) ||
      (body.type === "compaction" && body.status === "completed")
    );
  const { call, approval } = body;
  return call.status !== "failed" && !isUnfinished(call) && call.plan === undefined && approval === null;
}

/** A notice can come between turns, and so can a command that a plugin answers. */
const mayStandAlone = (body: ItemBody): boolean =>
  body.type === "notice" || (body.type === "user" && body.changes?.at(-1)?.kind === "answered");

/** `items` are those that stand in the timeline itself, and not under a subagent. */
export function foldTurns(items: TranscriptItem[], turns: TurnSummary[]): Folding {
  const folding: Folding = { folds: new Map(), footers: new Map() };
  let position = 0;
  for (const [index, turn] of turns.entries()) {
    const own: TranscriptItem[] = [];
    const end = turns[index + 1]?.firstItem ?? Number.POSITIVE_INFINITY;
    for (let item = items[position]; item && item.id < end; item = items[++position])
      if (item.id >= turn.firstItem && (!mayStandAlone(item.body) || item.at <= (turn.endedAt ?? 0)))
        own.push(item);
    const last = own.at(-1);
    if (turn.endedAt === null || !last) continue;
    folding.footers.set(last.id, turn);
    // The answer is the last thing that the agent said, with all that it said since its last call.
    const lastWords = own.findLastIndex(({ body }) => body.type === "agent");
    const lastCall = own.findLastIndex(({ body }, place) => body.type === "tool" && place < lastWords);
    const isAnswer = ({ body }: TranscriptItem, place: number): boolean =>
      place > lastCall && (body.type === "agent" || body.type === "image");
    const work = own.filter((item, place) => isRoutine(item.body) && !isAnswer(item, place));
    if (work.length < FEWEST_FOLDED) continue;
    const fold = { turn: turn.number, items: work, summary: summarise(work) };
    for (const { id } of work) folding.folds.set(id, fold);
  }
  return folding;
}

const DEEDS: [kinds: ToolKind[], verb: string, one: string, many: string][] = [
  [["read"], "read", "file", "files"],
  [["search"], "searched", "time", "times"],
  [["fetch"], "fetched", "page", "pages"],
  [["execute"], "ran", "command", "commands"],
  [["edit", "move", "delete"], "edited", "file", "files"],
  [["subagent"], "started", "subagent", "subagents"],
  [["other"], "made", "other call", "other calls"],
];

function summarise(items: TranscriptItem[]): string {
  const calls = items.flatMap(({ id, body }) => (body.type === "tool" ? { id, ...body.call } : []));
  const deeds = DEEDS.flatMap(([kinds, verb, one, many]) => {
    const own = calls.filter(({ kind }) => kinds.includes(kind));
    const amount =
      one === "file"
        ? new Set(own.flatMap(({ id, paths }) => (paths.length > 0 ? paths : `${id}`))).size
        : own.length;
    return amount > 0 ? `${verb} ${amount} ${amount === 1 ? one : many}` : [];
  });
  const text = deeds.join(", ") || "thought it over";
  return text.charAt(0).toUpperCase() + text.slice(1);
}
