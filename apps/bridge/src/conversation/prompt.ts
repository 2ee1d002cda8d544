import type { Message } from "@trestle/protocol/thread";
import type { Attachments } from "../attachments/service.ts";
import type { Prompt } from "../providers/provider.ts";

export function promptOf(attachments: Attachments, threadId: string, message: Message): Prompt {
  const files = message.attachments.map((file) => ({ ...file, path: attachments.pathOf(threadId, file) }));
  return { text: message.text, attachments: files, recap: null };
}
