import { z } from "zod";
import { readSmallFile } from "../excerpt.ts";
import type { Dialect } from "./dialect.ts";

const Chunk = z.object({ update: z.object({ content: z.object({ text: z.string() }) }) });
const MODE_MESSAGE = /^\[MODE_UPDATE\] (\w+)$/;
const PLAN_TITLE = /^Requesting plan approval for: (.+)$/;

export const gemini: Dialect = {
  name: "gemini",
  // Through ACP it can only open a browser on its own machine.
  terminalSignIn: { without: "--acp", args: [] },
  keyVariable: "GEMINI_API_KEY",
  signals(_, params) {
    const id = MODE_MESSAGE.exec(Chunk.safeParse(params).data?.update.content.text ?? "")?.[1];
    return id ? [{ type: "mode", id }] : [];
  },
  planOf({ toolCallId, title }, reveal) {
    const path = toolCallId.startsWith("exit_plan_mode") ? PLAN_TITLE.exec(title ?? "")?.[1] : undefined;
    return path && (readSmallFile(reveal(path)) || `The plan in ${path} could not be read.`);
  },
  allowsAllEdits: ({ id }, { kind }) => id === "proceed_always" && kind === "edit",
};
