import type { ToolCall, ToolKind } from "@trestle/protocol/transcript";
import type { Sharing } from "../../workspace/files/shared-files.ts";

const EXPLANATION =
  "Only the owner can see this. It may hold text from a file that git ignores, that is gone, or that is outside this thread's repository.";

const NAMES: Record<ToolKind, string> = {
  read: "the reading of a file",
  edit: "an edit",
  delete: "the deletion of a file",
  move: "the move of a file",
  search: "a search",
  execute: "a command",
  think: "a thought",
  fetch: "a download",
  subagent: "a subagent",
  other: "a tool call",
};

export const pathsOf = ({ paths, diffs }: ToolCall): string[] => [...paths, ...diffs.map(({ path }) => path)];

/** The call itself if it is known to hold no private file's text, and else what stands in for it. */
export function sharedCall(call: ToolCall, sharing: Map<string, Sharing>): ToolCall {
  const { kind, status, diffs } = call;
  const paths = pathsOf(call);
  const namesPrivate = paths.some((path) => (sharing.get(path) ?? "private") === "private");
  const isYetToBeMade = (path: string): boolean =>
    sharing.get(path) === "missing" &&
    status !== "completed" &&
    diffs.some((diff) => diff.path === path && diff.created);
  const isShared = (path: string): boolean => sharing.get(path) === "shared-file" || isYetToBeMade(path);
  // A command's output is shown like a terminal's. A thought, a plan and a subagent's task are shown like the agent's
  // other words. Any other tool that names a folder, or nothing, may have read any file.
  const isWords = kind === "think" || kind === "subagent" || call.plan !== undefined;
  const isOutput = (kind === "execute" || isWords) && diffs.length === 0;
  if (!namesPrivate && (isOutput || (paths.length > 0 && paths.every(isShared)))) return call;

  // These titles say only what was looked for. Others can quote the text that was written.
  const keepsTitle = !namesPrivate && (kind === "search" || kind === "fetch");
  const title = keepsTitle ? `Result hidden: ${call.title}` : `Hidden: ${NAMES[kind]}`;
  return { title, kind, status, command: null, input: null, output: EXPLANATION, diffs: [], paths: [] };
}
