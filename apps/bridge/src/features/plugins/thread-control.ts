import type { ThreadControl } from "@trestle/plugin-host/model/threads-and-tasks";
import { KiB } from "@trestle/protocol/limits";
import type { ThreadDiff, TranscriptPart } from "@trestle/protocol/plugin-api/members";
import type { DiffHunk } from "@trestle/protocol/transcript";
import { toScreenedEntry } from "@trestle/protocol/transcript-text";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { Checks } from "../checks/checks.ts";
import type { Diffs } from "../review/diffs.ts";
import type { ThreadLifecycle } from "../threads/lifecycle.ts";

/** So that a part fits a sidecar's frame. */
const PART_BYTES = 56 * KiB;
const ENTRY_CHARACTERS = 8000;
const MOST_FILES = 1000;

/** These run the providers that plugins bring, or rest on what does, so they are built after the plugin host. */
export interface ThreadServices {
  checks: Checks;
  conversations: Conversations;
  diffs(): Promise<Diffs>;
  lifecycle: ThreadLifecycle;
}

export function createThreadControl(
  threads: Threads,
  transcripts: Transcripts,
  later: () => ThreadServices,
): ThreadControl {
  return {
    create: (request) => later().lifecycle.create(request),
    send: (threadId, message) => later().conversations.send(threadId, message),
    interrupt: (threadId, turn) => later().conversations.stop(threadId, turn),
    archive: (threadId) => later().lifecycle.archive(threadId),
    markUnread: (threadId) => threads.update(threadId, { unread: true }),
    transcript: (threadId, before) => readPart(transcripts, threadId, before),
    diff: async (threadId, part) => readDiff(await later().diffs(), threadId, part),
    async check(threadId) {
      const { script, result, running } = await later().checks.report(threadId);
      const output = (running ?? result)?.output.slice(-ENTRY_CHARACTERS) ?? null;
      return { command: script?.command ?? null, state: threads.require(threadId).check, output };
    },
  };
}

function readPart(transcripts: Transcripts, threadId: string, before: number | undefined): TranscriptPart {
  const { items, hasOlder } = transcripts.page(threadId, before);
  const entries: TranscriptPart["entries"] = [];
  let bytes = 0;
  for (const { id, at, body } of items.toReversed()) {
    const whole = toScreenedEntry(body);
    if (!whole) continue;
    const { role, text } = whole;
    const half = ENTRY_CHARACTERS / 2;
    const kept = text.length > ENTRY_CHARACTERS ? `${text.slice(0, half)}\n[…]\n${text.slice(-half)}` : text;
    const entry = { id, role, text: kept, at: new Date(at).toISOString() };
    bytes += Buffer.byteLength(JSON.stringify(entry));
    if (bytes > PART_BYTES) return { entries, before: id + 1 };
    entries.unshift(entry);
  }
  return { entries, before: (hasOlder && items[0]?.id) || null };
}

async function readDiff(
  diffs: Diffs,
  threadId: string,
  { turn, path }: { turn?: number; path?: string },
): Promise<ThreadDiff> {
  const request = { threadId, turn, hideIgnored: false };
  const diff = await diffs.read(request, MOST_FILES);
  const change = path && (await diffs.readFile(request, { path }, { whole: false, ignoreWhitespace: false }));
  return {
    additions: diff.additions,
    deletions: diff.deletions,
    files: diff.files
      .filter((file) => (path ?? file.path) === file.path)
      .map((file) => ({
        path: file.path,
        status: file.status,
        additions: file.additions,
        deletions: file.deletions,
      })),
    patch: change && change.kind === "text" ? change.hunks.map(hunkText).join("") : null,
  };
}

function hunkText({ oldStart, newStart, lines }: DiffHunk): string {
  const without = (sign: string): number => lines.filter((line) => !line.startsWith(sign)).length;
  return `@@ -${oldStart},${without("+")} +${newStart},${without("-")} @@\n${lines.join("\n")}\n`;
}
