import { MiB } from "@trestle/protocol/limits";
import type { Command } from "commander";
import { ask } from "../invocation.ts";
import { printable, table } from "../output.ts";
import { reportAll } from "../reports.ts";
import type { TakeStep } from "./review.ts";

export function addDiskCommands(thread: Command, takeStep: TakeStep): void {
  thread
    .command("disk")
    .description("show what the worktrees take, and which could be freed")
    .action((_, command: Command) => {
      const titles = new Map<string, string>();
      return ask(
        command,
        async (api) => {
          const threads = (await api.threads.list.query()).filter(({ worktree }) => worktree);
          for (const { id, title } of threads) titles.set(id, title);
          const uses = await reportAll(threads, (threadId) => api.threads.diskUse.query({ threadId }));
          return uses.filter(({ bytes }) => bytes !== null);
        },
        (uses) =>
          table(
            ["ID", "SIZE", "SPARE", "TITLE"],
            uses.map(({ threadId, bytes, spare }) => [
              threadId,
              `${((bytes ?? 0) / MiB).toFixed(1)} MB`,
              spare,
              titles.get(threadId) ?? "",
            ]),
            "No thread has a worktree.",
          ),
      );
    });

  thread
    .command("free <id>")
    .description("archive it and put its worktree away; restore brings it back")
    .action((threadId: string, _, command: Command) =>
      takeStep(command, threadId, async (api) => {
        const { leftOut } = await api.threads.diskUse.query({ threadId });
        if (leftOut.length > 0)
          console.error(printable(`Left out, since a build makes them anew: ${leftOut.join(", ")}`));
        await api.threads.free.mutate({ threadId });
      }),
    );
}
