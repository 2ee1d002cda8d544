import type { ItemBody } from "./transcript.ts";

/** An item as plain text, for the CLI and for other agents. */
export interface Entry {
  role: "user" | "agent" | "tool" | "notice";
  text: string;
}

const lines = (...parts: (string | null | undefined)[]): string => parts.filter(Boolean).join("\n");

export function toEntry(body: ItemBody): Entry | null {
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
