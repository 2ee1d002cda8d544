import { KeybindingRule, MOST_RULES } from "@trestle/protocol/keybindings";
import { z } from "zod";
import { procedure, router } from "../trpc/trpc.ts";

const Rules = z.array(KeybindingRule).max(MOST_RULES).default([]);

export const keybindingsRouter = router({
  watch: procedure("owner", "environment").subscription(({ ctx, signal }) => ctx.keybindings.watch(signal)),
  change: procedure("owner", "environment")
    .input(z.object({ remove: Rules, add: Rules }))
    .mutation(({ ctx, input }) => ctx.keybindings.change(input.remove, input.add)),
});
