import { z } from "zod";
import { LIMITS } from "./limits.ts";

/** One that an agent's own program has kept. */
export interface OwnConversation {
  id: string;
  title: string;
  updatedAt: number | null;
}

/** One place in a thread where some text was found. */
export interface FoundText {
  item: number;
  before: string;
  match: string;
  after: string;
}

export const ExportFormat = z.enum(["markdown", "json"]);
export type ExportFormat = z.infer<typeof ExportFormat>;

export const SavedPrompt = z.object({
  name: z
    .string()
    .regex(
      /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,39}$/u,
      "A name has up to 40 letters, digits, hyphens and underscores",
    ),
  text: z
    .string()
    .overwrite((text) => text.replace(/\r\n?/g, "\n"))
    .trim()
    .min(1, "The prompt is empty")
    .max(LIMITS.savedPromptCharacters),
});
export type SavedPrompt = z.infer<typeof SavedPrompt>;

/** As a browser gives it. Plain HTTP is for a service on the bridge's own machine. */
export const PushSubscription = z.object({
  endpoint: z
    .url()
    .max(2000)
    .regex(/^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/])/, "A push service is reached by HTTPS"),
  keys: z.object({ p256dh: z.string().max(200), auth: z.string().max(200) }),
});
export type PushSubscription = z.infer<typeof PushSubscription>;
