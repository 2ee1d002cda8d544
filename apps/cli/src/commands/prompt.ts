import type { Command } from "commander";
import { ask, readText } from "../invocation.ts";
import { table } from "../output.ts";

export function addPromptCommands(program: Command): void {
  const prompt = program.command("prompt").description("manage the prompts that the composer offers under /");

  prompt
    .command("add <name> <text>")
    .description("save a prompt; - reads it from standard input")
    .action(async (name: string, written: string, _, command: Command) => {
      const text = await readText(written);
      await ask(
        command,
        (api) => api.prompts.save.mutate({ name, text }),
        () => "Saved.",
      );
    });

  prompt
    .command("list")
    .description("list the saved prompts")
    .action((_, command: Command) =>
      ask(
        command,
        (api) => api.prompts.list.query(),
        (saved) =>
          table(
            ["NAME", "TEXT"],
            saved.map(({ name, text }) => [name, text.slice(0, 80)]),
            'None. Save one with "trestle prompt add".',
          ),
      ),
    );

  prompt
    .command("remove <name>")
    .description("delete a saved prompt")
    .action((name: string, _, command: Command) =>
      ask(
        command,
        (api) => api.prompts.remove.mutate({ name }),
        () => "Removed.",
      ),
    );
}
