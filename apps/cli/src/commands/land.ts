import { isUnderWay, type QueueEntry, type QueueOptions } from "@trestle/protocol/landing-queue";
import type { Command } from "commander";
import type { Api } from "../connection.ts";
import { obtainConsent, withAllow } from "../consent.ts";
import { ask, parseSeconds } from "../invocation.ts";
import { table } from "../output.ts";
import { until } from "../until.ts";

const WAYS_ON = {
  look: (id: string) => `See "trestle thread diff ${id} --queued", then run "trestle land approve ${id}".`,
  consent: (id: string) => `Run "trestle land approve ${id} --allow".`,
  blocked: (id: string) => `Once that is settled, run "trestle land approve ${id}".`,
};

async function describe(entries: QueueEntry[]): Promise<string> {
  const rows = entries.map(({ threadId, title, state, hold, reason }) => [
    threadId,
    hold ? "needs you" : state,
    title,
    reason,
  ]);
  const advice = entries.flatMap(({ threadId, hold }) => (hold ? WAYS_ON[hold](threadId) : []));
  return [
    await table(["THREAD", "STATE", "TITLE", "REASON"], rows, "The landing queue is empty."),
    ...advice,
  ].join("\n");
}

function thenList(command: Command, step: (api: Api) => Promise<unknown>): Promise<void> {
  return ask(command, (api) => step(api).then(() => api.landingQueue.list.query()), describe);
}

export function addLandCommands(program: Command): void {
  const land = program
    .command("land")
    .description("land threads one after another, each once the check passes");

  withAllow(land.command("add <threads...>"))
    .description("put threads in the landing queue, in this order")
    .option("--no-fix", "do not hand a conflict or a failure to the agent")
    .option("--no-look", "land what an agent changes afterwards without waiting for you")
    .action(
      (threadIds: string[], { allow, ...options }: QueueOptions & { allow?: boolean }, command: Command) =>
        thenList(command, async (api) => {
          for (const threadId of threadIds) await obtainConsent(api, threadId, "check", allow);
          for (const threadId of threadIds)
            if (!(await api.workspace.script.query({ threadId, name: "check" })))
              console.error(`${threadId} lands unchecked, since its project's trestle.json has no "check".`);
          await api.landingQueue.add.mutate({ threadIds, ...options });
        }),
    );

  land
    .command("list")
    .description("show the queue, and what has left it")
    .action((_, command: Command) => thenList(command, async () => {}));

  withAllow(land.command("approve <thread>"))
    .description("let a thread go on that waits for you")
    .action((threadId: string, { allow }: { allow?: boolean }, command: Command) =>
      thenList(command, async (api) => {
        const { landing } = await api.threads.get.query({ threadId });
        if (landing?.hold === "consent") await obtainConsent(api, threadId, "check", allow);
        await api.landingQueue.release.mutate({ threadId, tree: landing?.tree });
      }),
    );

  land
    .command("remove <thread>")
    .description("take a thread out of the queue; its work stays as it is")
    .action((threadId: string, _, command: Command) =>
      thenList(command, (api) => api.landingQueue.remove.mutate({ threadId })),
    );

  land
    .command("wait")
    .description("wait until each thread has landed, was rejected or waits for you")
    .option("--timeout <seconds>", "fail after this long", parseSeconds)
    .action(({ timeout: seconds }: { timeout?: number }, command: Command) => {
      const wait = (api: Api): Promise<QueueEntry[]> =>
        until<QueueEntry[]>(
          (observer) => api.landingQueue.watch.subscribe(undefined, observer),
          (entries) => !entries.some(isUnderWay),
          { seconds, stillSo: "The queue is still at work" },
        );
      return ask(command, wait, describe);
    });
}
