import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import { describe, expect, onTestFinished, test } from "vitest";
import type { ToolUpdate } from "./messages.ts";
import { ToolCalls } from "./tool-calls.ts";

type Update = Omit<ToolUpdate, "toolCallId">;

const noImages = () => undefined;

const says = (text: string): Update => ({ content: [{ type: "content", content: { type: "text", text } }] });
const prints = (data: string): Update => ({ _meta: { terminal_output_delta: { data } } });

function outputAfter(...updates: Update[]) {
  const calls = new ToolCalls(tmpdir(), noImages);
  return updates.map((update) => calls.update({ toolCallId: "call", ...update })).at(-1)?.output;
}

describe("output", () => {
  test("joins Codex's pieces, even across a colour code", () => {
    const end: Update = { status: "completed", rawOutput: { exit_code: 0 } };
    expect(outputAfter(prints("one\n\u001b[3"), prints("2mtwo\n"), end)).toBe("one\n\u001b[32mtwo\n");
  });

  test("is clipped alike whether it comes whole or in pieces", () => {
    const pieces = ["first", ...Array(4).fill("x".repeat(LIMITS.toolOutputCharacters / 2)), "last"];
    const streamed = outputAfter(...pieces.map(prints));
    expect(streamed).toMatch(/^firstx+\n… 64009 characters left out …\nx+last$/);
    expect(outputAfter(says(pieces.join("")))).toBe(streamed);
  });

  test("drops a call's description once it has run, and keeps its progress", () => {
    expect(outputAfter(says("Lists files"))).toBe("Lists files");
    expect(outputAfter(says("Lists files"), { status: "completed", content: [] })).toBe("");
    expect(outputAfter(says("Lists files"), { status: "completed", rawOutput: "none" })).toBe("none");
    expect(outputAfter({ status: "in_progress" }, says("a.txt"), { status: "completed" })).toBe("a.txt");
  });

  test("loses Claude's fence, but not one that a command printed", () => {
    const fenced = "```console\nout\n```";
    expect(outputAfter({ ...says(fenced), rawOutput: "out" })).toBe("out");
    expect(outputAfter({ ...says(fenced), rawOutput: { output: fenced } })).toBe(fenced);
    expect(outputAfter(says(fenced))).toBe(fenced);
  });
});

test("a command counts as running through its permission request, until it ends", () => {
  const calls = new ToolCalls(tmpdir(), noImages);
  const statuses = ["pending", "in_progress", "pending", "failed"] as const;
  const running = statuses.map((status) => {
    calls.update({ toolCallId: "call", kind: "execute", status });
    return calls.runningCommands().length > 0;
  });
  expect(running).toEqual([false, true, true, false]);
});

test.each([
  ["before the edit", "a\nb\nold\n", "old", "new", 3],
  ["after the edit", "a\nb\nnew\n", "old", "new", 3],
  ["after an insertion above", "a\nb\nnew\nold\n", "old", "new\nold", 3],
  ["with a BOM and CRLF", "\uFEFFa\r\nb\r\nold\r\né\r\n", "old\né", "new\né", 3],
  ["of the whole file", "a\nold\n", "a\nold\n", "a\nnew\n", 1],
  ["that matches twice", "a\nold\nold\n", "old", "new", 1],
  ["of a file that is gone", null, "old", "new", 1],
])("numbers the lines of an excerpt %s", (_, file, oldText, newText, line) => {
  const folder = mkdtempSync(join(tmpdir(), "trestle-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "file.txt");
  if (file !== null) writeFileSync(path, file);
  const { diffs } = new ToolCalls(folder, noImages).update({
    toolCallId: "call",
    content: [{ type: "diff", path, oldText, newText }],
  });
  expect(diffs).toMatchObject([{ path: "file.txt", hunks: [{ oldStart: line, newStart: line }] }]);
});
