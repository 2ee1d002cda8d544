import { SavedPrompt } from "@trestle/protocol/conversation";
import { z } from "zod";
import type { SavedPrompts } from "../../records/saved-prompts.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import { procedure, router } from "../trpc/trpc.ts";

const RECALLED = 50;
const RECALLED_CHARACTERS = 20_000;

const owner = procedure("owner", "environment");

export const promptsRouter = (saved: SavedPrompts, transcripts: Transcripts, turns: TurnStore) =>
  router({
    list: owner.query(() => saved.list()),
    save: owner
      .input(SavedPrompt.extend({ replaces: z.string().optional() }))
      .mutation(({ input: { replaces, ...prompt } }) => saved.save(prompt, replaces)),
    remove: owner.input(z.object({ name: z.string() })).mutation(({ input }) => saved.remove(input.name)),
    /** What the user has written in a thread, or with no thread to start one. Newest first. */
    recent: owner.input(z.object({ threadId: z.string().optional() })).query(({ input }) => {
      const texts = turns.recentMessages(input.threadId, RECALLED).flatMap(({ threadId, item }) => {
        const body = transcripts.item(threadId, item)?.body;
        return body?.type === "user" && body.text && body.text.length <= RECALLED_CHARACTERS ? body.text : [];
      });
      return [...new Set(texts)];
    }),
  });
