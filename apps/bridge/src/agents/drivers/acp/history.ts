import { randomUUID } from "node:crypto";
import { type ItemBody, isUnfinished } from "@trestle/protocol/transcript";
import type { Update } from "./messages.ts";
import { ToolCalls } from "./tool-calls.ts";
import { blockText } from "./tool-output.ts";

// What agents' programs add to the user's side of a conversation, and never show there themselves.
const INTERNAL =
  /<(system-reminder|local-command-\w+|command-message|environment_context|user_instructions|session_context)>.*?<\/\1>/gs;
const COMMAND_TAG = /<\/?command-(name|args)>/g;

/** Makes a transcript of what an agent replays as it loads a conversation. */
export function historyOf(updates: Update[], cwd: string): ItemBody[] {
  const bodies: ItemBody[] = [];
  const tools = new ToolCalls(cwd, () => undefined);
  const places = new Map<string, number>();
  let speaking: string | undefined;
  for (const update of updates) {
    if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") {
      const place = places.get(update.toolCallId) ?? bodies.length;
      places.set(update.toolCallId, place);
      bodies[place] = { type: "tool", call: tools.update(update), approval: null };
      speaking = undefined;
      continue;
    }
    if (!isSpeech(update) || !update.content) continue;
    const speaker = `${update.sessionUpdate} ${update.messageId}`;
    const text = blockText(update.content);
    const last = bodies.at(-1);
    if (speaker === speaking && last && "text" in last) last.text += text;
    else if (update.sessionUpdate === "user_message_chunk")
      bodies.push({ type: "user", messageId: randomUUID(), text, attachments: [] });
    else bodies.push({ type: update.sessionUpdate === "agent_message_chunk" ? "agent" : "thought", text });
    speaking = speaker;
  }
  return bodies.flatMap((body): ItemBody | [] => {
    if (body.type === "tool")
      return isUnfinished(body.call) ? { ...body, call: { ...body.call, status: "cancelled" } } : body;
    if (body.type === "user") body.text = body.text.replace(INTERNAL, "").replace(COMMAND_TAG, "").trim();
    return "text" in body && body.text.trim() === "" ? [] : body;
  });
}

const SPEECH = ["user_message_chunk", "agent_message_chunk", "agent_thought_chunk"] as const;

const isSpeech = (update: Update): update is Extract<Update, { sessionUpdate: (typeof SPEECH)[number] }> =>
  SPEECH.some((name) => name === update.sessionUpdate);
