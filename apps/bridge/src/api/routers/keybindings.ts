import { KeybindingRule, MOST_RULES } from "@trestle/protocol/keybindings";
import { z } from "zod";
import type { Keybindings } from "../../features/keybindings/keybindings.ts";
import { procedure, router } from "../trpc/trpc.ts";

const Rules = z.array(KeybindingRule).max(MOST_RULES).default([]);

export const keybindingsRouter = (keybindings: Keybindings) =>
  router({
    watch: procedure("owner", "environment").subscription(({ signal }) => keybindings.watch(signal)),
    change: procedure("owner", "environment")
      .input(z.object({ remove: Rules, add: Rules }))
      .mutation(({ input }) => keybindings.change(input.remove, input.add)),
  });
