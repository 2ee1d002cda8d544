import type { ItemBody, TranscriptItem } from "@trestle/protocol/transcript";
import type { Api } from "./connection.ts";
import { printable, styled } from "./output.ts";

interface Entry {
  role: "user" | "agent" | "tool" | "notice";
  text: string;
}

export async function readTranscript(api: Api, threadId: string): Promise<Entry[]> {
  const pages: TranscriptItem[][] = [];
  for (let hasOlder = true; hasOlder; ) {
    const page = await api.transcript.page.query({ threadId, before: pages[0]?.[0]?.id });
    pages.unshift(page.items);
    hasOlder = page.hasOlder;
  }
  return pages.flat().flatMap((item) => toEntry(item.body) ?? []);
}

export function describeTranscript(entries: Entry[]): string {
  if (entries.length === 0) return "Nothing has been said yet.";
  return entries.map(({ role, text }) => `${styled("bold", role)}\n${printable(text)}`).join("\n\n");
}

const lines = (...parts: (string | null | undefined)[]): string => parts.filter(Boolean).join("\n");

function toEntry(body: ItemBody): Entry | null {
  switch (body.type) {
    case "user":
      return {
        role: "user",
        text: lines(body.text, ...body.attachments.map(({ name }) => `[attached: ${name}]`)),
      };
    case "agent":
      return { role: "agent", text: body.text };
    case "plan":
      return {
        role: "tool",
        text: lines(
          "Plan",
          ...body.steps.map(({ status, text }) => `[${status === "completed" ? "x" : " "}] ${text}`),
        ),
      };
    case "tool": {
      const { title, status, command, input, diffs, output } = body.call;
      const state = {
        pending: "waiting for approval",
        rejected: "rejected",
        approved: status,
        cancelled: status,
      };
      const patches = diffs.flatMap(({ path, hunks }) => [
        `--- ${path}`,
        ...hunks.flatMap((hunk) => hunk.lines),
      ]);
      const action = command ? `$ ${command}` : patches.join("\n") || input;
      return {
        role: "tool",
        text: lines(`${title} (${state[body.approval?.state ?? "approved"]})`, action, output),
      };
    }
    case "notice":
      return { role: "notice", text: lines(body.text, body.command, body.detail) };
    case "thought":
    case "withdrawn":
      return null;
  }
}
