import { type ItemBody, sentText } from "./transcript.ts";

/** An item as plain text, for the CLI and for other agents. */
export interface Entry {
  role: "user" | "agent" | "tool" | "notice";
  text: string;
}

const lines = (...parts: (string | null | undefined)[]): string => parts.filter(Boolean).join("\n");

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code begins with one
export const COLOUR_CODE = /(\u001b\[[\d;:]*m)/g;

export const withoutColour = (output: string): string => output.replace(COLOUR_CODE, "");

export const COMPACTION = {
  running: "Compacting the conversation",
  completed: "Compacted the conversation",
  failed: "The conversation was not compacted",
};

const QUESTION_STATES = {
  pending: "waiting for an answer",
  approved: "answered",
  rejected: "declined",
  cancelled: "cancelled",
};

function describeQuestion({ question, state, values }: Extract<ItemBody, { type: "question" }>): string {
  const fields = question.fields.map(({ key, title, kind, choices }) => {
    const expected = choices.map(({ id }) => JSON.stringify(id)).join(" | ") || kind;
    return `${key} (${title}): ${state === "pending" ? expected : JSON.stringify(values[key] ?? null)}`;
  });
  return lines(`${question.message} (${QUESTION_STATES[state]})`, question.url, ...fields);
}

/** For an agent or a plugin to read: a message is as the plugins left it. */
export function toScreenedEntry(body: ItemBody): Entry | null {
  if (body.type !== "user") return toEntry(body);
  return toEntry({ ...body, text: sentText(body) ?? "[not sent to the agent]", changes: undefined });
}

export function toEntry(body: ItemBody): Entry | null {
  switch (body.type) {
    case "user":
      return {
        role: "user",
        text: lines(
          body.text,
          ...(body.changes ?? []).map(({ by, kind, text }) => `[${kind} by ${by}: ${text}]`),
          ...body.attachments.map(({ name }) => `[attached: ${name}]`),
        ),
      };
    case "agent":
      // A subagent's words are no reply to the user.
      return { role: body.parent === undefined ? "agent" : "tool", text: body.text };
    case "image":
      return { role: "tool", text: `[image: ${body.image.name}]` };
    case "question":
      return { role: "tool", text: describeQuestion(body) };
    case "compaction":
      return { role: "notice", text: lines(COMPACTION[body.status], body.summary) };
    case "plan":
      return {
        role: "tool",
        text: lines(
          "Plan",
          ...body.steps.map(({ status, text }) => `[${status === "completed" ? "x" : " "}] ${text}`),
        ),
      };
    case "tool": {
      const { title, status, command, input, diffs, output, plan } = body.call;
      const state = {
        pending: "waiting for approval",
        rejected: "rejected",
        approved: status,
        cancelled: status,
      };
      const by = body.approval?.by;
      const patches = diffs.flatMap(({ path, hunks }) => [
        `--- ${path}`,
        ...hunks.flatMap((hunk) => hunk.lines),
      ]);
      const action = command ? `$ ${command}` : patches.join("\n") || plan || input;
      return {
        role: "tool",
        text: lines(
          `${title} (${state[body.approval?.state ?? "approved"]}${by ? `, answered by ${by.name}` : ""})`,
          action,
          withoutColour(output),
        ),
      };
    }
    case "notice":
      return { role: "notice", text: lines(body.text, body.command, body.detail) };
    case "thought":
    case "withdrawn":
      return null;
  }
}
